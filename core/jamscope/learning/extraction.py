"""From a stream of examples to their features, which wait on disk so that a set may be larger than memory."""

import tempfile
from collections.abc import Iterable, Mapping

import attrs
import numpy as np

from jamscope.config.pipeline import CLEAR, Pipeline
from jamscope.data.batch import batches
from jamscope.errors import JamscopeError
from jamscope.model.stages import inspect, transform
from jamscope.protocols import Backend, Example, Learner


@attrs.frozen(eq=False)
class Extracted:
    """The features, targets and origin of each example."""

    features: np.ndarray
    targets: list[Mapping[str, str]]
    origins: list[str]

    @property
    def labels(self) -> set[str | None]:
        return {each.get("label") for each in self.targets}

    def __len__(self) -> int:
        return len(self.targets)

    def __getitem__(self, rows: list[int]) -> "Extracted":
        return Extracted(self.features[rows], [self.targets[at] for at in rows], [self.origins[at] for at in rows])

    def __add__(self, other: "Extracted") -> "Extracted":
        if not other:
            return self
        features = np.concatenate([self.features, other.features])
        return Extracted(features, self.targets + other.targets, self.origins + other.origins)

    def renamed(self, names: Mapping[str, str]) -> "Extracted":
        targets: list[Mapping[str, str]] = [
            {names.get(name, name): value for name, value in each.items()} for each in self.targets
        ]
        return attrs.evolve(self, targets=targets)


def extract(pipeline: Pipeline, examples: Iterable[Example], backend: Backend) -> Extracted:
    """Of those examples that no inspector calls clear."""
    inspectors = [each for each in pipeline.before if not isinstance(each, Learner)]
    targets: list[Mapping[str, str]] = []
    origins: list[str] = []
    last = np.zeros(0)
    with tempfile.TemporaryFile() as spool:
        for batch in batches(examples, backend):
            full = batch.padded(range(len(batch.examples)))
            verdicts = inspect(inspectors, full)[: len(batch.examples)]
            if kept := [at for at, each in enumerate(verdicts) if each.label != CLEAR]:
                features = backend.numpy(transform(pipeline, full.padded(kept)))[: len(kept)]
                if targets and features.shape[1:] != last.shape[1:]:
                    raise JamscopeError(f"the transforms give features {last.shape[1:]} and then {features.shape[1:]}")
                spool.write((last := features).tobytes())
                targets += [batch.examples[at].targets for at in kept]
                origins += [batch.examples[at].origin for at in kept]
        spool.flush()
        stored = np.memmap(spool, last.dtype, "r", shape=(len(targets), *last.shape[1:])) if targets else last
    return Extracted(stored, targets, origins)

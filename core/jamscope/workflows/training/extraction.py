"""From examples to their features, which wait on disk so that a set may be larger than memory."""

import tempfile
from collections.abc import Iterable, Mapping, Sequence

import attrs
import numpy as np

from jamscope.contracts.backend import Backend
from jamscope.contracts.data import Example
from jamscope.contracts.pipeline import Inspector, Pipeline
from jamscope.model import stages
from jamscope.types.dataset import Dataset, Vocabulary
from jamscope.types.errors import JamscopeError
from jamscope.types.labels import CLEAR


@attrs.frozen(eq=False)
class Extracted:
    """The features (N, ...), targets and origin of each example."""

    features: np.ndarray
    targets: Sequence[Mapping[str, str]]
    origins: Sequence[str]

    @property
    def labels(self) -> set[str | None]:
        return {targets.get("label") for targets in self.targets}

    def __len__(self) -> int:
        return len(self.targets)

    def __getitem__(self, rows: list[int]) -> "Extracted":
        targets = [self.targets[row] for row in rows]
        origins = [self.origins[row] for row in rows]
        return Extracted(self.features[rows], targets, origins)

    def __add__(self, other: "Extracted") -> "Extracted":
        if not other:
            return self
        features = np.concatenate([self.features, other.features])
        return Extracted(features, [*self.targets, *other.targets], [*self.origins, *other.origins])

    def with_target_renamed(self, old: str, new: str) -> "Extracted":
        renamed = [
            {new if name == old else name: value for name, value in targets.items()}
            for targets in self.targets
        ]
        return attrs.evolve(self, targets=renamed)

    def encode(self, vocabulary: Vocabulary) -> Dataset:
        return Dataset.encode(self.features, self.targets, vocabulary)


def extract(
    pipeline: Pipeline,
    examples: Iterable[Example],
    backend: Backend,
    inspectors: Sequence[Inspector] = (),
) -> Extracted:
    """Of each example's strongest signal, unless the detector or an inspector calls it clear."""
    targets: list[Mapping[str, str]] = []
    origins = []
    features = np.zeros(0)
    with tempfile.TemporaryFile() as spool:
        for batch in stages.padded_batches(examples, backend):
            verdicts = stages.run_detector(pipeline.detector, batch)
            verdicts = stages.run_inspectors(inspectors, batch, verdicts)
            rows = [row for row, verdict in enumerate(verdicts) if verdict.label != CLEAR]
            if not rows:
                continue
            selected = batch.select(rows, [verdicts[row].signals[0] for row in rows])
            earlier_shape = features.shape[1:]
            features = stages.features_of(pipeline.transforms, selected)
            if all(transform.fits_half for transform in pipeline.transforms):
                features = features.astype(np.float16)
            if targets and features.shape[1:] != earlier_shape:
                raise JamscopeError(
                    f"the transforms give features {earlier_shape} and then {features.shape[1:]}"
                )
            spool.write(features.tobytes())
            targets += [batch.examples[row].targets for row in rows]
            origins += [batch.examples[row].origin for row in rows]
        spool.flush()
        if targets:
            shape = (len(targets), *features.shape[1:])
            features = np.memmap(spool, features.dtype, "r", shape=shape)
    return Extracted(features, targets, origins)

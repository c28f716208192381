"""A trained model, ready to recognise."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from jamscope.config.config import Config
from jamscope.config.pipeline import UNKNOWN, Pipeline
from jamscope.data.batch import batches
from jamscope.data.files import ReadOptions, open_recording
from jamscope.iq.recording import IQRecording
from jamscope.learning.activations import Activations
from jamscope.learning.dataset import HIDDEN, Vocabulary
from jamscope.learning.gates import through
from jamscope.model.scan import Scan
from jamscope.model.stages import activations_of, inspect, transform
from jamscope.model.verdict import Verdict
from jamscope.protocols import Array, Arrays, Backend, Decider, Example, Inspector, Learner, Recording, Student

log = logging.getLogger(__name__)


@attrs.frozen(eq=False, repr=False)
class Model:
    """The decider is never stored: it is fitted from `fitting` and `calibration`, so any other can take its place."""

    name: str
    pipeline: Pipeline
    vocabulary: Vocabulary
    weights: Arrays
    fitting: Activations
    calibration: Activations
    config: Config
    memories: dict[str, Arrays] = attrs.field(factory=dict)  # of the inspectors that learn, by name
    caveat: str | None = None  # to be shown with its labels
    gates: Arrays = attrs.field(factory=dict, kw_only=True)  # of the enrolled classes
    _backend: Backend | None = None  # instead of the config's

    def __repr__(self) -> str:
        return f"<Model {self.name}: {', '.join(self.labels)}>"

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(self.classes))

    @property
    def classes(self) -> list[str]:
        """The label of each logit. Enrolling can give one label a second class."""
        return self.vocabulary["label"]

    @cached_property
    def backend(self) -> Backend:
        return self._backend or self.config.backend(self.pipeline.backbone)

    @cached_property
    def network(self) -> Callable[[Array], Activations]:
        return self.pipeline.backbone.bind(self.weights, self.backend)

    @cached_property
    def decider_state(self) -> Arrays:
        decider = self.pipeline.decider
        state = decider.fit(self.fitting, self.calibration)
        sample = self.calibration[:: len(self.calibration) // 200 + 1]
        if (rejected := np.mean(decider.apply(state, sample).unknown)) > max(
            0.2, 2 * getattr(decider, "false_reject", 0)
        ):
            log.warning(
                "%s calls %.0f%% of %s's own examples unknown: try another", decider.name, 100 * rejected, self.name
            )
        return state

    @cached_property
    def _inspectors(self) -> list[list[Inspector]]:
        return [
            [
                each.bind(self.memories.get(each.name, {})) if isinstance(each, Learner | Student) else each
                for each in stage
            ]
            for stage in (self.pipeline.before, self.pipeline.after)
        ]

    def deciding_with(self, decider: Decider) -> "Model":
        return attrs.evolve(self, pipeline=attrs.evolve(self.pipeline, decider=decider))

    def recognize(
        self,
        source: np.ndarray | str | Path,
        rate: float | None = None,
        *,
        format: str | None = None,
        channel: int | None = None,
        columns: Mapping[str, str] | None = None,
        variable: str | None = None,
    ) -> Iterator[Verdict]:
        """A verdict for each example in a file, or in an array of complex samples at `rate` Hz."""
        if isinstance(source, str | Path):
            options = ReadOptions(rate, format, channel, columns or {}, variable)
            return self.scan(open_recording(source, options, self.config.registry), str(source))
        return self.scan(IQRecording.of(source, rate))

    def scan(self, recording: Recording, file: str | None = None) -> Iterator[Verdict]:
        self.pipeline.scenario.check(recording)
        return iter(Scan(file, recording, self, recording.summary()))

    def judge(self, examples: Iterable[Example], file: str | None = None) -> Iterator[Verdict]:
        origin: dict[str, Any] = {"file": file, "model": self.name, "decider": self.pipeline.decider.name}
        before, after = self._inspectors
        for batch in batches(examples, self.backend):
            full = batch.padded(range(count := len(batch.examples)))
            verdicts = inspect(before, full, [Verdict(**origin, **each.locate()) for each in full.examples])
            if unsettled := [index for index, verdict in enumerate(verdicts[:count]) if verdict.label is None]:
                features = transform(self.pipeline, full.padded(unsettled))
                decided = self._decide(activations_of(self.network, features, self.backend)[: len(unsettled)])
                for index, fields in zip(unsettled, decided, strict=True):
                    verdicts[index] = verdicts[index].adding(fields)
            yield from inspect(after, full, verdicts[:count] + verdicts[count - 1 : count] * len(verdicts[count:]))[
                :count
            ]

    def _decide(self, activations: Activations) -> Iterator[dict[str, Any]]:
        decider, activations = self.pipeline.decider, through(self.gates, activations)
        decision = decider.apply(self.decider_state, activations)
        decision.check(decider.name, activations)
        others = {name: logits.argmax(axis=1) for name, logits in activations.heads.items() if name[0] != HIDDEN}
        for row in range(len(activations)):
            nearest = self.classes[decision.nearest[row]]
            yield {name: self.vocabulary[name][best[row]] for name, best in others.items()} | {
                "label": UNKNOWN if decision.unknown[row] else nearest,
                "nearest": nearest,
                "score": float(decision.score[row]),
                "source": decider.name,
                "activations": activations[row : row + 1],
            }

"""What all rows of a bench share: the examples, and whatever is made of them only once."""

import tempfile
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import attrs
import numpy as np

from jamscope.contracts.data import Example
from jamscope.contracts.pipeline import Pipeline
from jamscope.contracts.simulation import SignalType
from jamscope.io.labelled import LabelledSpan, find_labelled, read_all
from jamscope.io.progress import track
from jamscope.model.model import Model
from jamscope.types.activations import Activations, Decision
from jamscope.types.arrays import Arrays
from jamscope.types.errors import JamscopeError
from jamscope.types.read_options import ReadOptions
from jamscope.types.verdict import Verdict
from jamscope.workflows.bench.incidents import JudgedRecording, judge_recordings
from jamscope.workflows.demo import write_demo
from jamscope.workflows.evaluate import evaluate_on, simulated_types
from jamscope.workflows.metrics import Evaluation
from jamscope.workflows.simulate import draw
from jamscope.workflows.training.sets import Sets, recorded_sets, simulated_sets

# A row that must train gets so many examples of each type in each of the three sets, which keeps
# it to seconds.
TRAINING_EXAMPLES = 40
MOST_TRAINING_ORIGINS = 3 * TRAINING_EXAMPLES


@attrs.frozen
class _AcceptAll:
    """Stands in for the model's decider, which may be the very one that fails."""

    name = "none"

    def fit(self, fitting: Activations, calibration: Activations) -> Arrays:
        return {}

    def apply(self, state: Arrays, activations: Activations) -> Decision:
        count = len(activations)
        return Decision(np.zeros(count), np.zeros(count, bool), activations.nearest)


@attrs.define(eq=False, slots=False)  # without slots, what is cached travels to the workers
class Setup:
    model: Model
    data: str | Path | None
    options: ReadOptions
    count: int
    seed: int
    false_reject: float | None

    def check(self, kind: str) -> None:
        """A fault in the examples is the user's to hear about, and no plugin's failure."""
        if kind == "tracker":
            _ = self.judged_recordings
        elif kind != "generator":
            _ = self.undecided

    def simulated(self, types: Sequence[SignalType]) -> Iterator[Example]:
        plan = self.model.pipeline.scenario.plan("bench", types, self.seed, self.count)
        return draw(plan, "testing")

    def examples(self, *, untrained_on: bool = False) -> Iterator[Example]:
        """All test examples, or only those that `training_sets` leaves out."""
        if not self.data:
            return self.simulated(self._types)
        _, test_half = self._halves if untrained_on else ((), self._spans)
        return read_all(test_half, self.model.pipeline.segmenter)

    def sets_for(self, pipeline: Pipeline) -> Sets:
        backend = self.model.backend
        if not self.data:
            return simulated_sets(pipeline, backend, self.seed, TRAINING_EXAMPLES)
        training_half, _ = self._halves
        return recorded_sets(pipeline, training_half, backend, self.seed)

    @cached_property
    def training_sets(self) -> Sets:
        return self.sets_for(self.model.pipeline)

    @cached_property
    def undecided(self) -> tuple[Evaluation, Activations]:
        """The results before any decider, and the activations of the examples that reach one."""
        activations = []

        def keep(verdict: Verdict) -> None:
            if verdict.activations:
                activations.append(verdict.activations)

        evaluation = evaluate_on(self.model.using(decider=_AcceptAll()), self.examples(), keep)
        if not activations:
            raise JamscopeError("every example is clear, so no decider has anything to judge")
        return evaluation, Activations.join(activations)

    @cached_property
    def judged_recordings(self) -> list[JudgedRecording]:
        """The user's, or `count` simulated ones in which each type visits once."""
        if self.data:
            return judge_recordings(self.model, self._spans)
        judged = []
        for number in track(range(self.count), "simulating", self.count):
            with tempfile.TemporaryDirectory() as folder:
                seed = self.seed * self.count + number
                path = write_demo(self.model.pipeline.scenario, self._types, seed, folder)
                judged += judge_recordings(self.model, self._labelled(path, ReadOptions()))
        return judged

    @cached_property
    def _types(self) -> list[SignalType]:
        return simulated_types(self.model)

    @cached_property
    def _spans(self) -> list[LabelledSpan]:
        assert self.data
        return self._labelled(self.data, self.options)

    def _labelled(self, data: str | Path, options: ReadOptions) -> list[LabelledSpan]:
        segmenter = self.model.pipeline.segmenter
        return find_labelled(data, segmenter, options, self.model.config.registry)

    @cached_property
    def _halves(self) -> tuple[list[LabelledSpan], list[LabelledSpan]]:
        """To train on, every other origin of the model's labels; to test on, all the rest."""
        spans = []
        for span in self._spans:
            if first := next(span.examples(self.model.pipeline.segmenter), None):
                spans.append((span, first.origin))
        trained_on: set[str] = set()
        for label in self.model.labels:
            origins = list(dict.fromkeys(origin for span, origin in spans if span.label == label))
            trained_on.update(origins[::2][:MOST_TRAINING_ORIGINS])
        training_half, test_half = [], []
        for span, origin in spans:
            if origin not in trained_on:
                test_half.append(span)
            elif span.label in self.model.labels:
                training_half.append(span)
        return training_half, test_half

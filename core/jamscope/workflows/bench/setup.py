"""What all rows of one run share: the examples, and whatever is made of them only once."""

import logging
import math
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import attrs
import numpy as np

from jamscope.config.parser import missing_generators
from jamscope.contracts.data import Example
from jamscope.contracts.pipeline import Pipeline
from jamscope.contracts.simulation import SignalType
from jamscope.io.labelled import LabelledSpan, find_labelled, read_all
from jamscope.io.progress import track
from jamscope.io.text import counted
from jamscope.model.model import Model
from jamscope.types.activations import Activations, Decision
from jamscope.types.arrays import Arrays
from jamscope.types.errors import JamscopeError
from jamscope.types.read_options import ReadOptions
from jamscope.types.verdict import Verdict
from jamscope.workflows.bench.halves import Halves, halves_of
from jamscope.workflows.bench.incidents import JudgedRecording, judge_recordings
from jamscope.workflows.bench.runs import Run
from jamscope.workflows.bench.terms import (
    MOST_QUICK_ORIGINS,
    QUICK_EXAMPLES,
    Recipe,
    Terms,
    shipped_model,
)
from jamscope.workflows.demo import write_demo
from jamscope.workflows.evaluate import evaluate_on, simulated_types
from jamscope.workflows.grouping import value_of
from jamscope.workflows.metrics import Evaluation
from jamscope.workflows.simulate import draw
from jamscope.workflows.training.sets import Sets, recorded_sets, simulated_sets
from jamscope.workflows.training.train import train_on

log = logging.getLogger(__name__)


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
    terms: Terms
    run: Run

    @cached_property
    def pipeline(self) -> Pipeline:
        return self.run.adapt(self.terms.recipe.pipeline)

    @cached_property
    def model(self) -> Model:
        return self.terms.model or self.trained(self.terms.recipe)

    def check(self) -> None:
        """A fault in the examples is the user's to hear about, and no plugin's failure."""
        if self.terms.kind == "tracker":
            _ = self.judged_recordings
            return
        first = next(self.examples(), None)
        if first is None:
            raise JamscopeError(
                "there is nothing to evaluate: every labelled span is trained on, a gap, "
                "or shorter than one example"
            )
        for name in self.terms.by:
            value_of(first, name)
        if self.terms.kind == "decider":
            _ = self.undecided
        elif self.terms.kind == "backend":
            _ = self.reference
        elif self.terms.kind == "backbone":
            _ = self.training_sets
        elif self.terms.kind not in ("transform", "pipeline"):
            self.model.prepare()

    def simulated(self, types: Sequence[SignalType]) -> Iterator[Example]:
        plan = self.pipeline.scenario.plan("bench", types, self.run.seed, self.terms.count)
        return draw(plan, "testing")

    def examples(self, pipeline: Pipeline | None = None) -> Iterator[Example]:
        """Those to test on. Recordings are cut as the `pipeline` cuts them, if one is given."""
        if self.terms.spans is None:
            return self.simulated(self._types)
        return read_all(self._test_spans, (pipeline or self.pipeline).segmenter)

    def evaluate(self, model: Model, examples: Iterable[Example]) -> Evaluation:
        return evaluate_on(model, examples, by=self.terms.by)

    def sets_for(self, pipeline: Pipeline) -> Sets:
        backend = self.terms.config.backend(pipeline)
        if self.terms.spans is None:
            count = QUICK_EXAMPLES if self.terms.is_quick else self.terms.training_count
            return simulated_sets(pipeline, backend, self.run.seed, count)
        for span in self.terms.spans:
            pipeline.segmenter.check(span.recording)
        training = self._halves.training
        return recorded_sets(pipeline, training, backend, self.run.seed, self.run.held_out)

    def trained(self, recipe: Recipe) -> Model:
        """In full, unless the journal has that model, or jamscope ships it."""
        terms, config, seed = self.terms, self.terms.config, self.run.seed
        pipeline = self.run.adapt(recipe.pipeline)
        key = terms.model_key(recipe, self.run)
        is_simulated = terms.spans is None
        is_as_shipped = is_simulated and not terms.training_count
        if is_as_shipped and (shipped := shipped_model(pipeline, config, seed)):
            log.info(
                "using the shipped model, which is %s trained with seed %d", shipped.name, seed
            )
            return shipped
        if kept := terms.journal.model(key, pipeline, config):
            return kept
        log.info("training %s: %s", pipeline.name, self.run)
        sets = self.sets_for(pipeline)
        model = train_on(pipeline, sets, config, seed, name=pipeline.name, simulated=is_simulated)
        terms.journal.keep_model(key, model)
        return model

    @cached_property
    def training_sets(self) -> Sets:
        return self.sets_for(self.pipeline)

    @cached_property
    def undecided(self) -> tuple[Evaluation, Activations]:
        """The results before any decider, and the activations of the examples that reach one."""
        activations = []

        def keep(verdict: Verdict) -> None:
            if verdict.activations and verdict.score is not None:  # an inspector may take that away
                activations.append(verdict.activations)

        model = self.model.using(decider=_AcceptAll())
        evaluation = evaluate_on(model, self.examples(), keep, by=self.terms.by)
        if not activations:
            raise JamscopeError("no example reaches the decider, so there is nothing to compare")
        return evaluation, Activations.join(activations)

    @cached_property
    def reference(self) -> Evaluation:
        """On the model's own backend."""
        return self.evaluate(self.model, self.examples())

    @cached_property
    def judged_recordings(self) -> list[JudgedRecording]:
        """The user's, or `count` simulated ones in which each type visits once."""
        if self.terms.spans is not None:
            return judge_recordings(self.model, self._test_spans)
        judged = []
        count, registry = self.terms.count, self.terms.config.registry
        for number in track(range(count), "simulating", count):
            with tempfile.TemporaryDirectory() as folder:
                seed = self.run.seed * count + number
                path = write_demo(self.pipeline.scenario, self._types, seed, folder)
                spans = find_labelled(path, self.pipeline.segmenter, ReadOptions(), registry)
                judged += judge_recordings(self.model, spans)
        return judged

    @cached_property
    def _types(self) -> list[SignalType]:
        if self.terms.model:
            return simulated_types(self.terms.model)
        types = [*self.pipeline.taught, *self.pipeline.unknown]
        missing_generators(types).report()
        return types

    @property
    def _test_spans(self) -> list[LabelledSpan]:
        assert self.terms.spans
        return self._halves.test if self.terms.trains else self.terms.spans

    @cached_property
    def _halves(self) -> Halves:
        """They are the same in every fold."""
        assert self.terms.spans
        spans, labels = self.terms.spans, self.terms.labels
        return halves_of(spans, self.pipeline.segmenter, labels, self._to_train_on, self.run.seed)

    def _to_train_on(self, origins: int) -> int:
        wanted = self.terms.training_count
        if wanted is None:
            half = math.ceil(origins / 2)
            return min(half, MOST_QUICK_ORIGINS) if self.terms.is_quick else half
        if wanted >= origins:
            raise JamscopeError(
                f"--train {wanted} leaves nothing to test of a label that has "
                f"{counted(origins, 'recording')}"
            )
        return wanted

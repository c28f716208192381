"""Every installed plugin of one kind, side by side on the same examples."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from jamscope.config.pipeline import UNKNOWN, Pipeline, SignalType
from jamscope.data.files import ReadOptions
from jamscope.data.labelled import Labelled, find_labelled, read_all
from jamscope.data.simulation import draw
from jamscope.errors import JamscopeError, Unfit, suggest
from jamscope.evaluation.evaluate import evaluate_on, simulated_types
from jamscope.evaluation.metrics import Evaluation
from jamscope.evaluation.standing import Standing
from jamscope.learning.activations import Activations, Decision
from jamscope.learning.sources import Sets, recorded_sets, simulated_sets
from jamscope.learning.training import learn
from jamscope.model.model import Model
from jamscope.protocols import Arrays, Decider, Example
from jamscope.registry import Component
from jamscope.work.workers import Workers

log = logging.getLogger(__name__)
KINDS = ("deciders", "backbones", "transforms", "generators", "backends")
EXAMPLES = 40  # a row that must train gets this many of each type in each set,
BUDGET = {"epochs": 1, "min_steps": 150}  # and these values for any such settings that its backbone has
Result = tuple[Evaluation, dict[str, Any]]


@attrs.frozen(eq=False)
class Bench:
    """Each plugin takes its place in the `model`'s pipeline, with default settings unless it is there already.

    The examples are the recordings at `data`, or `count` of each type, simulated from `seed`.
    Every decider that has a `false_reject` gets this one, by default that of the model's decider.
    """

    model: Model
    data: str | Path | None = None
    options: ReadOptions = ReadOptions()
    count: int = 50
    seed: int | None = None
    false_reject: float | None = None

    def run(self, kind: str, workers: Workers = Workers()) -> Iterator[Standing]:
        if kind not in KINDS:
            raise JamscopeError(f"there is no bench for {kind}; {suggest(kind, KINDS)}")
        if self.false_reject is not None and not 0 < self.false_reject < 1:
            raise JamscopeError(f"--false-reject must be between 0 and 1, not {self.false_reject:g}")
        # A fault in the examples is the user's to hear about, and no plugin's failure.
        if kind != "generators":
            _ = self._activations
        components, unfit = self.model.config.registry.all(kind[:-1]), []
        for component, standing in zip(components, workers.map(self._standing, components, threads=False), strict=True):
            if standing:
                yield standing
            else:
                unfit.append(component.name)
        if unfit:
            log.info("not made for this pipeline, and left out: %s", ", ".join(unfit))

    def _standing(self, component: Component) -> Standing | None:
        try:
            return Standing(component, *getattr(self, f"_try_{component.kind}")(component))
        except Unfit:
            return None
        except Exception as error:  # a stranger's code can fail in any way
            cause = str(error) if isinstance(error, JamscopeError) else f"{type(error).__name__}: {error}"
            return Standing(component, error=cause)

    def _try_decider(self, component: Component) -> Result:
        own = self.model.pipeline.decider
        wanted = self.false_reject or getattr(own, "false_reject", 0.02)
        return self._decided(_with(_configured(component, [own]), false_reject=wanted))

    def _decided(self, decider: Decider) -> Result:
        model, (plain, activations) = self.model, self._activations
        # Each gets its own copies, so that none can spoil the next one's row.
        fitting, calibration, tested = (
            Activations.join([each]) for each in (model.fitting, model.calibration, activations)
        )
        state, fit_seconds = _timed(lambda: decider.fit(fitting, calibration))
        decision, seconds = _timed(lambda: decider.apply(state, tested))
        decision.check(decider.name, tested)
        reached, given, scores = ~np.isnan(plain.scores), plain.given.astype(object), plain.scores.copy()
        given[reached] = np.where(decision.unknown, UNKNOWN, np.array(model.classes)[decision.nearest])
        scores[reached] = decision.score
        facts = {"false_reject": getattr(decider, "false_reject", None), "fit_s": fit_seconds}
        evaluation = attrs.evolve(plain, decider=decider.name, given=given.astype(str), scores=scores)
        return evaluation, facts | {"ms_per_example": 1e3 * seconds / len(tested)}

    def _try_backbone(self, component: Component) -> Result:
        pipeline = self.model.pipeline
        return self._trained(attrs.evolve(pipeline, backbone=_configured(component, [pipeline.backbone])), self._sets)

    def _try_transform(self, component: Component) -> Result:
        pipeline = self.model.pipeline
        own = tuple(each for each in pipeline.transforms if each.name == component.name)
        pipeline = attrs.evolve(pipeline, transforms=own or (component.cls(),))
        return self._trained(pipeline, self._sets_for(pipeline))

    def _try_generator(self, component: Component) -> Result:
        pipeline = self.model.pipeline
        generator = _configured(component, [part for each in pipeline.known + pipeline.unknown for part in each.parts])
        plan = pipeline.scenario.plan("bench", [SignalType(component.name, (generator,))], self._seed, self.count)
        examples = _Clocked(draw(plan, component.name))
        evaluation = evaluate_on(self.model, examples)
        labels, counts = np.unique(evaluation.given, return_counts=True)
        each = 1e3 * examples.seconds / len(evaluation.truth)
        return evaluation, {"commonest_label": str(labels[counts.argmax()]), "ms_per_example": each}

    def _try_backend(self, component: Component) -> Result:
        backend = self.model.config.backend(self.model.pipeline.backbone, component.name)
        evaluation, facts = self._judged(attrs.evolve(self.model, backend=backend), self._examples(self._spans))
        reference = evaluate_on(self.model, self._examples(self._spans))
        return evaluation, facts | {"agreement": float(np.mean(evaluation.given == reference.given))}

    def _trained(self, pipeline: Pipeline, sets: Sets) -> Result:
        pipeline = attrs.evolve(pipeline, backbone=_with(pipeline.backbone, **BUDGET))
        model, seconds = _timed(lambda: learn(pipeline, sets, self.model.config, self._seed))
        evaluation, facts = self._judged(model, self._examples(self._halves[1]))
        return evaluation, {"fit_s": seconds, **facts}

    def _judged(self, model: Model, examples: Iterable[Example]) -> Result:
        _, clocked = (model.network, model.decider_state), _Clocked(examples)
        evaluation, seconds = _timed(lambda: evaluate_on(model, clocked))
        return evaluation, {"ms_per_example": 1e3 * (seconds - clocked.seconds) / len(evaluation.truth)}

    def _examples(self, spans: list[Labelled]) -> Iterator[Example]:
        scenario = self.model.pipeline.scenario
        if self.data:
            return read_all(spans, scenario)
        return draw(scenario.plan("bench", self._types, self._seed, self.count), "testing")

    def _sets_for(self, pipeline: Pipeline) -> Sets:
        if self.data:
            return recorded_sets(pipeline, self._halves[0], self.model.backend, self._seed)
        return simulated_sets(pipeline, self.model.backend, self._seed, EXAMPLES)

    @cached_property
    def _sets(self) -> Sets:
        return self._sets_for(self.model.pipeline)

    @cached_property
    def _seed(self) -> int:
        return self.model.config.engine.seed if self.seed is None else self.seed

    @cached_property
    def _types(self) -> list[SignalType]:
        return simulated_types(self.model)

    @cached_property
    def _spans(self) -> list[Labelled]:
        scenario, registry = self.model.pipeline.scenario, self.model.config.registry
        return find_labelled(self.data, scenario, self.options, registry) if self.data else []

    @cached_property
    def _halves(self) -> tuple[list[Labelled], list[Labelled]]:
        """To train on, every other origin of the model's labels, up to the budget; to test on, all the rest."""
        firsts = ((each, next(each.examples(self.model.pipeline.scenario), None)) for each in self._spans)
        spans, trained = [(each, first.origin) for each, first in firsts if first], set[str]()
        for label in self.model.labels:
            origins = dict.fromkeys(origin for each, origin in spans if each.label == label)
            trained.update(list(origins)[::2][: 3 * EXAMPLES])
        inside = [each for each, origin in spans if origin in trained and each.label in self.model.labels]
        return inside, [each for each, origin in spans if origin not in trained]

    @cached_property
    def _activations(self) -> tuple[Evaluation, Activations]:
        """The examples go through the network once, for all deciders."""
        heard: list[Activations] = []
        evaluation = evaluate_on(self.model.deciding_with(_Lenient()), self._examples(self._spans), heard)
        if not heard:
            raise JamscopeError("every example is clear, so no decider has anything to judge")
        return evaluation, Activations.join(heard)


class _Lenient:
    """Stands in for the model's decider, which may be the very one that fails."""

    name = "none"

    def fit(self, fitting: Activations, calibration: Activations) -> Arrays:
        return {}

    def apply(self, state: Arrays, activations: Activations) -> Decision:
        return Decision(np.zeros(len(activations)), np.zeros(len(activations), bool), activations.nearest)


@attrs.define
class _Clocked:
    """Examples, and the time spent in making them."""

    examples: Iterable[Example]
    seconds: float = 0.0

    def __iter__(self) -> Iterator[Example]:
        started = time.perf_counter()
        for example in self.examples:
            self.seconds += time.perf_counter() - started
            yield example
            started = time.perf_counter()


def _timed(work: Callable[[], Any]) -> tuple[Any, float]:
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def _configured(component: Component, in_use: Iterable[Any]) -> Any:
    return next((each for each in in_use if each.name == component.name), None) or component.cls()


def _with(instance: Any, **settings: Any) -> Any:
    """The component with those of these settings that it has."""
    return attrs.evolve(instance, **{k: v for k, v in settings.items() if k in attrs.fields_dict(type(instance))})

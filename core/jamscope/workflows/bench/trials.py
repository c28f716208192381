"""How one plugin of each kind, or one whole pipeline, is measured."""

import itertools
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import attrs
import numpy as np

from jamscope.contracts.data import Example
from jamscope.contracts.pipeline import Pipeline
from jamscope.contracts.registry import Component
from jamscope.contracts.settings import settings_of, with_settings
from jamscope.contracts.simulation import SignalType
from jamscope.model import stages
from jamscope.model.calibration import Calibrated
from jamscope.model.model import Model
from jamscope.types.activations import Activations
from jamscope.types.labels import CLEAR
from jamscope.workflows.bench.incidents import EventScores
from jamscope.workflows.bench.row import Measures
from jamscope.workflows.bench.setup import Setup
from jamscope.workflows.bench.terms import QUICK_BUDGET, Recipe
from jamscope.workflows.metrics import Proportion
from jamscope.workflows.training.fitting import fit_model
from jamscope.workflows.training.sets import Sets

WARM_UP_EXAMPLES = 4  # are not timed, since the first row would pay for loading the kernels


@attrs.define
class Stopwatch:
    seconds: float = 0.0

    @contextmanager
    def running(self) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.seconds += time.perf_counter() - started

    def making(self, examples: Iterable[Example]) -> Iterator[Example]:
        """The same examples. It runs only while each is being made."""
        remaining = iter(examples)
        while True:
            with self.running():
                example = next(remaining, None)
            if example is None:
                return
            yield example


def try_generator(component: Component, setup: Setup) -> Measures:
    signal = SignalType(component.name, (_instance(component, setup),))
    simulation = Stopwatch()
    evaluation = setup.evaluate(setup.model, simulation.making(setup.simulated([signal])))
    labels, counts = np.unique(evaluation.given, return_counts=True)
    facts = {
        "commonest_label": str(labels[counts.argmax()]),
        "ms_per_example": 1e3 * simulation.seconds / len(evaluation.truth),
    }
    return Measures(evaluation, facts=facts)


def try_detector(component: Component, setup: Setup) -> Measures:
    """Simulated examples get as many of noise alone beside them as of one type."""
    detector = _instance(component, setup)
    model = setup.model.using(detector=detector)

    def examples() -> Iterator[Example]:
        yield from setup.examples()
        if setup.terms.spans is None:
            yield from setup.simulated([SignalType(CLEAR, ())])

    evaluation = setup.evaluate(model, examples())
    detection = Stopwatch()
    for batch in stages.padded_batches(examples(), model.backend):
        with detection.running():
            stages.run_detector(detector, batch)
    shares = {key: evaluation.shares()[key] for key in ("jamming_clear", "noise_clear")}
    facts = {"ms_per_example": 1e3 * detection.seconds / len(evaluation.truth)}
    return Measures(evaluation, shares, facts)


def try_transform(component: Component, setup: Setup) -> Measures:
    pipeline = setup.pipeline
    transforms = pipeline.find("transform", component.name) or [component.cls()]
    pipeline = attrs.evolve(pipeline, transforms=tuple(transforms))
    return _train_and_test(pipeline, setup.sets_for(pipeline), setup)


def try_backbone(component: Component, setup: Setup) -> Measures:
    pipeline = attrs.evolve(setup.pipeline, backbone=_instance(component, setup))
    return _train_and_test(pipeline, setup.training_sets, setup)


def try_decider(component: Component, setup: Setup) -> Measures:
    model = setup.model
    own_rate = settings_of(model.pipeline.decider).get("false_reject", Calibrated().false_reject)
    decider = with_settings(
        _instance(component, setup), false_reject=setup.terms.false_reject or own_rate
    )
    undecided, activations = setup.undecided
    # Each decider gets its own copies, so that none can spoil the next one's row.
    fitting = Activations.join([model.fitting])
    calibration = Activations.join([model.calibration])
    tested = Activations.join([activations])
    fit, apply = Stopwatch(), Stopwatch()
    with fit.running():
        state = decider.fit(fitting, calibration)
    with apply.running():
        decision = decider.apply(state, tested)
    decision.check(decider.name, tested)
    has_score = ~np.isnan(undecided.scores)
    given = undecided.given.astype(object)
    given[has_score] = model.labels_of(decision)
    scores = undecided.scores.copy()
    scores[has_score] = decision.score
    nearest = undecided.nearest.astype(object)
    nearest[has_score] = np.array(model.classes)[decision.nearest]
    evaluation = attrs.evolve(
        undecided, decider=decider.name, given=given.astype(str), scores=scores, nearest=nearest
    )
    facts = {
        "false_reject": settings_of(decider).get("false_reject"),
        "fit_s": fit.seconds,
        "ms_per_example": 1e3 * apply.seconds / len(tested),
    }
    return Measures(evaluation, facts=facts)


def try_tracker(component: Component, setup: Setup) -> Measures:
    tracker = _instance(component, setup)
    scores = EventScores()
    tracking = Stopwatch()
    for recording in setup.judged_recordings:
        with tracking.running():
            events = recording.events(tracker)
        scores.add(events, recording.truth)
    event_counts = np.array(scores.event_counts)
    shares = {
        "found": Proportion.of(event_counts > 0),
        "named": Proportion.of(np.array(scores.is_named)),
        "one_event": Proportion.of(event_counts == 1),
    }
    verdict_count = sum(len(recording.verdicts) for recording in setup.judged_recordings)
    facts = {
        "false_events": scores.false_events,
        "ms_per_example": 1e3 * tracking.seconds / verdict_count,
    }
    return Measures(shares=shares, facts=facts)


def try_backend(component: Component, setup: Setup) -> Measures:
    backend = setup.model.config.backend(setup.model.pipeline, component.name, training=False)
    measures = _test(attrs.evolve(setup.model, backend=backend), setup)
    assert measures.evaluation
    agreement = float(np.mean(measures.evaluation.given == setup.reference.given))
    return attrs.evolve(measures, facts=measures.facts | {"agreement": agreement})


def try_pipeline(recipe: Recipe, setup: Setup) -> Measures:
    model = setup.trained(recipe)
    if false_reject := setup.terms.false_reject:
        decider = with_settings(model.pipeline.decider, false_reject=false_reject)
        model = model.using(decider=decider)
    measures = _test(model, setup)
    weight_count = sum(array.size for array in model.weights.values())
    return attrs.evolve(measures, facts={"weights": weight_count} | measures.facts)


TRIALS: dict[str, Callable[[Component, Setup], Measures]] = {
    "generator": try_generator,
    "detector": try_detector,
    "transform": try_transform,
    "backbone": try_backbone,
    "decider": try_decider,
    "tracker": try_tracker,
    "backend": try_backend,
}


def _instance(component: Component, setup: Setup) -> Any:
    """With the pipeline's settings if it is in use there, and otherwise its defaults."""
    in_use = setup.terms.recipe.pipeline.find(component.kind, component.name)
    return setup.run.reseed(in_use[0] if in_use else component.cls())


def _train_and_test(pipeline: Pipeline, sets: Sets, setup: Setup) -> Measures:
    if setup.terms.is_quick:
        backbone = with_settings(pipeline.backbone, **QUICK_BUDGET)
        pipeline = attrs.evolve(pipeline, backbone=backbone)
    training = Stopwatch()
    with training.running():
        model = fit_model(pipeline, sets, setup.terms.config, setup.run.seed)
    measures = _test(model, setup)
    return attrs.evolve(measures, facts={"fit_s": training.seconds} | measures.facts)


def _test(model: Model, setup: Setup) -> Measures:
    model.prepare()
    examples = setup.examples(model.pipeline)
    first = list(itertools.islice(examples, WARM_UP_EXAMPLES))
    deque(model.judge(first), maxlen=0)
    whole, making = Stopwatch(), Stopwatch()
    with whole.running():
        evaluation = setup.evaluate(model, making.making(itertools.chain(first, examples)))
    seconds = whole.seconds - making.seconds
    return Measures(evaluation, facts={"ms_per_example": 1e3 * seconds / len(evaluation.truth)})

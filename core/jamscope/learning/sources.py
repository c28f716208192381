"""The sets that training needs, from simulation or from the user's recordings."""

import itertools
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence

import attrs
import numpy as np

from jamscope.config.pipeline import CLEAR, UNKNOWN, Pipeline
from jamscope.data.batch import batches
from jamscope.data.labelled import Labelled, read_all
from jamscope.data.simulation import draw
from jamscope.errors import JamscopeError
from jamscope.learning.dataset import HIDDEN, Dataset, Vocabulary, vocabulary_of
from jamscope.learning.extraction import Extracted, extract
from jamscope.learning.split import HELD_OUT, evening_out, hold_out
from jamscope.protocols import Arrays, Backend, Example, Learner, Split

log = logging.getLogger(__name__)


@attrs.frozen(eq=False)
class Sets:
    """Deciders are fitted on `fit`, or on the training examples where there is none to spare.

    `memories` holds what each inspector that learns has made of the examples themselves.
    """

    vocabulary: Vocabulary
    train: Dataset
    fit: Dataset | None
    calibration: Dataset
    memories: dict[str, Arrays]
    repeated: Sequence[int] = ()  # rows of `train` that the backbone sees again, so that a rare label is learnt too

    @property
    def lessons(self) -> Dataset:
        return self.train[[*range(len(self.train)), *self.repeated]] if self.repeated else self.train


def simulated_sets(pipeline: Pipeline, backend: Backend, seed: int, count: int | None = None) -> Sets:
    """`count` examples of each type in each set, or else as many as the scenario says."""
    labels = [each.name for each in pipeline.taught]
    log.info("learning %d types from simulation: %s", len(labels), ", ".join(labels))
    if reserved := {CLEAR, UNKNOWN}.intersection(labels):
        raise JamscopeError(f"{reserved.pop()} is a verdict, and cannot be a known type")
    _require_two(labels)

    def varied(split: Split) -> Iterable[Example]:
        return pipeline.scenario.vary(split, _simulated(pipeline, split, seed, count), seed)

    calibration = extract(pipeline, varied("calibration"), backend)
    if lost := [name for name in labels if name not in calibration.labels]:
        raise JamscopeError(f"no example of {', '.join(lost)} is left to calibrate on: simulate more, or louder ones")
    train = extract(pipeline, itertools.chain(varied("train"), varied("support")), backend)
    fit = extract(pipeline, varied("fit"), backend)
    memories = _memories(pipeline, lambda: _simulated(pipeline, "train", seed, count), backend)
    return _sets(labels, train, fit, calibration, memories)


def recorded_sets(pipeline: Pipeline, spans: list[Labelled], backend: Backend, seed: int) -> Sets:
    usable, scenario = [each for each in spans if each.label not in (CLEAR, UNKNOWN)], pipeline.scenario
    if len(usable) < len(spans):
        log.info("left out what is labelled %s or %s", CLEAR, UNKNOWN)
    labels = sorted({each.label for each in usable})
    log.info("learning %d labels from your data: %s", len(labels), ", ".join(labels))
    if twins := [each for each in labels if each.casefold() in {other.casefold() for other in set(labels) - {each}}]:
        log.warning("%s differ only in letter case, and are learnt as different labels", " and ".join(twins))
    _require_two(labels)
    own = extract(pipeline, scenario.vary("train", read_all(usable, scenario), seed), backend)
    rng = np.random.default_rng(seed)
    train, calibration = hold_out([each["label"] for each in own.targets], own.origins, labels, rng)
    support = extract(pipeline, scenario.vary("support", _simulated(pipeline, "support", seed), seed), backend)
    # The simulation's names for a target must not compete with the user's, so they go to a hidden head of their own.
    theirs, ours = vocabulary_of(own.targets), vocabulary_of(support.targets)
    for name in ours:
        if new := sorted(set(theirs.get(name, ())) - set(ours[name])):
            log.info("%s has names of your own, such as %s, so it is learnt from your examples alone", name, new[0])
            support = support.renamed({name: HIDDEN + name})
    memories = _memories(pipeline, lambda: read_all(usable, scenario), backend)
    apart = rng.random(len(support)) < HELD_OUT
    more, held = (support[np.flatnonzero(rows).tolist()] for rows in (~apart, apart))
    sets = _sets(labels, own[train] + more, None, own[calibration] + held, memories)
    return attrs.evolve(sets, repeated=evening_out([own.targets[row]["label"] for row in train]))


def _simulated(pipeline: Pipeline, split: Split, seed: int, count: int | None = None) -> Iterator[Example]:
    return draw(pipeline.scenario.plan(split, pipeline.taught, seed, count), f"simulating the {split} set")


def _memories(pipeline: Pipeline, examples: Callable[[], Iterable[Example]], backend: Backend) -> dict[str, Arrays]:
    learners = [each for each in pipeline.before + pipeline.after if isinstance(each, Learner)]
    return {each.name: each.fit(batches(examples(), backend)) for each in learners}


def _sets(
    labels: list[str], train: Extracted, fit: Extracted | None, calibration: Extracted, memories: dict[str, Arrays]
) -> Sets:
    vocabulary = {"label": labels} | vocabulary_of(itertools.chain(train.targets, calibration.targets))

    def encode(each: Extracted) -> Dataset:
        return Dataset.encode(each.features, each.targets, vocabulary)

    return Sets(vocabulary, encode(train), encode(fit) if fit else None, encode(calibration), memories)


def _require_two(labels: list[str]) -> None:
    if len(labels) < 2:
        raise JamscopeError(f"training needs examples of two labels or more, and has {', '.join(labels) or 'none'}")

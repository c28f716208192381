"""The sets that training needs, from simulation or from the user's recordings."""

import itertools
import logging
import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

import attrs
import numpy as np

from jamscope.contracts.backend import Backend
from jamscope.contracts.batch import Batch, batches
from jamscope.contracts.data import Example
from jamscope.contracts.pipeline import Pipeline
from jamscope.contracts.simulation import Split
from jamscope.io.labelled import LabelledSpan, read_all
from jamscope.model.model import bind_inspectors
from jamscope.types.arrays import Arrays
from jamscope.types.dataset import HIDDEN, Dataset, Vocabulary, vocabulary_of
from jamscope.types.errors import JamscopeError
from jamscope.types.labels import CLEAR, UNKNOWN
from jamscope.workflows.simulate import draw
from jamscope.workflows.training.extraction import Extracted, extract
from jamscope.workflows.training.split import HELD_OUT, hold_out, oversample

log = logging.getLogger(__name__)


@attrs.frozen(eq=False)
class Sets:
    """Deciders are fitted on `fit`, or on the training examples where there are none to spare.

    `inspector_states` holds what each inspector has learnt from the examples themselves.
    `repeated` are rows of `train` that the backbone sees again, so that it learns a rare label too.
    `fewest_origins` counts the recordings or emitters of the label that has the fewest.
    """

    vocabulary: Vocabulary
    train: Dataset
    fit: Dataset | None
    calibration: Dataset
    inspector_states: dict[str, Arrays]
    repeated: Sequence[int] = ()
    fewest_origins: float = math.inf

    @property
    def oversampled_train(self) -> Dataset:
        if not self.repeated:
            return self.train
        return self.train[[*range(len(self.train)), *self.repeated]]


def simulated_sets(
    pipeline: Pipeline, backend: Backend, seed: int, count: int | None = None
) -> Sets:
    """`count` examples of each type in each set, or else as many as the scenario says."""
    labels = [signal.name for signal in pipeline.taught]
    log.info("learning %d types from simulation: %s", len(labels), ", ".join(labels))
    if reserved := {CLEAR, UNKNOWN}.intersection(labels):
        raise JamscopeError(f"{reserved.pop()} is a verdict, and cannot be a known type")
    _require_two(labels)
    states = _fit_inspectors(pipeline, lambda: _simulated(pipeline, "train", seed, count), backend)
    before = bind_inspectors(pipeline.before, states)

    def features(*splits: Split) -> Extracted:
        examples = (_augmented(pipeline, split, seed, count) for split in splits)
        return extract(pipeline, itertools.chain.from_iterable(examples), backend, before)

    calibration = features("calibration")
    if lost := [label for label in labels if label not in calibration.labels]:
        raise JamscopeError(
            f"no example of {', '.join(lost)} is left to calibrate on: "
            "simulate more, or louder ones"
        )
    return _encode(labels, features("train", "support"), features("fit"), calibration, states)


def recorded_sets(
    pipeline: Pipeline,
    spans: list[LabelledSpan],
    backend: Backend,
    seed: int,
    held_out: Collection[str] = (),
) -> Sets:
    """Without the labels that are `held_out`, which are to stay unknown."""
    left_out = {CLEAR, UNKNOWN, *held_out}.intersection(span.label for span in spans)
    if left_out:
        log.info("left out what is labelled %s", " or ".join(sorted(left_out)))
    usable = [span for span in spans if span.label not in left_out]
    labels = sorted({span.label for span in usable})
    log.info("learning %d labels from your data: %s", len(labels), ", ".join(labels))
    _warn_of_twins(labels)
    _require_two(labels)
    states = _fit_inspectors(pipeline, lambda: read_all(usable, pipeline.segmenter), backend)
    before = bind_inspectors(pipeline.before, states)

    offered = Counter[str]()

    def counting(examples: Iterable[Example]) -> Iterator[Example]:
        for example in examples:
            offered[example.targets["label"]] += 1
            yield example

    examples = pipeline.scenario.augment("train", read_all(usable, pipeline.segmenter), seed)
    own = extract(pipeline, counting(examples), backend, before)
    truth = [targets["label"] for targets in own.targets]
    if clear := offered - Counter(truth):
        counts = [f"{count:,} of {offered[label]:,} of {label}" for label, count in clear.items()]
        log.info("left out what the detector calls %s: %s", CLEAR, ", ".join(counts))
    rng = np.random.default_rng(seed)
    train_rows, held_rows = hold_out(truth, own.origins, labels, rng)

    simulated = _augmented(pipeline, "support", seed)
    unseen = set(held_out)  # which another target may name, as a pulse list's usual label does
    permitted = (example for example in simulated if unseen.isdisjoint(example.targets.values()))
    support = extract(pipeline, permitted, backend, before)
    support = _hide_competing_targets(support, own)
    is_held = rng.random(len(support)) < HELD_OUT
    train = own[train_rows] + support[np.flatnonzero(~is_held).tolist()]
    calibration = own[held_rows] + support[np.flatnonzero(is_held).tolist()]
    sets = _encode(labels, train, None, calibration, states)
    repeated = oversample([truth[row] for row in train_rows])
    origin_counts = Counter(label for label, _ in set(zip(truth, own.origins, strict=True)))
    return attrs.evolve(sets, repeated=repeated, fewest_origins=min(origin_counts.values()))


def _simulated(
    pipeline: Pipeline, split: Split, seed: int, count: int | None = None
) -> Iterator[Example]:
    plan = pipeline.scenario.plan(split, pipeline.taught, seed, count)
    return draw(plan, f"simulating the {split} set")


def _augmented(
    pipeline: Pipeline, split: Split, seed: int, count: int | None = None
) -> Iterable[Example]:
    return pipeline.scenario.augment(split, _simulated(pipeline, split, seed, count), seed)


def _fit_inspectors(
    pipeline: Pipeline, examples: Callable[[], Iterable[Example]], backend: Backend
) -> dict[str, Arrays]:
    def fresh_batches() -> Iterator[Batch]:  # nothing is made for an inspector that takes none
        yield from batches(examples(), backend)

    inspectors = pipeline.before + pipeline.after
    return {inspector.name: inspector.fit(fresh_batches()) for inspector in inspectors}


def _hide_competing_targets(support: Extracted, own: Extracted) -> Extracted:
    """Where the user has other names for a target, the simulated ones go to a hidden head."""
    own_names = vocabulary_of(own.targets)
    for target, simulated_names in vocabulary_of(support.targets).items():
        if new := set(own_names.get(target, ())) - set(simulated_names):
            log.info(
                "%s has names of your own, such as %s, so it is learnt from your examples alone",
                target,
                min(new),
            )
            support = support.with_target_renamed(target, HIDDEN + target)
    return support


def _encode(
    labels: list[str],
    train: Extracted,
    fit: Extracted | None,
    calibration: Extracted,
    states: dict[str, Arrays],
) -> Sets:
    vocabulary = {"label": labels} | vocabulary_of([*train.targets, *calibration.targets])
    return Sets(
        vocabulary=vocabulary,
        train=train.encode(vocabulary),
        fit=fit.encode(vocabulary) if fit else None,
        calibration=calibration.encode(vocabulary),
        inspector_states=states,
    )


def _warn_of_twins(labels: list[str]) -> None:
    spellings = Counter(label.casefold() for label in labels)
    if twins := [label for label in labels if spellings[label.casefold()] > 1]:
        message = "%s differ only in letter case, and are learnt as different labels"
        log.warning(message, " and ".join(twins))


def _require_two(labels: list[str]) -> None:
    if len(labels) < 2:
        found = ", ".join(labels) or "none"
        raise JamscopeError(f"training needs examples of two labels or more, and has {found}")

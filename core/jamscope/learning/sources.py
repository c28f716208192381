"""The three sets that training needs, from simulation or from the user's recordings."""

import logging
from collections.abc import Iterable, Mapping

import attrs
import numpy as np

from jamscope.config.pipeline import CLEAR, UNKNOWN, Pipeline
from jamscope.data.batch import batches
from jamscope.data.labelled import Labelled
from jamscope.data.simulation import draw
from jamscope.errors import JamscopeError
from jamscope.learning.dataset import Dataset, Vocabulary, vocabulary_of
from jamscope.model.stages import prepare
from jamscope.progress import track
from jamscope.protocols import Backend, Example, Split

log = logging.getLogger(__name__)
HELD_OUT = 0.25  # of each label's recorded examples, for calibration
FEWEST = 4  # examples of a label
Row = tuple[np.ndarray, Mapping[str, str]]  # one example's features and targets


@attrs.frozen(eq=False)
class Sets:
    """Deciders are fitted on `fit`, or on the training examples where there is none to spare."""

    vocabulary: Vocabulary
    train: Dataset
    fit: Dataset | None
    calibration: Dataset

    @staticmethod
    def of(train: list[Row], fit: list[Row], calibration: list[Row]) -> "Sets":
        # The training set may also hold sums, which are no class of their own.
        vocabulary = vocabulary_of(targets for _, targets in calibration)
        if len(labels := vocabulary.get("label", [])) < 2:
            raise JamscopeError(f"training needs examples of two labels or more, and has {', '.join(labels) or 'none'}")

        def encode(rows: list[Row]) -> Dataset:
            features, targets = zip(*rows, strict=True)
            return Dataset.encode(np.stack(features), targets, vocabulary)

        return Sets(vocabulary, encode(train), encode(fit) if fit else None, encode(calibration))


def simulated_sets(pipeline: Pipeline, backend: Backend, seed: int, count: int | None = None) -> Sets:
    """`count` examples of each type in each set, or else as many as the scenario says."""
    names = [each.name for each in pipeline.known]
    log.info("learning %d types from simulation: %s", len(names), ", ".join(names))
    if reserved := {CLEAR, UNKNOWN}.intersection(names):
        raise JamscopeError(f"{reserved.pop()} is a verdict, and cannot be a known type")

    def rows(split: Split) -> list[Row]:
        plan = pipeline.scenario.plan(split, pipeline.known, seed, count)
        return extract(pipeline, draw(plan, f"simulating the {split} set"), backend)

    calibration = rows("calibration")
    if lost := [name for name in names if name not in {targets["label"] for _, targets in calibration}]:
        raise JamscopeError(f"every example of {', '.join(lost)} looks {CLEAR}: raise the scenario's jnr_db")
    return Sets.of(rows("train"), rows("fit"), calibration)


def recorded_sets(pipeline: Pipeline, spans: list[Labelled], backend: Backend, seed: int) -> Sets:
    """Whole recordings are held out, because windows of one recording are too alike to test each other."""
    usable = [each for each in spans if each.label not in (CLEAR, UNKNOWN)]
    if len(usable) < len(spans):
        log.info("left out %d spans labelled %s or %s", len(spans) - len(usable), CLEAR, UNKNOWN)
    by_label: dict[str, dict[str, list[Row]]] = {each.label: {} for each in usable}
    log.info("learning %d labels from recordings: %s", len(by_label), ", ".join(by_label))
    for each in track(usable, "reading", len(usable)):
        if rows := extract(pipeline, each.examples(pipeline.scenario), backend):
            by_label[each.label].setdefault(each.recording.name, []).extend(rows)
    train: list[Row] = []
    calibration: list[Row] = []
    rng = np.random.default_rng(seed)
    for label, recordings in by_label.items():
        groups = list(recordings.values())
        if (total := sum(map(len, groups))) < FEWEST:
            raise JamscopeError(
                f"{label} has {total} examples that are not {CLEAR}: record more (20 is a good start), or remove it"
            )
        if len(groups) == 1:
            log.warning("%s has one recording, so it is calibrated on that recording's end: add more", label)
            groups = [groups[0][-round(HELD_OUT * total) :], groups[0][: -round(HELD_OUT * total)]]
        else:
            groups = [groups[at] for at in rng.permutation(len(groups))]
        sizes = np.cumsum([len(group) for group in groups[:-1]])
        held = int(np.abs(sizes - HELD_OUT * total).argmin()) + 1
        calibration += [row for group in groups[:held] for row in group]
        train += [row for group in groups[held:] for row in group]
    return Sets.of(train, [], calibration)


def extract(pipeline: Pipeline, examples: Iterable[Example], backend: Backend) -> list[Row]:
    """The examples that would reach the network."""
    rows: list[Row] = []
    for batch in batches(examples, backend):
        _, unsettled, features = prepare(pipeline, batch)
        if unsettled:
            rows += zip(backend.numpy(features), [batch.examples[at].targets for at in unsettled], strict=True)
    return rows

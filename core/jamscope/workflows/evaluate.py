"""Testing a model on fresh simulation, or on the user's recordings."""

import heapq
import itertools
import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import attrs
import numpy as np

from jamscope.config.parser import missing_generators
from jamscope.contracts.data import Example
from jamscope.contracts.simulation import SignalType
from jamscope.io.files import note_unread
from jamscope.io.labelled import find_labelled, read_all
from jamscope.model.model import Model
from jamscope.types.errors import JamscopeError
from jamscope.types.labels import CLEAR, UNKNOWN
from jamscope.types.read_options import ReadOptions
from jamscope.types.verdict import Verdict
from jamscope.workflows.grouping import JNR, Value, value_of
from jamscope.workflows.metrics import Embeddings, Evaluation, Proportion
from jamscope.workflows.provenance import Provenance, command_line, settings_in, versions
from jamscope.workflows.simulate import draw
from jamscope.workflows.users_simulation import with_users_simulation

log = logging.getLogger(__name__)
MOST_NAMED = 20  # labels in one note
MOST_EMBEDDED = 1000  # examples: as many dots as a plot can show, and t-SNE can place in seconds


def evaluate(
    model: Model,
    *,
    data: str | Path | None = None,
    options: ReadOptions = ReadOptions(),
    count: int | None = None,
    seed: int | None = None,
    by: Sequence[str] = (),
) -> Evaluation:
    """Measures a model, and returns the `Evaluation`.

    It is tested on the recordings at `data`, or on `count` simulated examples of each known and
    unknown type.

    The accuracy is also given against each parameter or target that `by` names, and against the
    JNR where that is known.
    """
    if data is None:
        note_unread(options)
        seed = model.seed if seed is None else seed
        tested = with_users_simulation(model)
        plan = tested.pipeline.scenario.plan("test", simulated_types(tested), seed, count)
        examples = draw(plan, "evaluating")
    else:
        if count is not None or seed is not None:
            log.warning("--count and --seed are for simulation, and are not used with --data")
        tested, count, seed = model, None, None
        examples = _recorded(model, data, options)
    flags = {"model": model.name, "data": data, "count": count, "seed": seed, "by": list(by)}
    provenance = Provenance(
        command=command_line(["evaluate"], flags, options, model.config),
        seeds=[] if seed is None else [seed],
        versions=versions(model.config, model),
        settings=settings_in(model.config, tested.pipeline),
    )
    return attrs.evolve(evaluate_on(model, examples, by=by), provenance=provenance)


def _recorded(model: Model, data: str | Path, options: ReadOptions) -> Iterator[Example]:
    segmenter = model.pipeline.segmenter
    spans = find_labelled(data, segmenter, options, model.config.registry)
    if new := sorted({span.label for span in spans} - {*model.labels, CLEAR, UNKNOWN}):
        message = "the model has no label %s, so there the right answer is unknown"
        log.info(message, ", ".join(new[:MOST_NAMED]))
        folded = {label.casefold() for label in model.labels}
        if twins := [label for label in new if label.casefold() in folded]:
            log.warning("%s differs from one of the model's labels only in letter case", twins[0])
    return read_all(spans, segmenter)


def simulated_types(model: Model) -> list[SignalType]:
    """The known and the unknown types of its pipeline."""
    types = [*model.pipeline.taught, *model.pipeline.unknown]
    names = {signal.name for signal in types}
    if names.isdisjoint(model.labels):
        raise JamscopeError(
            f"{model.name} knows none of the types that its pipeline simulates: pass --data"
        )
    if untested := [label for label in model.labels if label not in names]:
        log.warning(
            "no generator in its pipeline makes %s, so here that answer always counts as an error",
            ", ".join(untested),
        )
    missing_generators(types).report()
    return types


def evaluate_on(
    model: Model,
    examples: Iterable[Example],
    on_verdict: Callable[[Verdict], None] = lambda _: None,
    *,
    by: Sequence[str] = (),
) -> Evaluation:
    """Measures a model on examples that carry their true labels, and returns the `Evaluation`."""
    truth: list[str] = []
    given, scores, nearest = [], [], []
    values: dict[str, list[Value]] = {name: [] for name in by}
    jnr_db: list[Value] = []
    sample = _EmbeddingSample()
    hits = Counter[str]()
    counts = Counter[str]()
    to_compare, to_judge = itertools.tee(examples)
    for example, verdict in zip(to_compare, model.judge(to_judge), strict=True):
        on_verdict(verdict)
        if verdict.activations:
            sample.offer(len(truth), verdict.activations.embedding[0])
        truth.append(example.targets["label"])
        given.append(verdict.label)
        scores.append(verdict.score)
        nearest.append(verdict.nearest)
        for name, own in values.items():
            own.append(value_of(example, name))
        jnr_db.append(example.parameters.get(JNR, np.nan))
        for name, holds in example.outcomes(verdict).items():
            hits[name] += holds
            counts[name] += 1
    if not truth:
        raise JamscopeError(
            "there is nothing to evaluate: every labelled span is a gap, "
            "or shorter than one example"
        )
    if not np.isnan(jnr_db).all():
        values.setdefault(JNR, jnr_db)
    return Evaluation(
        model=model.name,
        decider=model.pipeline.decider.name,
        labels=model.labels,
        truth=np.array(truth),
        given=np.array(given),
        scores=np.array(scores, float),
        nearest=np.array(nearest),
        further={name: Proportion(hits[name], counts[name]) for name in sorted(counts)},
        caveat=model.caveat,
        values=values,
        embeddings=sample.embeddings(),
    )


class _EmbeddingSample:
    """Keeps `MOST_EMBEDDED` of those that it is offered, each with the same chance."""

    def __init__(self) -> None:
        self._rng = np.random.default_rng(0)
        self._luckiest: list[tuple[float, int, np.ndarray]] = []

    def offer(self, row: int, embedding: np.ndarray) -> None:
        heapq.heappush(self._luckiest, (self._rng.random(), row, embedding.astype(np.float32)))
        if len(self._luckiest) > MOST_EMBEDDED:
            heapq.heappop(self._luckiest)

    def embeddings(self) -> Embeddings | None:
        if not self._luckiest:
            return None
        _, rows, vectors = zip(*self._luckiest, strict=True)
        return Embeddings(np.array(rows), np.array(vectors))

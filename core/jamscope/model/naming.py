"""From what the network and the decider say of each signal, to a verdict's fields."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from jamscope.contracts.batch import Batch
from jamscope.model.site_signals import BASELINE, new_signals
from jamscope.model.stages import signal_fields
from jamscope.types.activations import Activations
from jamscope.types.baseline import Baseline
from jamscope.types.dataset import HIDDEN, Vocabulary
from jamscope.types.labels import CLEAR
from jamscope.types.signal import Signal
from jamscope.types.verdict import Verdict


class Naming(NamedTuple):
    """Signals with their names, a site's own among them, and a row of `activations` for each."""

    signals: list[Signal]
    activations: Activations


def unlabelled_rows(verdicts: Sequence[Verdict]) -> list[int]:
    return [row for row, verdict in enumerate(verdicts) if verdict.label is None]


def name_rows(
    name: Callable[[Batch], Naming], batch: Batch, verdicts: Sequence[Verdict], rows: Iterable[int]
) -> dict[int, Naming]:
    """Names every signal of the examples in these rows, with one call of `name`."""
    by_row = {row: verdicts[row].signals for row in rows}
    if not by_row:
        return {}
    owners = [row for row, signals in by_row.items() for _ in signals]
    named = name(batch.select(owners, [signal for own in by_row.values() for signal in own]))
    namings = {}
    first = 0
    for row, signals in by_row.items():
        own = slice(first, first + len(signals))
        namings[row] = Naming(named.signals[own], named.activations[own])
        first = own.stop
    return namings


def with_naming(
    verdict: Verdict, naming: Naming, vocabulary: Vocabulary, baseline: Baseline | None
) -> Verdict:
    """The verdict follows its strongest signal that is not the site's own."""
    named = naming.signals
    new = new_signals(named, baseline) if baseline else list(enumerate(named))
    fields = named_fields([signal for _, signal in new])
    if not new:
        return verdict.adding(fields)
    row = new[0][0]
    own = naming.activations[row : row + 1]
    fields |= {"source": verdict.decider, "activations": own}
    return verdict.adding(_other_targets(own, vocabulary) | fields)


def named_fields(signals: Sequence[Signal]) -> dict[str, Any]:
    """A verdict's, for the signals that are not the site's own, strongest first."""
    fields = signal_fields(signals)
    if not signals:
        return fields | {"label": CLEAR, "nearest": None, "score": None, "source": BASELINE}
    strongest = signals[0]
    return fields | {
        "label": strongest.label,
        "nearest": strongest.nearest,
        "score": strongest.score,
    }


def _other_targets(one_example: Activations, vocabulary: Vocabulary) -> dict[str, Any]:
    """The likeliest class of each target but the label, such as a modulation."""
    return {
        target: vocabulary[target][logits.argmax()]
        for target, logits in one_example.heads.items()
        if target != "label" and not target.startswith(HIDDEN)
    }

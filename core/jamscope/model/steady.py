"""Sparing the network: a window whose signals are like those around it takes their names."""

from collections.abc import Sequence
from typing import Any

import attrs

from jamscope.model.stages import signal_fields
from jamscope.types.signal import Signal
from jamscope.types.verdict import Verdict

SAME_BAND = 0.7  # two bands' overlap, as a share of what both cover
SAME_LEVEL_DB = 3.0  # twice the power may be a second emitter


def sample_rows(rows: Sequence[int]) -> list[int]:
    """The first, the middle and the last. If these get one name, nothing has changed between."""
    return sorted({rows[0], rows[len(rows) // 2], rows[-1]}) if rows else []


def inherited_fields(verdict: Verdict, samples: Sequence[Verdict]) -> dict[str, Any]:
    """The naming that all the named `samples` agree on for its signals; or else nothing."""
    signals = []
    for signal in verdict.signals:
        names = {_name_for(signal, sample) for sample in samples}
        name = names.pop()
        if names or name is None:
            return {}
        label, nearest = name
        signals.append(attrs.evolve(signal, label=label, nearest=nearest, is_inherited=True))
    if signals[0].label != samples[0].label:  # whose activations it is given
        return {}
    fields: dict[str, Any] = {"label": signals[0].label, "nearest": signals[0].nearest}
    fields |= {"source": samples[0].source, "activations": samples[0].activations}
    return fields | signal_fields(signals)


def _name_for(signal: Signal, sample: Verdict) -> tuple[str | None, str | None] | None:
    alike = (named for named in sample.found if _are_alike(signal, named))
    return next(((named.label, named.nearest) for named in alike), None)


def _are_alike(first: Signal, second: Signal) -> bool:
    if first.low_hz is None or first.high_hz is None or first.level_db is None:
        return False
    if second.low_hz is None or second.high_hz is None or second.level_db is None:
        return False
    overlap_hz = min(first.high_hz, second.high_hz) - max(first.low_hz, second.low_hz)
    both_hz = max(first.high_hz, second.high_hz) - min(first.low_hz, second.low_hz)
    return (
        overlap_hz >= SAME_BAND * both_hz
        and abs(first.level_db - second.level_db) < SAME_LEVEL_DB
        and len(first.carriers) == len(second.carriers)
    )

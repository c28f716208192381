"""Sparing the network: a window whose signals are like those around it takes their names."""

from collections.abc import Callable, Sequence
from enum import Enum

import attrs
import numpy as np

from jamscope.model.naming import Naming, unlabelled_rows
from jamscope.types.signal import Signal
from jamscope.types.verdict import Verdict

SAME_BAND = 0.7  # two bands' overlap, as a share of what both cover
ANY_BAND = -1.0  # bands that lie apart have a negative overlap, but never less than this
SAME_LEVEL_DB = 3.0  # twice the power may be a second emitter
FAINT_DB = 7.0  # over the noise in the whole band. Under it, single windows are often misnamed


class Sparing(Enum):
    """Which windows take their names from others, and so spare the network."""

    NONE = "none"
    STEADY = "those like all the named ones, which agree"
    HURRIED = "those like the nearest named one, though labels flicker or a lone signal moves"


def name_few(
    name: Callable[[list[int]], dict[int, Naming]], verdicts: Sequence[Verdict], sparing: Sparing
) -> dict[int, Naming]:
    """Has `name` name a few rows, and gives their names to all whose signals are like theirs."""
    rows = unlabelled_rows(verdicts)
    sampled = sample_rows(rows)
    sparing = safe_sparing(verdicts, sparing)
    overlap = least_overlap(verdicts, sparing)
    namings = name(sampled)
    for row in set(rows) - set(sampled):
        samples = [namings[other] for other in rows_to_follow(row, sampled, sparing)]
        if naming := inherited(verdicts[row].signals, samples, overlap):
            namings[row] = naming
    return namings


def sample_rows(rows: Sequence[int]) -> list[int]:
    """The first, the middle and the last. If these get one name, nothing has changed between."""
    return sorted({rows[0], rows[len(rows) // 2], rows[-1]}) if rows else []


def safe_sparing(detected: Sequence[Verdict], sparing: Sparing) -> Sparing:
    """A faint signal is not hurried: one wrong name, lent to many, would split its event."""
    levels_db = [signal.level_db or 0 for verdict in detected for signal in verdict.signals]
    return Sparing.STEADY if min(levels_db, default=FAINT_DB) < FAINT_DB else sparing


def least_overlap(detected: Sequence[Verdict], sparing: Sparing) -> float:
    """For two signals to be alike. Where there are several, only their bands tell them apart."""
    is_lone = all(len(verdict.signals) <= 1 for verdict in detected)
    return ANY_BAND if is_lone and sparing is Sparing.HURRIED else SAME_BAND


def rows_to_follow(row: int, sampled: Sequence[int], sparing: Sparing) -> Sequence[int]:
    if sparing is Sparing.HURRIED:
        return [min(sampled, key=lambda other: abs(other - row))]
    return sampled


def inherited(
    signals: Sequence[Signal], samples: Sequence[Naming], overlap: float
) -> Naming | None:
    """The names that all the `samples` agree on for these signals, with the first's activations."""
    named, rows = [], []
    for signal in signals:
        alike = [_alike_in(sample, signal, overlap) for sample in samples]
        if not all(alike):
            return None
        models = [sample.signals[own[0]] for sample, own in zip(samples, alike, strict=True)]
        names = {(model.label, model.nearest) for model in models}
        if len(names) > 1:
            return None
        label, nearest = names.pop()
        named.append(attrs.evolve(signal, label=label, nearest=nearest, is_inherited=True))
        rows.append(alike[0][0])
    return Naming(named, samples[0].activations[np.array(rows)])


def _alike_in(sample: Naming, signal: Signal, overlap: float) -> list[int]:
    return [row for row, named in enumerate(sample.signals) if _are_alike(signal, named, overlap)]


def _are_alike(first: Signal, second: Signal, overlap: float) -> bool:
    if first.low_hz is None or first.high_hz is None or first.level_db is None:
        return False
    if second.low_hz is None or second.high_hz is None or second.level_db is None:
        return False
    overlap_hz = min(first.high_hz, second.high_hz) - max(first.low_hz, second.low_hz)
    both_hz = max(first.high_hz, second.high_hz) - min(first.low_hz, second.low_hz)
    return (
        overlap_hz >= overlap * both_hz
        and abs(first.level_db - second.level_db) < SAME_LEVEL_DB
        and len(first.carriers) == len(second.carriers)
    )

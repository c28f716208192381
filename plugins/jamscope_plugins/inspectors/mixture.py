"""A list must hold one emitter's pulses. This finds those that plainly hold two or more.

Emitters that send at once leave many pulses far from the rest. Emitters that send in turn leave a
change point: a place where RF or PRI moves away and never comes back.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import attrs
import numpy as np

from jamscope.plugin import UNKNOWN, Batch, Inspector, Verdict
from jamscope_plugins.pulse_features.restored import restored
from jamscope_plugins.pulse_features.strays import SIGNS, strays
from jamscope_plugins.pulse_features.swings import swings

PARAMETERS = ("RF", "PRI")  # in the order of a restored list's rows


class ChangeRule(NamedTuple):
    """A change point needs a gap of `min_gap` times the wider side's range between its two sides.

    Each side must have `min_pulses`.
    """

    min_gap: float
    min_pulses: int


# Either rule is enough, and their values are empirical. A side of fewer than 33 pulses may be just
# two dwells of one emitter, so it must lie much further from the other.
CHANGE_RULES = (ChangeRule(min_gap=5.0, min_pulses=20), ChangeRule(min_gap=0.7, min_pulses=36))


class Side(NamedTuple):
    """The lowest, the highest and the number of the known values on one side of each place."""

    low: np.ndarray
    high: np.ndarray
    pulses: np.ndarray

    def at(self, places: slice) -> "Side":
        return Side(self.low[..., places], self.high[..., places], self.pulses[..., places])


@attrs.frozen
class Mixture(Inspector):
    """Says `unknown`, with a note, for a list that seems to mix emitters.

    Such a list has many pulses far from the rest, or its RF or PRI moves away for good.
    """

    name = "mixture"

    def inspect(self, batch: Batch, verdicts: Sequence[Verdict]) -> list[dict[str, Any]]:
        return [
            {"label": UNKNOWN, "note": f"seems to mix emitters: {cause}"} if cause else {}
            for cause in causes(batch)
        ]


def causes(batch: Batch) -> list[str | None]:
    """For each list, why it seems to mix emitters, or None if it does not."""
    stray_pulses = batch.derive(strays)
    changed = _has_change_point(batch.derive(restored).grid, batch.derive(swings).floor)
    return list(map(_cause, stray_pulses.many, stray_pulses.shares, changed))


def _cause(has_many_strays: bool, stray_shares: np.ndarray, changed: np.ndarray) -> str | None:
    if has_many_strays:
        sign = SIGNS[stray_shares.argmax()]
        return f"{stray_shares.max():.0%} of the pulses are far off in {sign}"
    if changed.any():
        parameter = PARAMETERS[changed.argmax()]
        return f"its {parameter} changes once, and never comes back"
    return None


def _has_change_point(grid: np.ndarray, floor: np.ndarray) -> np.ndarray:
    """(lists, 2): whether RF and PRI have a change point.

    `grid` (lists, 2, places) holds their values, and `floor` (lists, 2) their measurement error.
    """
    # Every place but the two ends is tried. It counts on neither side, because the interval in
    # which one emitter gives way to another belongs to neither.
    before = _running_extent(grid).at(np.s_[:-2])
    after = _running_extent(grid[..., ::-1]).at(np.s_[-3::-1])

    gap = np.maximum(after.low - before.high, before.low - after.high)
    wider_range = np.maximum(before.high - before.low, after.high - after.low)
    # Even a steady value ranges over its error, to either side.
    wider_range = np.maximum(wider_range, 2 * floor[..., None])
    fewer_pulses = np.minimum(before.pulses, after.pulses)

    is_change = np.zeros(gap.shape, bool)
    for rule in CHANGE_RULES:
        is_change |= (gap > rule.min_gap * wider_range) & (fewer_pulses >= rule.min_pulses)
    return np.asarray(is_change.any(axis=-1))


def _running_extent(values: np.ndarray) -> Side:
    """The values up to and including each place of the last axis. NaN is left out."""
    return Side(
        low=np.fmin.accumulate(values, axis=-1),
        high=np.fmax.accumulate(values, axis=-1),
        pulses=np.cumsum(~np.isnan(values), axis=-1),
    )

"""Places where RF or PRI moves away and never comes back, as when emitters send in turn."""

from typing import NamedTuple

import numpy as np

PARAMETERS = ("RF", "PRI")  # in the order of a grid's rows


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


def has_change_point(grid: np.ndarray, floor: np.ndarray) -> np.ndarray:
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

"""Lists as they were sent: missed pulses get their places back, and a few strays are left out."""

from typing import Any

import attrs
import numpy as np

from jamscope.plugin import Batch
from jamscope_plugins.pulse_features.centred import stacked
from jamscope_plugins.pulse_features.gaps import mean, quantiles
from jamscope_plugins.pulse_features.strays import strays

# A PRI within ±30% never reaches 1.86 times its lowest value, and two intervals joined are at least twice that.
JOINED = 1.93
MOST_JOINED = 0.35  # any more long intervals than this share are the emitter's own


@attrs.frozen
class Restored:
    """`grid` (lists, 2, places) has RF and PRI in the order sent, and NaN where they are not known."""

    grid: np.ndarray
    pw_us: np.ndarray

    def __getitem__(self, rows: Any) -> "Restored":
        return Restored(self.grid[rows], self.pw_us[rows])


def restored(batch: Batch) -> Restored:
    rf, pri, pw = batch.derive(stacked)[:, :3, :-1].swapaxes(0, 1)
    found = batch.derive(strays)
    far = found.far & ~found.many[:, None, None]
    stray, split = far[:, :3].any(axis=1), far[:, 3]
    # A stray pulse spoils the intervals on both sides of it, and a short one tells of a stray at one of its ends.
    spoilt = stray | np.roll(stray, -1, axis=1) | split | np.roll(split, 1, axis=1) | np.roll(split, -1, axis=1)
    joined = _joined(np.where(spoilt, np.nan, pri))
    sound = np.where(spoilt | joined, np.nan, pri)
    steps = np.where(joined, np.clip(np.rint(pri / mean(sound)[:, None]), 2, 4), 1).astype(int)
    steps[np.roll(stray, -1, axis=1)] = 0
    place = np.cumsum(steps, axis=1) - steps
    grid = np.full((len(rf), 2, place.max() + 1), np.nan)
    for channel, values in enumerate((np.where(stray, np.nan, rf), sound)):
        lists, pulses = np.nonzero(~np.isnan(values))
        grid[lists, channel, place[lists, pulses]] = values[lists, pulses]
    return Restored(grid, mean(np.where(stray, np.nan, pw)))


def _joined(pri: np.ndarray) -> np.ndarray:
    """The intervals that hide a missed pulse: long ones that are few, are sums of the others, and keep no rhythm."""
    low = quantiles(pri, 0.02)[0][:, None]
    long = pri > JOINED * low
    high, count = quantiles(np.where(long, np.nan, pri), 1)[0][:, None], long.sum(axis=1)
    # Some levels may never have been heard alone, so the wider the others range, the more room a sum gets.
    most = 1.02 * high + (high - low)
    sums = np.sum(long & (np.floor(pri / (JOINED / 2 * low)) * most >= pri), axis=1)
    again = np.max([np.sum(long[:, lag:] & long[:, :-lag], axis=1) for lag in range(1, 17)], axis=0)
    own = (count > MOST_JOINED * pri.shape[1]) | (sums < count / 2) | ((again >= 4) & (again >= 0.8 * count))
    return long & ~own[:, None]

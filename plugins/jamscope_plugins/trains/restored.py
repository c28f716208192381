"""Lists as they were sent: missed pulses get their places back, and other emitters' pulses are left out."""

from typing import Any

import attrs
import numpy as np

from jamscope import Batch
from jamscope_plugins.trains.centred import stacked

# A PRI within ±30% never reaches 1.86 times its lowest value, and two intervals joined are at least twice that.
JOINED = 1.93
MOST_JOINED = 0.35  # any more long intervals than this share are the emitter's own
SPLIT = 0.4  # of the median interval: one so short was cut by a pulse from elsewhere
FAR_RF, FAR_PW, FAR_AOA_DEG = 0.12, 0.25, 20  # from the list's median; the first two as log ratios
STRAYS = 0.03  # the share of a list's pulses that may be far off before it counts as a mixture


@attrs.frozen
class Restored:
    """`grid` (lists, 2, places) has RF and PRI in the order sent, and NaN where they are not known.

    `foreign` (lists, 4) has the shares of the pulses that are far off in RF, width, angle and timing.
    """

    grid: np.ndarray
    pw_us: np.ndarray
    foreign: np.ndarray

    def __getitem__(self, rows: Any) -> "Restored":
        return Restored(self.grid[rows], self.pw_us[rows], self.foreign[rows])


def restored(batch: Batch) -> Restored:
    rf, pri, pw, aoa, _ = batch.derive(stacked)[..., :-1].swapaxes(0, 1)  # the last pulse's interval never ended
    far = np.stack(
        [
            np.abs(np.log(rf / _middle(rf))) > FAR_RF,
            np.abs(np.log(pw / _middle(pw))) > FAR_PW,
            np.abs((aoa - _bearing(aoa) + 180) % 360 - 180) > FAR_AOA_DEG,
            pri < SPLIT * _middle(pri),
        ]
    )
    foreign = far.mean(axis=2).T
    stray, split = (each & ~is_mixed(foreign, rf.shape[1])[:, None] for each in (far[:3].any(axis=0), far[3]))
    # A stray pulse spoils the intervals on both sides of it, and a short one tells of a stray at one of its ends.
    spoilt = stray | np.roll(stray, -1, axis=1) | split | np.roll(split, 1, axis=1) | np.roll(split, -1, axis=1)
    sound = np.where(spoilt, np.nan, pri)
    joined = pri > JOINED * quantiles(sound, 0.02)[0][:, None]
    joined &= joined.mean(axis=1, keepdims=True) < MOST_JOINED
    sound[joined] = np.nan
    steps = np.where(joined, np.clip(np.rint(pri / np.nanmean(sound, axis=1, keepdims=True)), 2, 4), 1).astype(int)
    steps[np.roll(stray, -1, axis=1)] = 0
    grid = np.full((len(rf), 2, rf.shape[1] * 5 // 4 + 1), np.nan)
    place = np.minimum(np.cumsum(steps, axis=1) - steps, grid.shape[2] - 1)
    for channel, values in enumerate((np.where(stray, np.nan, rf), sound)):
        lists, pulses = np.nonzero(~np.isnan(values))
        grid[lists, channel, place[lists, pulses]] = values[lists, pulses]
    return Restored(grid, np.nanmean(np.where(stray, np.nan, pw), axis=1), foreign)


def is_mixed(foreign: np.ndarray, pulses: int) -> np.ndarray:
    return foreign.max(axis=1) > max(STRAYS, 1.5 / pulses)


def quantiles(values: np.ndarray, *shares: float) -> list[np.ndarray]:
    """The nearest values along the last axis, passing over NaN, and far faster than NumPy's nanquantile."""
    ordered, last = np.sort(values, axis=-1), np.maximum(np.sum(~np.isnan(values), axis=-1, keepdims=True) - 1, 0)
    return [np.take_along_axis(ordered, np.rint(share * last).astype(int), axis=-1)[..., 0] for share in shares]


def _middle(values: np.ndarray) -> np.ndarray:
    return quantiles(values, 0.5)[0][:, None]


def _bearing(degrees: np.ndarray) -> np.ndarray:
    """The mean direction."""
    return np.angle(np.nansum(np.exp(1j * np.radians(degrees)), axis=1, keepdims=True), deg=True)

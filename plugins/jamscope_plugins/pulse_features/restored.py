"""Lists as they were sent: missed pulses get their places back, and a few strays are left out.

A missed pulse joins two intervals into one long one. A stray pulse splits one in two.
`profile` and the models of release 0.2 use this; cleaned.py withstands far more.
"""

import attrs
import numpy as np

from jamscope.plugin import Batch
from jamscope_plugins.pulse_features.by_list import ByList
from jamscope_plugins.pulse_features.nan_stats import nan_mean, nan_quantile
from jamscope_plugins.pulse_features.stacked import RF_PRI_AND_PW, stacked
from jamscope_plugins.pulse_features.strays import TIMING, strays

# A PRI within ±30% never reaches 1.3 / 0.7 = 1.86 times its lowest value, and two intervals joined
# are at least twice that value. This lies halfway between.
JOINED_RATIO = 1.93

# The rest are empirical.
MOST_INTERVALS_JOINED = 4  # with 10% missing, four misses in a row begin at 1 pulse in 10,000
LOWEST_QUANTILE = 0.02  # stands for the lowest PRI, so that one odd interval does not set it
SUM_TOLERANCE = 1.02  # leaves a sum of intervals room for errors of measurement
MOST_JOINED_SHARE = 0.35  # any more long intervals than this are the emitter's own
# They are its own too if so many, and such a share of them, recur at one lag, as in a stagger.
RHYTHM_COUNT = 4
RHYTHM_SHARE = 0.8
LONGEST_RHYTHM = 16  # in pulses


@attrs.frozen
class Restored(ByList):
    """`grid` (lists, 2, places) has RF and PRI in the order sent, and NaN where they are not known.

    `pw_us` (lists,) is the mean width of the emitter's own pulses.
    """

    grid: np.ndarray
    pw_us: np.ndarray


def restored(batch: Batch) -> Restored:
    values = batch.derive(stacked)[:, RF_PRI_AND_PW, :-1]  # the last interval never ended
    rf, pri, pw = values.swapaxes(0, 1)

    found = batch.derive(strays)
    far = found.far & ~found.many[:, None, None]  # a mixture keeps all of its pulses
    is_stray = far[:, :TIMING].any(axis=1)
    is_split = far[:, TIMING]

    # A stray pulse spoils the intervals on both sides of it. A split interval tells of a stray at
    # one of its ends, and so spoils both of its neighbours.
    before_stray = np.roll(is_stray, -1, axis=1)
    beside_split = np.roll(is_split, 1, axis=1) | np.roll(is_split, -1, axis=1)
    is_spoilt = is_stray | before_stray | is_split | beside_split
    is_joined = _find_joined(np.where(is_spoilt, np.nan, pri))

    own_rf = np.where(is_stray, np.nan, rf)
    own_pri = np.where(is_spoilt | is_joined, np.nan, pri)
    own_pw = np.where(is_stray, np.nan, pw)

    # Each interval moves on by as many places as the emitter sent pulses in it.
    intervals_spanned = np.rint(pri / nan_mean(own_pri)[:, None])
    intervals_spanned = np.clip(intervals_spanned, 2, MOST_INTERVALS_JOINED)
    advance = np.where(is_joined, intervals_spanned, 1).astype(int)
    advance[before_stray] = 0
    places = np.cumsum(advance, axis=1) - advance
    return Restored(_on_grid([own_rf, own_pri], places), nan_mean(own_pw))


def _on_grid(channels: list[np.ndarray], places: np.ndarray) -> np.ndarray:
    """(lists, channels, places): the known values (lists, pulses), each at its pulse's place."""
    grid = np.full((len(places), len(channels), places.max() + 1), np.nan)
    for channel, values in enumerate(channels):
        lists, pulses = np.nonzero(~np.isnan(values))
        grid[lists, channel, places[lists, pulses]] = values[lists, pulses]
    return grid


def _find_joined(pri: np.ndarray) -> np.ndarray:
    """Flags (lists, pulses) the intervals that hide a missed pulse.

    They are long ones that are few, are mostly sums of the others, and keep no rhythm.
    """
    lowest = nan_quantile(pri, LOWEST_QUANTILE)[:, None]
    is_long = pri > JOINED_RATIO * lowest
    long_count = is_long.sum(axis=1)

    too_many = long_count > MOST_JOINED_SHARE * pri.shape[1]
    too_few_sums = _count_sums(pri, is_long, lowest) < long_count / 2
    recurring = _count_recurring(is_long)
    rhythmic = (recurring >= RHYTHM_COUNT) & (recurring >= RHYTHM_SHARE * long_count)
    emitters_own = too_many | too_few_sums | rhythmic
    return is_long & ~emitters_own[:, None]


def _count_sums(pri: np.ndarray, is_long: np.ndarray, lowest: np.ndarray) -> np.ndarray:
    """How many of each list's long intervals (lists,) could be a sum of its ordinary ones."""
    highest = nan_quantile(np.where(is_long, np.nan, pri), 1)[:, None]
    shortest_term = JOINED_RATIO / 2 * lowest
    # Some levels may never have been heard alone, so the wider the others range, the more room
    # a term gets.
    longest_term = SUM_TOLERANCE * highest + (highest - lowest)
    most_terms = np.floor(pri / shortest_term)
    could_be_sum = most_terms * longest_term >= pri
    return np.sum(is_long & could_be_sum, axis=1)


def _count_recurring(is_long: np.ndarray) -> np.ndarray:
    """The most long intervals in each list (lists,) that follow another at one and the same lag."""
    counts = []
    for lag in range(1, LONGEST_RHYTHM + 1):
        both_long = is_long[:, lag:] & is_long[:, :-lag]
        counts.append(np.sum(both_long, axis=1))
    return np.max(counts, axis=0)

"""The row of numbers by which `library` knows an emitter type, and how two such rows compare.

A list matches an entry when its RF and PRI stay within the entry's ranges and fill much of them,
its width is the same, and its values change from pulse to pulse in the same way.
"""

import numpy as np

from jamscope.plugin import Batch
from jamscope_plugins.inspectors.mixture import causes
from jamscope_plugins.pulse_features.cleaned import cleaned
from jamscope_plugins.pulse_features.outliers import outliers
from jamscope_plugins.pulse_features.resolution import FLOOR_ERRORS
from jamscope_plugins.pulse_features.restored import restored
from jamscope_plugins.pulse_features.sequences import sequences
from jamscope_plugins.pulse_features.strays import strays
from jamscope_plugins.pulse_features.swings import Swings, swings, swings_of

# The columns of a signature, which models store. Each pair is for RF in MHz and then PRI in µs.
LOW = slice(0, 2)
HIGH = slice(2, 4)
FLOOR = slice(4, 6)  # a swing this small is only an error of measurement
LOG_PW = 6  # the natural logarithm of the width in µs
PULSES = 7
STRAY_SHARES = slice(8, 12)  # of the pulses that are far off in each way; 0 but in a mixture
SLOPE = slice(12, 14)  # from −1, where the value always falls, to 1
CHANGE = slice(14, None)  # 1 − the autocorrelation at each lag: RF's half, and then PRI's

# The limits of a match are all empirical, and hold for lists of this many pulses or more.
REFERENCE_PULSES = 128
RANGE_MARGIN = 0.15  # the share of an entry's range by which a list may pass it
MARGIN_FLOORS = 2  # added to that margin, so that a steady value has room for its errors
MAX_LOG_RANGE_RATIO = 0.7  # one range may be about twice the other
RANGE_FLOORS = 4  # added to both ranges, so that two steady values have a ratio near 1
MAX_CHANGE_DIFFERENCE = 0.3  # RMS, over the lags
MAX_SLOPE_DIFFERENCE = 0.5
STRAY_RELATIVE_TOLERANCE = 0.5
STRAY_ABSOLUTE_TOLERANCE = 0.01


def signatures(batch: Batch) -> np.ndarray:
    """(lists, columns): the signature of each list, without its spurious pulses."""
    lists = batch.derive(cleaned)
    is_left_out = np.isnan(batch.derive(sequences).values)
    swing = swings_of(np.where(is_left_out, np.nan, lists.grid), FLOOR_ERRORS * lists.error)
    found = batch.derive(outliers)
    # A mixture must not match the one of its emitters that is left when the other is set aside.
    is_mixture = batch.derive(causes).astype(bool)
    shares = np.column_stack([found.shares, lists.is_spurious.mean(axis=1)])
    stray_shares = np.where(is_mixture[:, None], shares, 0)
    return _columns(batch, swing, lists.pw_us, stray_shares)


def signatures_0_2(batch: Batch) -> np.ndarray:
    """As release 0.2 took them, for the libraries that it stored."""
    stray_pulses = batch.derive(strays)
    stray_shares = np.where(stray_pulses.many[:, None], stray_pulses.shares, 0)
    return _columns(batch, batch.derive(swings), batch.derive(restored).pw_us, stray_shares)


def _columns(
    batch: Batch, swing: Swings, pw_us: np.ndarray, stray_shares: np.ndarray
) -> np.ndarray:
    pulses = np.full(len(pw_us), len(batch.examples[0]))
    change = swing.change.reshape(len(pw_us), -1)
    ranges = [swing.low, swing.high, swing.floor]
    return np.column_stack([*ranges, np.log(pw_us), pulses, stray_shares, swing.slope, change])


def merge(lists: np.ndarray) -> np.ndarray:
    """One entry for signatures (lists, columns): their whole range, and their mean by pulse."""
    entry = np.average(lists, axis=0, weights=lists[:, PULSES])
    entry[LOW] = lists[:, LOW].min(axis=0)
    entry[HIGH] = lists[:, HIGH].max(axis=0)
    entry[PULSES] = lists[:, PULSES].sum()
    return entry


def differences(lists: np.ndarray, entries: np.ndarray, pw_tolerance: float) -> np.ndarray:
    """(..., criteria): how signatures (..., columns) differ, with each criterion's limit as 1.

    The two arrays broadcast against each other.
    """
    list_range = lists[..., HIGH] - lists[..., LOW]
    entry_range = entries[..., HIGH] - entries[..., LOW]
    floor = np.maximum(lists[..., FLOOR], entries[..., FLOOR])
    slack = _slack(lists, entries)

    below = entries[..., LOW] - lists[..., LOW]
    above = lists[..., HIGH] - entries[..., HIGH]
    overshoot = np.maximum(np.maximum(below, above), 0)
    overshoot_limit = RANGE_MARGIN * entry_range + MARGIN_FLOORS * floor

    padding = RANGE_FLOORS * floor
    log_range_ratio = np.abs(np.log((list_range + padding) / (entry_range + padding)))

    squared_changes = (lists[..., CHANGE] - entries[..., CHANGE]) ** 2
    for_rf_and_pri = squared_changes.reshape(*squared_changes.shape[:-1], 2, -1)
    change_difference = np.sqrt(for_rf_and_pri.mean(axis=-1))

    slope_difference = np.abs(lists[..., SLOPE] - entries[..., SLOPE])
    pw_difference = np.abs(lists[..., LOG_PW] - entries[..., LOG_PW])

    entry_strays = entries[..., STRAY_SHARES]
    stray_difference = np.abs(lists[..., STRAY_SHARES] - entry_strays)
    stray_limit = STRAY_RELATIVE_TOLERANCE * entry_strays + STRAY_ABSOLUTE_TOLERANCE

    criteria = [
        overshoot / overshoot_limit,
        log_range_ratio / (MAX_LOG_RANGE_RATIO * slack**2),
        change_difference / (MAX_CHANGE_DIFFERENCE * slack),
        slope_difference / (MAX_SLOPE_DIFFERENCE * slack),
        pw_difference[..., None] / pw_tolerance,
        stray_difference / stray_limit,
    ]
    return np.concatenate(criteria, axis=-1)


def is_match(differences: np.ndarray) -> np.ndarray:
    """(...): whether every one of the differences (..., criteria) is within its limit."""
    return differences.max(axis=-1) <= 1


def _slack(lists: np.ndarray, entries: np.ndarray) -> np.ndarray:
    """(..., 1): what widens the limits for a short list, as a mean's error goes with 1 / √n."""
    pulses = np.minimum(lists[..., PULSES], entries[..., PULSES])
    pulses = np.minimum(pulses, REFERENCE_PULSES)
    return np.sqrt(REFERENCE_PULSES / pulses)[..., None]

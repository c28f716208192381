"""One value from many measurements, or None where they disagree."""

import numpy as np

MAJORITY = 0.6  # the share of the values that must agree
# The share of the intervals that must be multiples of the period. Pairs of pulses at random times
# have one fixed interval in two, and stay well under it.
REGULAR_SHARE = 0.7
FEWEST_INTERVALS = 3
SHORT_QUANTILE = 0.15  # an interval this short has no missed time in it, and is no stray either
# Longer intervals count as irregular. Any is near some multiple of a period that is short enough.
MOST_PERIODS_IN_INTERVAL = 16
# Half or more of the multiples are odd, whatever is missed. With few, strays gave half the period.
LEAST_ODD_SHARE = 0.3
SINGLE_RATIO = 1.5  # halfway from one period to two
REFINEMENTS = 3
MOST_IN_PERIOD = 6  # times, of a pattern that repeats
LARGEST_ERROR = 0.01  # the period's standard error, as a share of it: half of the 2% aimed at


def consensus(values: np.ndarray, spread: float) -> float | None:
    """The mean of the values within the share `spread` of their median, if most are."""
    if not len(values):
        return None
    median = np.median(values)
    agrees = np.abs(values - median) <= spread * abs(median)
    return float(values[agrees].mean()) if agrees.mean() >= MAJORITY else None


def common_interval(times: np.ndarray, tolerance: float) -> float | None:
    """The period of regular `times`, of which some were missed.

    An interval fits if it is within `tolerance` periods of a multiple of the period.
    """
    intervals = np.diff(times)
    intervals = intervals[intervals > 0]  # the last window may overlap its neighbour
    if len(intervals) < FEWEST_INTERVALS:
        return None
    short = np.quantile(intervals, SHORT_QUANTILE, method="higher")
    is_single = (intervals > short / SINGLE_RATIO) & (intervals < SINGLE_RATIO * short)
    period = intervals[is_single].mean()
    for _ in range(REFINEMENTS):
        multiples = np.rint(intervals / period)
        errors = intervals / period - multiples
        is_near = (multiples >= 1) & (multiples <= MOST_PERIODS_IN_INTERVAL)
        fits = is_near & (np.abs(errors) <= tolerance)
        if fits.sum() < FEWEST_INTERVALS:
            return None
        period = intervals[fits].sum() / multiples[fits].sum()
    standard_error = np.sqrt(np.sum(errors[fits] ** 2)) / multiples[fits].sum()
    odd_share = np.mean(multiples[fits] % 2)
    if fits.mean() < REGULAR_SHARE or odd_share < LEAST_ODD_SHARE or standard_error > LARGEST_ERROR:
        return None
    return float(period)


def repeat_interval(times: np.ndarray, tolerance: float) -> float | None:
    """The shortest time after which most of the `times` come again, within `tolerance` of them.

    Each period may hold a few times, as the echoes of several targets.
    """
    steps = range(1, min(MOST_IN_PERIOD, len(times) - 1) + 1)
    if len(steps) < 2:
        return None
    lags = np.sort(np.concatenate([times[step:] - times[:-step] for step in steps]))
    stops = np.searchsorted(lags, lags + 2 * tolerance)
    needed = max(REGULAR_SHARE * (len(times) - 1), 2)
    is_common = (stops - np.arange(len(lags)) >= needed) & (lags > 2 * tolerance)
    if not is_common.any():
        return None
    first = int(is_common.argmax())
    middle = np.median(lags[first : stops[first]])
    return float(lags[np.abs(lags - middle) <= tolerance].mean())

"""How finely a receiver measures: changes smaller than that are no modulation."""

import numpy as np

from jamscope_plugins.pulse_features.nan_stats import nan_quantile

# The least deviation that is assumed of an RF and of an interval. It is an absolute error, which
# gives way for small values, and a share of the value.
RF_ERROR_MHZ, MOST_RF_SHARE, RELATIVE_RF_ERROR = 1.0, 0.0025, 5e-5
PRI_ERROR_US, MOST_PRI_SHARE, RELATIVE_PRI_ERROR = 0.06, 0.016, 3e-4
FLOOR_ERRORS = 2  # a swing of so many errors is none

CLOCK_TICKS_US = (0.1, 0.2, 0.25, 0.5, 1.0)  # in which receivers count time, from the finest
TICK_TOLERANCE = 1e-3  # of a tick
FEWEST_TICKS = 12  # in an interval. With fewer, whole numbers are more likely the emitter's own
TICK_DEVIATION = 0.41  # of the difference of two rounded times: √(2 / 12) ticks


def rf_error(rf_mhz: np.ndarray) -> np.ndarray:
    """(lists,) in MHz, for each list's usual RF (lists,)."""
    return np.minimum(RF_ERROR_MHZ, MOST_RF_SHARE * rf_mhz) + RELATIVE_RF_ERROR * rf_mhz


def pri_error(intervals_us: np.ndarray) -> np.ndarray:
    """(lists,) in µs, for these intervals (lists, intervals)."""
    usual = nan_quantile(intervals_us, 0.5)
    error = np.minimum(PRI_ERROR_US, MOST_PRI_SHARE * usual) + RELATIVE_PRI_ERROR * usual
    tick_us = np.zeros(len(usual))
    for tick in CLOCK_TICKS_US:
        ticks = intervals_us / tick
        has_fraction = (np.abs(ticks - np.rint(ticks)) > TICK_TOLERANCE).any(axis=1)
        tick_us[~has_fraction & (usual >= FEWEST_TICKS * tick)] = tick
    return np.hypot(error, TICK_DEVIATION * tick_us)

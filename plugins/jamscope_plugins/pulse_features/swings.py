"""How RF and PRI move, in terms that depend neither on a list's length nor on its errors.

The constants are empirical. They keep errors of measurement from being taken for modulation.
"""

import attrs
import numpy as np

from jamscope.plugin import Batch
from jamscope_plugins.pulse_features.by_list import ByList
from jamscope_plugins.pulse_features.nan_stats import differences, nan_mean, nan_quantiles
from jamscope_plugins.pulse_features.restored import restored

PRI = 1  # its place on the second axis, after RF
LAGS = 8  # the longest cycle of a simulated stagger, by default
RANGE_QUANTILES = (0.01, 0.99)  # stand for the extremes, so that one odd value does not set them
SHAPE_LIMIT = 1.2  # the values beyond those are clipped a little outside ±1

# The floor is the change that is no more than an error, for RF and for PRI. It has an absolute part
# in MHz and µs, which is twice the simulated receiver's error, and a part that is a share of the
# value. The absolute part gives way for small values.
ABSOLUTE_FLOOR = np.array([2.0, 0.1])
MOST_ABSOLUTE_SHARE = 0.005
RELATIVE_FLOOR = np.array([1e-4, 1e-3])
SCALE_FLOORS = 3  # a swing of under so many floors is not magnified to ±1
SPREAD_FLOORS = 1.5  # one whose RMS is under so many counts as mostly steady
STEP_FLOORS = 2  # a step of under so many counts as mostly level

# Times in whole microseconds make a steady PRI flicker between two neighbouring values.
WHOLE_TOLERANCE_US = 1e-4
ROUNDING_US = 0.5
FLICKER_US = 1.5  # between the range of two neighbouring values and that of three


@attrs.frozen
class Swings(ByList):
    """Arrays (lists, 2, ...), for RF in MHz and for PRI in µs.

    Attributes:
        low, high: The ends of the sequence's range.
        floor: The change that is no more than an error of measurement.
        shape: (…, places) The restored sequence, scaled to ±1 unless it swings by little more than
            the floor.
        change: (…, LAGS) Its mean squared change over 1, 2, … pulses, against twice its variance.
            That is 1 − the autocorrelation where it swings, and 0 where it is steady.
        slope: From −1, where it always falls, to 1, where it always rises.
    """

    low: np.ndarray
    high: np.ndarray
    floor: np.ndarray
    shape: np.ndarray
    change: np.ndarray
    slope: np.ndarray


def swings(batch: Batch) -> Swings:
    """Of the restored lists."""
    return swings_of(batch.derive(restored).grid)


def swings_of(grid: np.ndarray, least_floor: np.ndarray | float = 0) -> Swings:
    """Of RF and PRI (lists, 2, places), with NaN where they are not known."""
    low, high = nan_quantiles(grid, *RANGE_QUANTILES)
    is_rounded = _in_whole_microseconds(grid)
    floor = np.minimum(ABSOLUTE_FLOOR, MOST_ABSOLUTE_SHARE * low) + RELATIVE_FLOOR * low
    floor[is_rounded] += ROUNDING_US
    floor = np.maximum(floor, least_floor)

    # A PRI that only flickers is replaced by its mean.
    flickers = is_rounded & (high - low < FLICKER_US)
    mean = nan_mean(grid)
    low = np.where(flickers, mean, low)
    high = np.where(flickers, mean, high)
    grid = np.where(flickers[..., None], mean[..., None], grid)

    centre = (low + high) / 2
    scale = swing_scale(low, high, floor)
    shape = (grid - centre[..., None]) / scale[..., None]
    shape = np.clip(shape, -SHAPE_LIMIT, SHAPE_LIMIT)
    change = _change(shape, least_rms=SPREAD_FLOORS * floor / scale)
    slope = _slope(shape, least_step=STEP_FLOORS * floor / scale)
    return Swings(low, high, floor, shape, change, slope)


def swing_scale(low: np.ndarray, high: np.ndarray, floor: np.ndarray) -> np.ndarray:
    """The MHz or µs that are 1 in `Swings.shape`: half the range, but never under a few floors."""
    return np.hypot((high - low) / 2, SCALE_FLOORS * floor)


def _in_whole_microseconds(grid: np.ndarray) -> np.ndarray:
    """(lists, 2): false for RF, and true for a PRI whose known values are all whole numbers."""
    pri = grid[:, PRI]
    has_fraction = np.abs(pri - np.rint(pri)) > WHOLE_TOLERANCE_US
    is_rounded = np.zeros(grid.shape[:2], bool)
    is_rounded[:, PRI] = ~has_fraction.any(axis=1)
    return is_rounded


def _change(shape: np.ndarray, least_rms: np.ndarray) -> np.ndarray:
    """E (x[i + k] − x[i])² = 2σ² (1 − r_k), where r_k is the autocorrelation at the lag k."""
    deviation = shape - nan_mean(shape)[..., None]
    variance = nan_mean(deviation**2) + least_rms**2
    changes = []
    for lag in range(1, LAGS + 1):
        mean_square = nan_mean(differences(shape, lag) ** 2)
        changes.append(mean_square / (2 * variance))
    return np.stack(changes, axis=-1)


def _slope(shape: np.ndarray, least_step: np.ndarray) -> np.ndarray:
    """The mean sign of the change over two pulses, softened so that errors count for little."""
    soft_signs = np.tanh(differences(shape, 2) / least_step[..., None])
    return nan_mean(soft_signs)

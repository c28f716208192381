"""Pulses whose RF, width or angle is not the emitter's. The limits are empirical."""

import attrs
import numpy as np

from jamscope.plugin import Batch
from jamscope_plugins.pulse_features.angles import degrees_from_mean
from jamscope_plugins.pulse_features.by_list import ByList
from jamscope_plugins.pulse_features.nan_stats import differences, nan_quantile, nan_quantiles
from jamscope_plugins.pulse_features.regularity import irregularity
from jamscope_plugins.pulse_features.stacked import AOA, PW, RF, arrival_times, as_heard

SIGNS = ("RF", "width", "angle")  # the ways in which a pulse can be far from the rest

# A pulse is far beyond these distances from the densest part of its list, and beyond so many of
# that part's deviations, so that a coarse receiver's errors are not far.
FAR_RF = 0.12  # |log(RF / the list's)|
FAR_PW = 0.2  # |log(width / the list's)|
FAR_AOA_DEG = 15
FAR_DEVIATIONS = 6
DENSE_SHARE = 0.4  # under a half, so that of two emitters it holds one
DENSE_DEVIATIONS = 1.05  # the width of a Gaussian's densest 40%
# Widths are counted in steps of up to this size, and one step is never far.
COARSEST_PW_STEP_US = 0.1

# An RF is also far beyond a fence, which lies so many times the range between two quantiles outside
# them. Those quantiles are the emitter's own even if all spurious pulses lie to one side.
FENCE_QUANTILES = (0.15, 0.85)
FENCE_RANGES = 1.7
LEAST_FENCE_MHZ = 12
# It is the emitter's own, such as a brief dwell, if a near neighbour is within so many usual steps.
NEIGHBOURS, SHARED_STEPS = 2, 4

# A list may have this share of spurious pulses, and so many deviations of their count more.
SPURIOUS_SHARE, COUNT_DEVIATIONS, LEAST_LIMIT = 0.1, 3.3, 0.16
# One emitter may range far in RF or width. Its far pulses then come and go several times, and the
# rest are less regular without them, by this margin.
FEWEST_SWITCHES, REGULARITY_MARGIN = 3, 0.02
STEADY_IRREGULARITY = 2e-4  # is that of intervals within 2%, which no two emitters keep together


@attrs.frozen
class Outliers(ByList):
    """`far` (lists, 3, pulses) flags the pulses that are far off in each of `SIGNS`."""

    far: np.ndarray

    @property
    def shares(self) -> np.ndarray:
        """The share of each list's pulses that are far off in each way (lists, 3)."""
        return self.far.mean(axis=2)

    @property
    def many(self) -> np.ndarray:
        """Whether each list (lists,) has too many of them to be spurious."""
        return self.shares.max(axis=1) > most_spurious(self.far.shape[2])


def most_spurious(pulses: int) -> float:
    """The greatest share of spurious pulses that one emitter's list of this length may have."""
    deviation = np.sqrt(SPURIOUS_SHARE * (1 - SPURIOUS_SHARE) / pulses)
    return float(max(SPURIOUS_SHARE + COUNT_DEVIATIONS * deviation, LEAST_LIMIT))


def outliers(batch: Batch) -> Outliers:
    values = batch.derive(as_heard)
    far_in_rf = _is_far(np.log(values[:, RF]), FAR_RF)
    far = np.stack([far_in_rf, _far_in_width(values[:, PW]), _far_in_angle(values[:, AOA])], axis=1)

    times = arrival_times(values)
    too_many = far.mean(axis=2) > most_spurious(times.shape[1])
    for row, sign in np.argwhere(too_many):
        is_alone = too_many[row].sum() == 1 and SIGNS[sign] != "angle"
        if is_alone and _keep_one_rhythm(times[row], far[row, sign]):
            far[row, sign] = False
    far[:, SIGNS.index("RF")] |= _beyond_the_fence(values[:, RF])
    return Outliers(far)


def _is_far(values: np.ndarray, least_distance: float | np.ndarray) -> np.ndarray:
    """Flags the values (lists, pulses) that are far from their list's densest part."""
    ordered = np.sort(values, axis=1)
    size = max(int(DENSE_SHARE * values.shape[1]), 1)
    widths = np.nan_to_num(differences(ordered, size), nan=np.inf)
    start = widths.argmin(axis=1)[:, None]
    centre = np.take_along_axis(ordered, start + size // 2, axis=1)
    deviation = np.take_along_axis(widths, start, axis=1) / DENSE_DEVIATIONS
    return np.abs(values - centre) > np.maximum(least_distance, FAR_DEVIATIONS * deviation)


def _far_in_width(pw_us: np.ndarray) -> np.ndarray:
    steps = differences(np.sort(pw_us, axis=1), 1)
    step_us = np.min(steps, axis=1, where=steps > 0, initial=COARSEST_PW_STEP_US)
    over_one_step = np.log1p(2 * step_us / nan_quantile(pw_us, 0.5))
    return _is_far(np.log(pw_us), np.maximum(FAR_PW, over_one_step)[:, None])


def _far_in_angle(aoa_deg: np.ndarray) -> np.ndarray:
    """Angles count from their circular mean, so that no cluster lies across the wrap."""
    return _is_far(degrees_from_mean(aoa_deg), FAR_AOA_DEG)


def _keep_one_rhythm(times: np.ndarray, is_far: np.ndarray) -> bool:
    """Whether the far pulses of one list fill places in the train of the others."""
    if irregularity(times) < STEADY_IRREGULARITY:
        return True
    if np.count_nonzero(np.diff(is_far)) < FEWEST_SWITCHES:
        return False
    return irregularity(times[~is_far]) > irregularity(times) + REGULARITY_MARGIN


def _beyond_the_fence(rf: np.ndarray) -> np.ndarray:
    low, high = (quantile[:, None] for quantile in nan_quantiles(rf, *FENCE_QUANTILES))
    margin = np.maximum(FENCE_RANGES * (high - low), LEAST_FENCE_MHZ)
    is_beyond = (rf < low - margin) | (rf > high + margin)

    usual_step = nan_quantile(np.abs(differences(rf, 1)), 0.5)[:, None]
    reach = np.maximum(SHARED_STEPS * usual_step, LEAST_FENCE_MHZ / SHARED_STEPS)
    is_shared = np.zeros(rf.shape, bool)
    for lag in range(1, NEIGHBOURS + 1):
        are_alike = np.abs(differences(rf, lag)) <= reach
        is_shared[:, lag:] |= are_alike
        is_shared[:, :-lag] |= are_alike
    return is_beyond & ~is_shared

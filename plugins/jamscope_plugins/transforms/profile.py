"""A description of a list that holds at any length, and with pulses missing.

The features and their quantiles are empirical: together they tell the simulated modulations apart.
"""

import attrs
import numpy as np

from jamscope.plugin import Array, Batch
from jamscope_plugins.pulse_features.nan_stats import (
    differences,
    nan_mean,
    nan_quantile,
    nan_quantiles,
)
from jamscope_plugins.pulse_features.restored import restored
from jamscope_plugins.pulse_features.swings import LAGS, STEP_FLOORS, Swings, swing_scale, swings

STEP_QUANTILES = (0.02, 0.25, 0.5, 0.75, 0.98)  # the outer two catch a saw's rare flyback
BEND_QUANTILES = (0.3, 0.7)  # a saw is straight, and a sine bends gently
REPEAT_QUANTILE = 0.6  # most pulses must repeat, but a few may be out of place
STRIDE = 3  # a gentle slope stands out from the errors better over several pulses than over one


@attrs.frozen
class Profile:
    """47 values: the logs of RF, PRI and width, and 22 each for how RF and PRI move.

    Missed pulses are restored first. `patterns` also withstands spurious ones.
    """

    name = "profile"
    backends = ()

    def apply(self, batch: Batch) -> Array:
        """float32 (lists, 47)."""
        swing = batch.derive(swings)
        pw_us = batch.derive(restored).pw_us
        centre = (swing.high + swing.low) / 2
        movement = _movement(swing, centre).reshape(len(centre), -1)
        features = np.column_stack([np.log(centre), np.log(pw_us), movement])
        return batch.backend.asarray(np.nan_to_num(features).astype(np.float32))


def _movement(swing: Swings, centre: np.ndarray) -> np.ndarray:
    """(lists, 2, 22): how RF and PRI move around their `centre` (lists, 2)."""
    shape = swing.shape
    half_range = (swing.high - swing.low) / 2
    scale = swing_scale(swing.low, swing.high, swing.floor)
    log_relative_swing = np.log(scale / centre)
    swings_at_all = np.hypot(half_range, swing.floor) / scale  # from 1/3 if steady, up to 1
    rms = np.sqrt(nan_mean(shape**2))

    steps = differences(shape, 1)
    step_quantiles = nan_quantiles(steps, *STEP_QUANTILES)
    median_stride = nan_quantile(differences(shape, STRIDE), 0.5)
    bends = np.abs(differences(steps, 1))
    bend_quantiles = nan_quantiles(bends, *BEND_QUANTILES)

    # A step within the errors counts as 1, and a larger one soon as 0.
    scaled_floor = swing.floor / scale
    steps_in_errors = steps / (STEP_FLOORS * scaled_floor[..., None])
    dwell_share = nan_mean(np.exp(-(steps_in_errors**2)))

    features = [
        log_relative_swing,
        swings_at_all,
        rms,
        *step_quantiles,
        median_stride,
        *bend_quantiles,
        swing.slope,
        dwell_share,
        np.sqrt(_repeat_error(shape)),
    ]
    return np.concatenate([np.stack(features, axis=-1), np.sqrt(swing.change)], axis=-1)


def _repeat_error(shape: np.ndarray) -> np.ndarray:
    """(lists, 2): how far it is from repeating, at its best lag. A stagger repeats exactly."""
    errors = []
    for lag in range(2, LAGS + 1):
        distances = np.abs(differences(shape, lag))
        errors.append(nan_quantile(distances, REPEAT_QUANTILE))
    return np.fmin.reduce(errors)

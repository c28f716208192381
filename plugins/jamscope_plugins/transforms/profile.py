"""A description of a list that holds at any length, and with pulses missing."""

import attrs
import numpy as np

from jamscope.plugin import Array, Batch
from jamscope_plugins.pulse_features.gaps import mean, quantiles, steps
from jamscope_plugins.pulse_features.restored import restored
from jamscope_plugins.pulse_features.swings import LAGS, swings


@attrs.frozen
class Profile:
    """47 values: the logs of RF, PRI and width, and 22 each for how RF and PRI move. Missed pulses are restored."""

    name = "profile"

    def apply(self, batch: Batch) -> Array:
        swing, pw_us = batch.derive(swings), batch.derive(restored).pw_us
        centre, half = (swing.high + swing.low) / 2, (swing.high - swing.low) / 2
        shape, unit = swing.shape, swing.floor / np.hypot(half, 3 * swing.floor)
        step, stride = steps(shape, 1), steps(shape, 3)
        repeats = [quantiles(np.abs(steps(shape, lag)), 0.6)[0] for lag in range(2, LAGS + 1)]
        described = [
            np.log(np.hypot(half, 3 * swing.floor) / centre),
            np.hypot(half, swing.floor) / np.hypot(half, 3 * swing.floor),  # whether it swings at all
            np.sqrt(mean(shape**2)),
            *quantiles(step, 0.02, 0.25, 0.5, 0.75, 0.98),
            quantiles(stride, 0.5)[0],
            *quantiles(np.abs(steps(step, 1)), 0.3, 0.7),  # a saw is straight, and a sine bends gently
            swing.slope,
            mean(np.exp(-((step / (2 * unit[..., None])) ** 2))),  # how often it dwells
            np.sqrt(np.fmin.reduce(repeats)),  # a stagger repeats exactly
        ]
        moves = np.concatenate([np.stack(described, axis=-1), np.sqrt(swing.change)], axis=-1)
        features = np.column_stack([np.log(centre), np.log(pw_us), moves.reshape(len(moves), -1)])
        return batch.backend.asarray(np.nan_to_num(features).astype(np.float32))

"""How RF and PRI move, in terms that depend neither on a list's length nor on its errors of measurement."""

from typing import Any

import attrs
import numpy as np

from jamscope.plugin import Batch
from jamscope_plugins.pulse_features.gaps import mean, quantiles, steps
from jamscope_plugins.pulse_features.restored import restored

# What is no more than an error: so many MHz or µs, and this share of the value.
FLOOR, RELATIVE_FLOOR = np.array([2.0, 0.1]), np.array([1e-4, 1e-3])
LAGS = 8


@attrs.frozen
class Swings:
    """Arrays (lists, 2, ...), for RF and for PRI.

    `shape` (…, places) is the restored sequence, scaled to ±1 unless it swings by little more than the `floor`.
    `change` (…, LAGS) is its mean squared change over 1, 2, … pulses against twice its variance: 1 − the
    autocorrelation where it swings, and 0 where it is steady. `slope` runs from −1, where it always falls, to 1.
    """

    low: np.ndarray
    high: np.ndarray
    floor: np.ndarray
    shape: np.ndarray
    change: np.ndarray
    slope: np.ndarray

    def __getitem__(self, rows: Any) -> "Swings":
        return Swings(*(each[rows] for each in attrs.astuple(self, recurse=False)))


def swings(batch: Batch) -> Swings:
    grid = batch.derive(restored).grid
    low, high = quantiles(grid, 0.01, 0.99)
    floor = np.minimum(FLOOR, 0.005 * low) + RELATIVE_FLOOR * low
    # Times in whole microseconds make a steady PRI flicker between two neighbouring values.
    whole = ~(np.abs(grid[:, 1] - np.rint(grid[:, 1])) > 1e-4).any(axis=1)
    floor[:, 1] += 0.5 * whole
    flickers = np.column_stack([np.zeros_like(whole), whole]) & (high - low < 1.5)
    low, high = (np.where(flickers, mean(grid), each) for each in (low, high))
    grid = np.where(flickers[..., None], low[..., None], grid)
    scale = np.hypot((high - low) / 2, 3 * floor)
    shape = np.clip((grid - (low + high)[..., None] / 2) / scale[..., None], -1.2, 1.2)
    spread = 2 * (mean((shape - mean(shape)[..., None]) ** 2) + (1.5 * floor / scale) ** 2)
    change = np.stack([mean(steps(shape, lag) ** 2) / spread for lag in range(1, LAGS + 1)], axis=-1)
    slope = mean(np.tanh(steps(shape, 2) / (2 * floor / scale)[..., None]))
    return Swings(low, high, floor, shape, change, slope)

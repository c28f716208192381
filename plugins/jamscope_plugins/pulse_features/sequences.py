"""A cleaned list's RF and PRI, each with a mean of 0 and a deviation of 1."""

from functools import cache

import attrs
import numpy as np

from jamscope.plugin import Batch
from jamscope_plugins.pulse_features.by_list import ByList
from jamscope_plugins.pulse_features.cleaned import cleaned
from jamscope_plugins.pulse_features.nan_stats import nan_mean, nan_quantiles

# Errors of this share of the least that is assumed are added to every value. Exact and rounded
# values then look like measured ones, and their steps and flicker like no modulation.
DITHER = 0.7
DITHER_PLACES = 1 << 12  # after which it repeats
# A value is left out if it lies outside these quantiles by so many times the range between them.
# It is most likely a pulse or an interval that was traced wrongly.
BULK_QUANTILES, BULK_RANGES = (0.025, 0.975), 0.6
# A table without RF is described as if it had a steady one, of this value and error.
STAND_IN_RF_MHZ, STAND_IN_ERROR_MHZ = 6000.0, 1.3


@attrs.frozen
class Sequences(ByList):
    """`values` are (lists, 2, places), with NaN where unknown.

    The `centre` that was removed, the `deviation` that they were divided by and the least `error`
    of measurement are (lists, 2), in MHz and µs.
    """

    values: np.ndarray
    centre: np.ndarray
    deviation: np.ndarray
    error: np.ndarray


def sequences(batch: Batch) -> Sequences:
    lists = batch.derive(cleaned)
    grid = lists.grid.copy()
    error = lists.error.copy()
    lacks_rf = np.isnan(error[:, 0])
    grid[lacks_rf, 0] = np.where(np.isnan(grid[lacks_rf, 1]), np.nan, STAND_IN_RF_MHZ)
    error[lacks_rf, 0] = STAND_IN_ERROR_MHZ

    places = np.arange(grid.shape[2]) % DITHER_PLACES
    grid += DITHER * error[..., None] * _dither()[:, places]
    low, high = (quantile[..., None] for quantile in nan_quantiles(grid, *BULK_QUANTILES))
    margin = BULK_RANGES * (high - low)
    grid[(grid < low - margin) | (grid > high + margin)] = np.nan

    centre = nan_mean(grid)
    centred = grid - centre[..., None]
    deviation = np.maximum(np.sqrt(nan_mean(centred**2)), DITHER * error)
    return Sequences(centred / deviation[..., None], np.maximum(centre, error), deviation, error)


@cache
def _dither() -> np.ndarray:
    """(2, places), the same for every list. RandomState's numbers never change with NumPy."""
    return np.random.RandomState(0).standard_normal((2, DITHER_PLACES))

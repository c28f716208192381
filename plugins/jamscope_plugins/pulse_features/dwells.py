"""A sequence as a few levels, each held for a while, by optimal partitioning (Jackson, 2005).

The fit minimises Σ (value − its level)² + penalty × noise² × levels.
"""

import attrs
import numpy as np

from jamscope.plugin import Batch
from jamscope_plugins.kernels.compiled import compiled
from jamscope_plugins.pulse_features.by_list import ByList
from jamscope_plugins.pulse_features.nan_stats import differences, nan_quantile
from jamscope_plugins.pulse_features.sequences import sequences

PENALTY = 11.0  # about 2 log(pulses), at which noise alone seldom gets a second level
LONGEST_FITTED = 160  # values; a longer dwell is fitted as several, which bounds the time
MEDIAN_STEP_DEVIATIONS = 0.954  # the median of |a − b|, for two draws of one Gaussian
LEAST_NOISE = 1e-4  # of the sequence's deviation
BRIEF = 2  # a level that is held for no more values than this is no dwell


@attrs.frozen
class Dwells(ByList):
    """Each is (lists, 2), for RF and PRI. Deviations are in units of the sequence's own.

    Attributes:
        noise: The deviation that the steps from one value to the next imply.
        residual: The deviation around the levels.
        switch_rate: The changes of level for each value.
        brief_share: The share of the values on levels that are too brief for a dwell.
        rising_share: The share of the changes that go up, or a half without any.
        longest: The places that the longest dwell covers.
    """

    noise: np.ndarray
    residual: np.ndarray
    switch_rate: np.ndarray
    brief_share: np.ndarray
    rising_share: np.ndarray
    longest: np.ndarray


def dwells(batch: Batch) -> Dwells:
    grid = batch.derive(sequences).values
    rows = grid.reshape(-1, grid.shape[2])
    places = np.argsort(np.isnan(rows), axis=1, kind="stable")  # those of the known values first
    values = np.take_along_axis(rows, places, axis=1)
    counts = np.sum(~np.isnan(rows), axis=1)
    median_step = nan_quantile(np.abs(differences(values, 1)), 0.5)
    noise = np.fmax(median_step / MEDIAN_STEP_DEVIATIONS, LEAST_NOISE)

    totals = np.zeros((5, len(rows)))
    _fill_totals(values, places, counts, PENALTY * noise**2, totals)
    squares, switches, brief, rises, longest = totals
    counts = np.maximum(counts, 1)
    residual = np.sqrt(np.maximum(squares / counts, LEAST_NOISE**2))
    rising_share = (rises + 0.5) / (switches + 1)
    fields = (noise, residual, switches / counts, brief / counts, rising_share, longest)
    return Dwells(*(field.reshape(-1, 2) for field in fields))


@compiled
def _fill_totals(
    values: np.ndarray,
    places: np.ndarray,
    counts: np.ndarray,
    penalties: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Σ (x − mean)² = Σ x² − (Σ x)² / n, whose first term is the same for every partition."""
    sums = np.zeros(values.shape[1] + 1)
    costs = np.zeros(values.shape[1] + 1)
    starts = np.zeros(values.shape[1] + 1, np.int64)
    inverses = np.ones(LONGEST_FITTED + 1)
    for length in range(1, LONGEST_FITTED + 1):
        inverses[length] = 1 / length
    squares, switches, brief, rises, longest = totals[0], totals[1], totals[2], totals[3], totals[4]

    for row in range(len(values)):
        for end in range(1, counts[row] + 1):
            sums[end] = sums[end - 1] + values[row, end - 1]
            squares[row] += values[row, end - 1] ** 2
            least = costs[end - 1] - values[row, end - 1] ** 2
            least_start = end - 1
            for start in range(max(end - LONGEST_FITTED, 0), end - 1):
                cost = costs[start] - (sums[end] - sums[start]) ** 2 * inverses[end - start]
                if cost < least:
                    least = cost
                    least_start = start
            costs[end] = least + penalties[row]
            starts[end] = least_start

        end = counts[row]
        next_level = 0.0
        while end:
            start = starts[end]
            level = (sums[end] - sums[start]) / (end - start)
            squares[row] -= (end - start) * level**2
            brief[row] += end - start if end - start <= BRIEF else 0
            longest[row] = max(longest[row], places[row, end - 1] - places[row, start] + 1)
            if end < counts[row]:
                switches[row] += 1
                rises[row] += next_level > level
            next_level = level
            end = start

"""Rectangles in a spectrogram that hold more power than noise does.

The mean of n independent cells of unit noise has a gamma distribution, which gives each threshold.
"""

from functools import lru_cache

import numpy as np
import scipy.special

from jamscope_plugins.spectra.compiled import compiled, uint

LOG_RARITY = 14  # beyond the log of the number of cells, for any one window
SIDES = (2, 6, 18, 54, 162)  # of the rectangles, in frames and in bins
AREAS = (12, 36, 108, 324, 972)  # the largest of each group but the last
# Under a Hann taper, neighbouring cells are alike: a large rectangle is worth half of its cells.
INDEPENDENT_SHARE = 0.5
LEAST_RISE = 1.5  # a receiver's gain may wander by less, however surely that is measured


def find_patches(cells: np.ndarray) -> np.ndarray:
    """Flags for the `cells` (frames, bins), in which noise has a mean of 1, that lie in any.

    Small rectangles come first. What they hold counts as noise in the larger ones, which would
    otherwise pass wherever they touch a strong signal.
    """
    frames, bins = cells.shape
    is_patch = np.zeros(cells.shape, bool)
    sums = np.zeros((frames + 1, bins + 1))
    corners = np.zeros((frames + 1, bins + 1), np.int32)
    _integrate(cells, is_patch, sums)
    for shapes, limits in _rectangles(frames, bins):
        hits = np.zeros(1, np.int64)
        _mark(sums, shapes, limits, corners, hits)
        if hits[0]:
            _fill(corners, is_patch)
            _integrate(cells, is_patch, sums)
    return is_patch


@lru_cache(32)
def _rectangles(frames: int, bins: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """In groups by area: their lengths and heights (shapes, 2), and the sums to pass."""
    lengths = [side for side in SIDES if side < frames] + [frames]
    shapes = np.array([(length, side) for length in lengths for side in SIDES if side < bins])
    areas = shapes.prod(axis=1)
    independent = areas * INDEPENDENT_SHARE
    probability = np.exp(-LOG_RARITY) / (frames * bins)
    means = scipy.special.gammainccinv(independent, probability) / independent
    limits = areas * np.maximum(means, LEAST_RISE)
    groups = np.searchsorted(AREAS, areas)
    return [(shapes[groups == group], limits[groups == group]) for group in np.unique(groups)]


@compiled
def _integrate(cells: np.ndarray, is_patch: np.ndarray, sums: np.ndarray) -> None:
    """sums[i, j] becomes the sum of cells[:i, :j], with 1 for each that is in a patch."""
    for frame in range(cells.shape[0]):
        along = 0.0
        for index in range(cells.shape[1]):
            along += 1.0 if is_patch[frame, index] else cells[frame, index]
            sums[frame + 1, index + 1] = sums[frame, index + 1] + along


@compiled
def _fill(corners: np.ndarray, is_patch: np.ndarray) -> None:
    """The integral of the `corners` counts the rectangles that a cell lies in."""
    counts = np.zeros(is_patch.shape[1], np.int32)
    for frame in range(is_patch.shape[0]):
        along = 0
        for index in range(is_patch.shape[1]):
            along += corners[frame, index]
            counts[index] += along
            is_patch[frame, index] = counts[index] > 0


@compiled
def _mark(
    sums: np.ndarray, shapes: np.ndarray, limits: np.ndarray, corners: np.ndarray, hits: np.ndarray
) -> None:
    """Tries each shape at steps of half its size, and marks the corners of those that pass."""
    frames, bins = sums.shape[0] - 1, sums.shape[1] - 1
    for shape in range(len(shapes)):
        length, height = shapes[shape]
        limit = limits[shape]
        for step in range(0, frames - length // 2, length // 2):
            first = min(step, frames - length)
            stop = first + length
            before, after = sums[first], sums[stop]
            for rung in range(0, bins - height // 2, height // 2):
                low = uint(min(rung, bins - height))
                high = low + uint(height)
                if after[high] - after[low] - before[high] + before[low] > limit:
                    hits[0] += 1
                    corners[first, low] += 1
                    corners[first, high] -= 1
                    corners[stop, low] -= 1
                    corners[stop, high] += 1

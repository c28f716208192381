"""Rectangles in a spectrogram that hold more power than noise does.

The mean of n independent cells of unit noise has a gamma distribution, which gives each threshold.
A rectangle is two by two blocks of cells. From one size to the next, a block is three times as long
or as high. Small rectangles come first. What they hold counts as noise in the larger ones, which
would otherwise pass wherever they touch a strong signal.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from jamscope_plugins.detectors.footprint.gamma import rare_sum
from jamscope_plugins.kernels.compiled import compiled, inlined, uint
from jamscope_plugins.kernels.vectors import (
    LANES,
    filled,
    is_over,
    load,
    load_triples,
    maximum,
    store,
    summed,
)

LOG_RARITY = 14  # beyond the log of the number of cells, for any one window
GROWTH, HEIGHTS = 3, 5  # so that a rectangle has 2, 6, 18, 54 or 162 bins
# Under a Hann taper, neighbouring cells are alike: a large rectangle is worth half of its cells.
INDEPENDENT_SHARE = 0.5
LEAST_RISE = 1.5  # a receiver's gain may wander by less, however surely that is measured


class Patches(NamedTuple):
    """The power that they hold over the noise, summed `by_bin` (bins,) and `by_frame` (frames,)."""

    by_bin: np.ndarray
    by_frame: np.ndarray


def find_patches(
    cells: np.ndarray, noise: np.ndarray, left_out: np.ndarray | None = None
) -> Patches:
    """In `cells` (frames, bins), whose `noise` (bins,) has this mean. Both are float32.

    The bins whose numbers are `left_out` count as noise.
    """
    frames, bins = cells.shape
    gains = 1 / noise
    if left_out is not None:
        gains[left_out] = 0
    by_bin, by_frame = np.zeros(bins, np.float32), np.zeros(frames, np.float32)
    _gather(cells, noise, gains, _limits(frames, bins), by_bin, by_frame)
    return Patches(by_bin, by_frame)


@lru_cache(32)
def _limits(frames: int, bins: int) -> np.ndarray:
    """(lengths, heights): the sum that a rectangle must pass, beyond that of its noise."""
    lengths = [2]
    while lengths[-1] < frames:
        lengths.append(min(GROWTH * lengths[-1], frames))
    heights = [2 * GROWTH**size for size in range(HEIGHTS) if 2 * GROWTH**size < bins]
    areas = np.outer(lengths, heights)
    independent = (areas * INDEPENDENT_SHARE).astype(int)
    log_rarity = LOG_RARITY + np.log(frames * bins)
    means = np.vectorize(rare_sum, [float])(independent, log_rarity) / independent
    return np.asarray(areas * (np.maximum(means, LEAST_RISE) - 1), np.float32)


@compiled
def _gather(
    cells: np.ndarray,
    noise: np.ndarray,
    gains: np.ndarray,
    limits: np.ndarray,
    by_bin: np.ndarray,
    by_frame: np.ndarray,
) -> None:
    rows, bins = cells.shape
    excess = np.empty((rows + GROWTH, bins), np.float32)  # a row for each block of frames
    for row in range(rows):
        for at in range(0, bins, LANES):
            over_noise = load(cells, row * bins + at) - load(noise, at)
            store(excess, row * bins + at, over_noise * load(gains, at))
    # For each height: the sums of a strip's blocks, between zeros; and 1 for those in a patch.
    blocks, marks = np.zeros((2, HEIGHTS + 1, bins + (GROWTH + 1) * LANES), np.float32)
    length = 1
    for size in range(len(limits)):
        for row in range(rows - 1):
            for at in range(row * bins, (row + 1) * bins, LANES):
                store(blocks, LANES + at - row * bins, load(excess, at) + load(excess, at + bins))
            if _mark_strip(blocks, bins, limits, size, marks):
                for member in range(row, row + 2):
                    moved = _move(excess, member, marks, noise, by_bin)
                    first, stop = member * length, min((member + 1) * length, len(by_frame))
                    for frame in range(first, stop):
                        by_frame[frame] += moved / (stop - first)
        rows = _merge_rows(excess, rows)
        length *= GROWTH


@inlined
def _mark_strip(
    blocks: np.ndarray, bins: int, limits: np.ndarray, size: int, marks: np.ndarray
) -> bool:
    """Tries every height, and marks the bins of what passes. Returns whether anything does."""
    width = blocks.shape[1]
    count, height = bins, 1
    has_any = False
    for level in range(limits.shape[1]):
        first = level * width + LANES
        hits = filled(0)
        for at in range(0, count, LANES):
            neighbour = maximum(load(blocks, first + at - 1), load(blocks, first + at + 1))
            passes = is_over(load(blocks, first + at) + neighbour, limits[size, level])
            store(marks, level * width + at, passes)
            hits = hits + passes
        if summed(hits):
            has_any = True
            for at in range(0, count, LANES):
                sums = load(blocks, first + at)
                store(blocks, first + at, sums - sums * load(marks, level * width + at))
            if level:
                for block in range(count):
                    if marks[level, block]:
                        for index in range(block * height, min((block + 1) * height, bins)):
                            marks[0, uint(index)] = 1
        count = (count + GROWTH - 1) // GROWTH
        height *= GROWTH
        for at in range(0, count, LANES):
            store(blocks, first + width + at, load_triples(blocks, first + GROWTH * at))
    return has_any


@inlined
def _move(
    excess: np.ndarray, row: int, marks: np.ndarray, noise: np.ndarray, by_bin: np.ndarray
) -> float:
    """The marked part of one row, in the cells' units. Returns its sum."""
    bins = len(by_bin)
    moved = filled(0)
    for at in range(0, bins, LANES):
        whole = load(excess, row * bins + at)
        part = whole * load(marks, at)
        store(excess, row * bins + at, whole - part)
        store(by_bin, at, load(by_bin, at) + part * load(noise, at))
        moved = moved + part * load(noise, at)
    return summed(moved)


@inlined
def _merge_rows(excess: np.ndarray, rows: int) -> int:
    """Three into one, in place. Returns how many there are: two at least, if with one of zeros."""
    bins = excess.shape[1]
    excess[rows : rows + GROWTH] = 0
    merged = (rows + GROWTH - 1) // GROWTH
    for row in range(merged):
        for at in range(0, bins, LANES):
            first = GROWTH * row * bins + at
            total = load(excess, first) + load(excess, first + bins)
            store(excess, row * bins + at, total + load(excess, first + 2 * bins))
    excess[merged] = 0
    return max(merged, 2)

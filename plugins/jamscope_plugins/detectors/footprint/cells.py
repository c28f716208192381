"""A spectrogram that suits a window of any length."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from jamscope_plugins.kernels.compiled import compiled
from jamscope_plugins.kernels.fourier import frame_powers

FEWEST_BINS = 32
# There are about this many times √n bins. Then the narrowest chirp fills a few of them, and the
# shortest pulse about a frame.
BINS_PER_ROOT = 1.75
OVERLAPPED = 100_000  # with fewer samples a pulse could hide between two frames, so those overlap


class Cells(NamedTuple):
    """A spectrogram's `powers` (frames, bins), in the FFT's order, and two spectra (bins,).

    One is the `mean` of all frames. The `steady` one is that of their quieter half, without pulses.
    """

    powers: np.ndarray
    mean: np.ndarray
    steady: np.ndarray


def spectrogram(samples: np.ndarray) -> Cells:
    """White noise has its own power in every cell."""
    bins = max(2 ** round(math.log2(BINS_PER_ROOT * math.sqrt(len(samples)))), FEWEST_BINS)
    hop = bins // 2 if len(samples) < OVERLAPPED else bins
    starts = np.arange(0, len(samples) - bins + 1, hop)
    powers = frame_powers(samples, starts, _unit_hann(bins), bins)
    frame_sums = np.empty(len(starts), np.float32)
    _sum_frames(powers, frame_sums)
    mean, steady = np.zeros((2, bins), np.float32)
    _average(powers, frame_sums.argsort(), mean, steady)
    return Cells(powers, mean, steady)


@lru_cache(16)
def _unit_hann(length: int) -> np.ndarray:
    taper = np.hanning(length + 2)[1:-1]
    return (taper / np.sqrt(np.sum(taper**2))).astype(np.float32)


@compiled
def _sum_frames(powers: np.ndarray, sums: np.ndarray) -> None:
    for frame in range(len(powers)):
        total = np.float32(0)
        for index in range(powers.shape[1]):
            total += powers[frame, index]
        sums[frame] = total


@compiled
def _average(powers: np.ndarray, order: np.ndarray, mean: np.ndarray, steady: np.ndarray) -> None:
    """Over all frames, and over the first half in this `order`. Both start as zeros."""
    half = (len(order) + 1) // 2
    for rank, frame in enumerate(order):
        for index in range(len(mean)):
            mean[index] += powers[frame, index]
        if rank + 1 == half:
            for index in range(len(mean)):
                steady[index] = mean[index] / half
    for index in range(len(mean)):
        mean[index] /= len(order)

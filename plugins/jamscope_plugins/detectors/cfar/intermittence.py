"""The test for power that comes and goes in any bin of a short frame."""

from math import log, sqrt

import numpy as np

from jamscope_plugins.detectors.cfar.circular import running_mean
from jamscope_plugins.detectors.cfar.frames import TINY, stft
from jamscope_plugins.detectors.cfar.rarity import rare_level
from jamscope_plugins.spectra.compiled import compiled
from jamscope_plugins.spectra.framing import power

EMPTIED = 0.5  # of the mean power; a bin with less is in the stopband, or has been left out
LOG_FLOOR = 0.1  # is added to each cell of mean 1, so that no single dip counts for much
FACTORS = 16  # cells are multiplied for each log that is taken; float64 holds their product

# A bin's unevenness is the log of its arithmetic mean over time, over its geometric mean.
_NOISE_CELLS = LOG_FLOOR - np.log((np.arange(10_000) + 0.5) / 10_000)  # exponential quantiles
NOISE_UNEVENNESS = float(np.log(_NOISE_CELLS.mean()) - np.log(_NOISE_CELLS).mean())
UNEVENNESS_DEVIATION = float(np.std(_NOISE_CELLS / _NOISE_CELLS.mean() - np.log(_NOISE_CELLS)))
SIGMAS = 6  # of those deviations, which noise passes once in a billion
WANDER_UNEVENNESS = 0.06  # noise whose level wanders by 1 dB RMS adds less
BAND_SHARES = (0, 1 / 8, 1 / 2)  # over which it is averaged; the narrowest has one bin
HANN_BANDWIDTH = 1.5  # so many neighbouring bins are worth one independent bin

# The mean of four frames of noise passes 8 times the usual power in one window of a million. This
# leaves room for a level that wanders, and for the error of that usual power.
RUN_FRAMES, RUN_THRESHOLD = 4, 12
LEAST_USUAL = 0.4  # of the mean power, so that an emptied bin is not judged by its own level


def intermittence(white: np.ndarray, bins: int) -> np.ndarray:
    """(windows,), from whitened samples (windows, samples), in frames of so many bins.

    One cell may stand out, or a run of them, or the power may be more uneven than that of noise.
    """
    cells = power(stft(white, bins))
    frames = cells.shape[1]
    means = np.einsum("wfb->wb", cells) / frames
    scales = 1 / (np.maximum(means, EMPTIED * means.mean(axis=1, keepdims=True)) + TINY)
    highest = _highest(cells)
    pairs = cells[:, 1:] + cells[:, :-1]
    highest_runs = _highest(pairs[:, 2:] + pairs[:, :-2])
    log_sums = np.zeros(means.shape, np.float32)
    _fill_log_sums(cells, scales, np.ones(bins), log_sums)
    mean_logs = log_sums / frames

    of_cells = (highest * scales).max(axis=1) / rare_level(frames * bins)
    # A long pulse raises the mean by which its cells are judged, but hardly the geometric mean.
    usual = np.maximum(np.exp(mean_logs + NOISE_UNEVENNESS) - LOG_FLOOR, LEAST_USUAL)
    of_runs = (highest_runs * scales / usual).max(axis=1) / (RUN_FRAMES * RUN_THRESHOLD)
    unevenness = np.log(means * scales + LOG_FLOOR) - mean_logs - NOISE_UNEVENNESS
    of_bands = [_of_bands(unevenness, share, frames) for share in BAND_SHARES]
    return np.max([of_cells, of_runs, *of_bands], axis=0)


def _of_bands(unevenness: np.ndarray, share: float, frames: int) -> np.ndarray:
    width = max(int(share * unevenness.shape[1]), 1)
    independent = frames * max(width / HANN_BANDWIDTH, 1)
    threshold = SIGMAS * UNEVENNESS_DEVIATION / sqrt(independent) + WANDER_UNEVENNESS
    return np.asarray(running_mean(unevenness, width).max(axis=1) / threshold)


def _highest(cells: np.ndarray) -> np.ndarray:
    """Over the frames. Folding them in half is several times faster than max(axis=1)."""
    while cells.shape[1] > 1:
        half = (cells.shape[1] + 1) // 2
        cells = np.maximum(cells[:, :half], cells[:, -half:])
    return cells[:, 0]


@compiled
def _fill_log_sums(
    cells: np.ndarray, scales: np.ndarray, products: np.ndarray, log_sums: np.ndarray
) -> None:
    """Adds the log of each scaled, floored cell to its bin. `products` (bins,) starts as ones."""
    windows, frames, bins = cells.shape
    for row in range(windows):
        for frame in range(frames):
            for column in range(bins):
                products[column] *= cells[row, frame, column] * scales[row, column] + LOG_FLOOR
            if (frame + 1) % FACTORS == 0 or frame + 1 == frames:
                for column in range(bins):
                    log_sums[row, column] += log(products[column])
                    products[column] = 1

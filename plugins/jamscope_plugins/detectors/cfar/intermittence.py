"""The test for power that comes and goes in any bin of a short frame."""

from math import sqrt

import numpy as np

from jamscope_plugins.detectors.cfar.bins import TINY
from jamscope_plugins.detectors.cfar.frames import stft_power
from jamscope_plugins.detectors.cfar.rarity import rare_level
from jamscope_plugins.kernels.compiled import compiled
from jamscope_plugins.kernels.vectors import LANES, filled, load, maximum, store
from jamscope_plugins.spectra.circular import running_mean

EMPTIED = 0.5  # of the mean power; a bin with less is in the stopband, or has been left out
LOG_FLOOR = 0.1  # is added to each cell of mean 1, so that no single dip counts for much
FACTORS = 6  # cells are multiplied for each log; float32 holds that for up to 10⁷ frames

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
    cells = stft_power(white, bins)
    frames = cells.shape[1]
    means, highest, highest_runs = np.empty((3, len(white), bins), np.float32)
    _measure_bins(cells, means, highest, highest_runs)
    scales = 1 / (np.maximum(means, EMPTIED * means.mean(axis=1, keepdims=True)) + TINY)
    products = np.empty((len(white), -(-frames // FACTORS), bins), np.float32)
    _multiply_cells(cells, scales, products)
    mean_logs = np.einsum("wpb->wb", np.log(products)) / frames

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


@compiled
def _measure_bins(
    cells: np.ndarray, means: np.ndarray, highest: np.ndarray, highest_runs: np.ndarray
) -> None:
    """Over the frames of each bin: the mean, the highest cell, and the highest sum of a run.

    The four RUN_FRAMES are spelt out, so that they stay in registers. Bins fill whole vectors.
    """
    windows, frames, bins = cells.shape
    for row in range(windows):
        for column in range(0, bins, LANES):
            total = peak = run = last = second_last = third_last = filled(0)
            for frame in range(frames):
                cell = load(cells, (row * frames + frame) * bins + column)
                total, peak = total + cell, maximum(peak, cell)
                run = maximum(run, (cell + last) + (second_last + third_last))
                last, second_last, third_last = cell, last, second_last
            store(means, row * bins + column, total * (1 / frames))
            store(highest, row * bins + column, peak)
            store(highest_runs, row * bins + column, run)


@compiled
def _multiply_cells(cells: np.ndarray, scales: np.ndarray, products: np.ndarray) -> None:
    """The scaled and floored cells of each FACTORS frames, into (windows, groups, bins)."""
    windows, frames, bins = cells.shape
    groups = products.shape[1]
    for row in range(windows):
        for group in range(groups):
            for column in range(0, bins, LANES):
                scale, product = load(scales, row * bins + column), filled(1)
                for frame in range(group * FACTORS, min((group + 1) * FACTORS, frames)):
                    cell = load(cells, (row * frames + frame) * bins + column)
                    product = product * (cell * scale + LOG_FLOOR)
                store(products, (row * groups + group) * bins + column, product)

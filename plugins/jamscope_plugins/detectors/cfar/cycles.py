"""The test for a line in the spectrum of x[n + lag]·conj(x[n]), or of x[n]².

The first has one for a sweep and for whatever repeats, and the second for binary phase keying.
"""

import numpy as np
import scipy.fft

from jamscope_plugins.detectors.cfar.frames import TINY
from jamscope_plugins.detectors.cfar.rarity import rare_level
from jamscope_plugins.spectra.compiled import compiled
from jamscope_plugins.spectra.framing import power

LAGS = (0, 2, 8, 32)  # in samples; a sweep of any slope shows at one of them
BLOCK = 128  # bins of a product's spectrum, over which the noise's part is even
BLOCK_ERROR = 1.1  # the threshold's room for a noise that is measured in so few bins
# Under 3 cycles a window, the product of noise has its mean. Under 24, a wandering level shows,
# and a line counts for half of its height.
SLOWEST_CYCLES, WANDERING_CYCLES, WANDERING_WEIGHT = 3, 24, 0.5
# A line in a product is as high as the signal's share of the power. Under these shares it may be
# a satellite, a weak spur or, in the square, the imbalance of I and Q, and is left alone.
LEAST_LAGGED_SHARE, LEAST_SQUARED_SHARE = 0.1, 0.3
LEAST_SHARES = np.array([LEAST_SQUARED_SHARE] + [LEAST_LAGGED_SHARE] * len(LAGS))


def cyclicity(samples: np.ndarray, is_starved: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The statistic, and the share of the power that the strongest line stands for: (windows,).

    The square says nothing in a window that `is_starved`: the noise may move I and not Q.
    """
    blocks = scipy.fft.prev_fast_len((samples.shape[1] - max(LAGS)) // BLOCK)
    count = blocks * BLOCK
    first = samples[:, :count]
    conjugate = first.conj()
    peaks, sums = np.empty((2, len(LEAST_SHARES), len(samples), blocks), np.float32)
    _measure_blocks(scipy.fft.fft(first * first, overwrite_x=True), peaks[0], sums[0])
    for index, lag in enumerate(LAGS, start=1):
        spectra = scipy.fft.fft(samples[:, lag : lag + count] * conjugate, overwrite_x=True)
        _discount_slow_cycles(spectra)
        _measure_blocks(spectra, peaks[index], sums[index])

    mean_powers = power(samples).mean(axis=1, keepdims=True).astype(float) + TINY
    full_scale = (count * mean_powers) ** 2  # the line of a signal that has all of the power
    noise = (sums - peaks) / (BLOCK - 1)
    least = LEAST_SHARES[:, None, None] ** 2 * full_scale
    ratios = (peaks / np.maximum(BLOCK_ERROR * rare_level(count) * noise, least)).max(axis=2)
    ratios[0, is_starved] = 0
    shares = np.sqrt((peaks / full_scale).max(axis=2))
    return ratios.max(axis=0), np.where(ratios > 1, shares, 0).max(axis=0)


def _discount_slow_cycles(spectra: np.ndarray) -> None:
    for cycles, weight in ((WANDERING_CYCLES, WANDERING_WEIGHT), (SLOWEST_CYCLES, 0)):
        spectra[:, :cycles] *= weight
        spectra[:, 1 - cycles :] *= weight


def _measure_blocks(spectra: np.ndarray, peaks: np.ndarray, sums: np.ndarray) -> None:
    """Fills in the highest power and the whole power of each block, (windows, blocks)."""
    _fill_peaks_and_sums(power(spectra).reshape(-1, BLOCK), peaks.ravel(), sums.ravel())


@compiled
def _fill_peaks_and_sums(blocks: np.ndarray, peaks: np.ndarray, sums: np.ndarray) -> None:
    for block in range(len(blocks)):
        peak = total = np.float32(0)
        for index in range(blocks.shape[1]):
            line = blocks[block, index]
            peak = line if line > peak else peak
            total += line
        peaks[block] = peak
        sums[block] = total

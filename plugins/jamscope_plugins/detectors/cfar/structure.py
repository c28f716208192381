"""Tests for what no stationary noise has, whatever its spectrum and however coarse its samples.

Each gives a statistic over its threshold, (windows,), so that a window passes where that is over 1.
"""

import numpy as np
import scipy.fft
from scipy import ndimage

from jamscope_plugins.detectors.cfar.frames import TINY, power, stft

# The largest of n unit exponential values passes ln n + t with the probability e⁻ᵗ. This t gives
# once in 160,000 windows.
LOG_RARITY = 12
SHORT_BINS, SHORTEST_BINS = 64, 16  # of the frames in which signals come and go
BURST_WIDTHS = (2, 6, 16, 64, 256)  # in samples
INDEPENDENT_SHARE = 0.6  # whitening is limited, so w samples are worth at least 0.6 w
# The level of real noise wanders, with the gain and with signals too faint to show. A wander of
# 1 dB RMS stays under these, the excess power of a burst and the added unevenness.
LEAST_BURST, WANDER_UNEVENNESS = 1.5, 0.06
EMPTIED = 0.5  # of the mean power; a bin with less is in the stopband, or has been left out
LOG_FLOOR = 0.1  # is added to each cell of mean 1, so that no single dip counts for much
_NOISE_CELLS = LOG_FLOOR - np.log(np.linspace(0, 1, 10_001)[1:] - 0.5e-4)  # exponential quantiles
NOISE_UNEVENNESS = float(np.log(_NOISE_CELLS.mean()) - np.log(_NOISE_CELLS).mean())
UNEVENNESS_DEVIATION = float(np.std(_NOISE_CELLS / _NOISE_CELLS.mean() - np.log(_NOISE_CELLS)))
# The mean of four frames of noise passes 8 times the usual power in one window of a million. This
# leaves room for a level that wanders, and for the error of that usual power.
RUN_THRESHOLD, LEAST_USUAL = 12, 0.4
SIGMAS = 6
HANN_BANDWIDTH = 1.5  # so many neighbouring bins are worth one independent bin

LAGS = (0, 2, 8, 32)  # in samples; a sweep of any slope shows at one of them
PRODUCT_BLOCK = 128  # bins of a product's spectrum, over which the noise's part is even
# Under 3 cycles a window, the product of noise has its mean. Under 24, a wandering level shows,
# and a line counts for half of its height.
SLOWEST_CYCLES, WANDERING_CYCLES = 3, 24
# A line in a product is as high as the signal's share of the power. Under these shares it may be
# a satellite, a weak spur or, in the square, the imbalance of I and Q, and is left alone.
LEAST_CYCLIC_SHARE, LEAST_SQUARED_SHARE = 0.1, 0.3


def burstiness(white: np.ndarray) -> np.ndarray:
    """The mean of w exponential values passes 1 + √(2t/w) + t/w with a probability under e⁻ᵗ."""
    excess = power(white)
    excess /= excess.mean(axis=1, keepdims=True) + TINY
    sums = np.cumsum(excess - 1, axis=1)
    largest = np.log(white.shape[1]) + LOG_RARITY
    ratios = []
    for width in BURST_WIDTHS:
        independent = max(INDEPENDENT_SHARE * width, 1)
        threshold = max(
            np.sqrt(2 * largest / independent) + largest / independent * 0.6, LEAST_BURST
        )
        highest_mean = (sums[:, width:] - sums[:, :-width]).max(axis=1, initial=0) / width
        ratios.append(highest_mean / threshold)
    return np.max(ratios, axis=0)


def intermittence(white: np.ndarray, bins: int) -> np.ndarray:
    """Does the power come and go anywhere, in frames of so many bins?

    Then its arithmetic mean over time is further above its geometric mean than that of noise is.
    """
    cells = power(stft(white, bins))
    frames = cells.shape[1]
    mean = cells.mean(axis=1)
    mean = np.maximum(mean, EMPTIED * mean.mean(axis=1, keepdims=True)) + TINY
    cells /= mean[:, None]
    ratios = [cells.max(axis=(1, 2)) / (np.log(frames * bins) + LOG_RARITY)]
    floored = cells + np.float32(LOG_FLOOR)
    mean_log = np.log(floored).mean(axis=1)
    unevenness = np.log(floored.mean(axis=1)) - mean_log - NOISE_UNEVENNESS
    # A long pulse raises the mean by which its cells are judged, but hardly the geometric mean.
    usual = np.maximum(np.exp(mean_log + NOISE_UNEVENNESS) - LOG_FLOOR, LEAST_USUAL)
    runs = cells[:, 1:] + cells[:, :-1]
    runs = runs[:, 2:] + runs[:, :-2]
    ratios.append((runs.max(axis=1) / usual).max(axis=1) / (4 * RUN_THRESHOLD))
    for width in (1, bins // 8, bins // 2):
        independent = frames * max(width / HANN_BANDWIDTH, 1)
        threshold = SIGMAS * UNEVENNESS_DEVIATION / np.sqrt(independent) + WANDER_UNEVENNESS
        highest = ndimage.uniform_filter1d(unevenness, width, mode="wrap").max(axis=1)
        ratios.append(highest / threshold)
    return np.max(ratios, axis=0)


def cyclicity(samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Is there a line in the spectrum of x[n + lag]·conj(x[n]), or of x[n]²?

    The first has one for a sweep and for whatever repeats, and the second for binary phase keying.
    Also gives the share of the power that the strongest such line stands for.
    """
    count = (samples.shape[1] - max(LAGS)) // PRODUCT_BLOCK * PRODUCT_BLOCK
    count = scipy.fft.prev_fast_len(count // PRODUCT_BLOCK) * PRODUCT_BLOCK
    samples = samples / np.sqrt(power(samples).mean(axis=1, keepdims=True) + TINY)
    first = samples[:, :count]
    conjugate = first.conj()
    results = [_strongest_line(first * first, False, LEAST_SQUARED_SHARE)]
    for lag in LAGS:
        product = samples[:, lag : lag + count] * conjugate
        results.append(_strongest_line(product, True, LEAST_CYCLIC_SHARE))
    ratios, shares = np.array(results).transpose(1, 0, 2)
    return ratios.max(axis=0), np.where(ratios > 1, shares, 0).max(axis=0)


def _strongest_line(
    product: np.ndarray, is_lag_product: bool, least_share: float
) -> tuple[np.ndarray, np.ndarray]:
    lines = power(scipy.fft.fft(product, norm="forward", overwrite_x=True))
    if is_lag_product:
        for cycles, weight in ((WANDERING_CYCLES, 0.25), (SLOWEST_CYCLES, 0)):
            lines[:, :cycles] *= weight
            lines[:, 1 - cycles :] *= weight
    blocks = lines.reshape(len(lines), -1, PRODUCT_BLOCK)
    peaks = blocks.max(axis=2)
    noise = (blocks.sum(axis=2) - peaks) / (PRODUCT_BLOCK - 1)
    largest = np.log(lines.shape[1]) + LOG_RARITY
    ratios = peaks / np.maximum(1.1 * largest * noise, least_share**2)
    return ratios.max(axis=1), np.sqrt(peaks.max(axis=1))

"""The test for a line in the spectrum of x[n + lag]·conj(x[n]), or of x[n]².

The first has one for a sweep and for whatever repeats, and the second for binary phase keying.
"""

import numpy as np

from jamscope_plugins.detectors.cfar.bins import TINY
from jamscope_plugins.detectors.cfar.rarity import rare_level
from jamscope_plugins.kernels.compiled import compiled
from jamscope_plugins.kernels.fourier import fft, prev_fast_len
from jamscope_plugins.kernels.vectors import (
    LANES,
    filled,
    imag,
    interleaved,
    largest,
    load_complex,
    maximum,
    pair,
    real,
    split,
    store,
    summed,
)

LAGS = (0, 2, 8, 32)  # in samples; a sweep of any slope shows at one of them
SQUARE = -1  # in place of a lag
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
    blocks = prev_fast_len((samples.shape[1] - max(LAGS)) // BLOCK)
    count = blocks * BLOCK
    peaks, sums = np.empty((2, len(LEAST_SHARES), len(samples), blocks), np.float32)
    iq = samples.view(np.float32)
    products = np.empty((len(samples), count), np.complex64)
    for index, lag in enumerate((SQUARE, *LAGS)):
        _multiply(iq, lag, products.view(np.float32))
        spectra = fft(products)
        if lag != SQUARE:
            _discount_slow_cycles(spectra)
        _measure_blocks(spectra.view(np.float32), peaks[index], sums[index])

    mean_powers = np.einsum("ws,ws->w", iq, iq)[:, None].astype(float) / samples.shape[1] + TINY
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


@compiled
def _multiply(iq: np.ndarray, lag: int, products: np.ndarray) -> None:
    """x[n + lag]·conj(x[n]), or the SQUARE. Each row of both arrays has I and Q in turn."""
    sign = 1 if lag == SQUARE else -1
    for row in range(len(iq)):
        for at in range(0, products.shape[1], 2 * LANES):
            first = row * iq.shape[1] + at
            early = split(load_complex(iq, first))
            late = split(load_complex(iq, first + 2 * max(lag, 0)))
            i, q = real(early), imag(early) * sign
            product = pair(real(late) * i - imag(late) * q, real(late) * q + imag(late) * i)
            store(products, row * products.shape[1] + at, interleaved(product))


@compiled
def _measure_blocks(spectra: np.ndarray, peaks: np.ndarray, sums: np.ndarray) -> None:
    """Fills in the highest power and the whole power of each block, (windows, blocks)."""
    for row in range(len(spectra)):
        for block in range(peaks.shape[1]):
            first = row * spectra.shape[1] + 2 * BLOCK * block
            peak = total = filled(0)
            for at in range(first, first + 2 * BLOCK, 2 * LANES):
                z = split(load_complex(spectra, at))
                lines = real(z) * real(z) + imag(z) * imag(z)
                peak, total = maximum(peak, lines), total + lines
            peaks[row, block], sums[row, block] = largest(peak), summed(total)

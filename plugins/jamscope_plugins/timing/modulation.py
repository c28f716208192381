"""A signal's frequency as a series, whatever its phase does.

The product x[n + 1] x*[n] has the angle 2π f[n], for a frequency of f[n] cycles a sample, and the
signal's power as its size. So it repeats when a sweep does, and it is constant through a hop. Its
noise is spread over all frequencies, and is mostly taken off by a low-pass filter.
"""

from typing import NamedTuple

import numpy as np

from jamscope_plugins.kernels.fourier import fft, ifft, next_fast_len
from jamscope_plugins.spectra.order import noise_mean

NOISE_BINS = 1000  # enough to know the noise to 5%
FEWEST_BINS = 4  # to each side in the filter's band, however slow the modulation is
OVERSAMPLING = 3  # of the series, over what its band needs, so that its peaks can be interpolated


class Modulation(NamedTuple):
    """The `series` has no mean, and a value for each `step` samples of the cut.

    `signal_share` of its power is not noise. Noise alone would fill `noise_bins` bins of its
    spectrum.
    """

    series: np.ndarray
    step: float
    signal_share: float
    noise_bins: int


def lag_product(samples: np.ndarray, lag: int) -> np.ndarray:
    """x[n + lag] x*[n], padded with zeros to the length of the samples."""
    product = np.zeros_like(samples)
    np.multiply(samples[lag:], samples[:-lag].conj(), out=product[:-lag])
    return product


def noise_power(power: np.ndarray) -> float:
    """The mean of the noise in a periodogram."""
    return noise_mean(power[:: 1 + len(power) // NOISE_BINS])


def modulation(samples: np.ndarray, widening: float) -> Modulation | None:
    """Filtered to `widening` times the band in which it stands out best. None if it never does."""
    count = len(samples)
    spectrum = fft(lag_product(samples, 1))
    spectrum[0] = 0
    power = np.abs(spectrum) ** 2
    noise = noise_power(power)

    # Over b bins to each side, the noise's power varies as √b.
    half = (count - 1) // 2
    bins = np.arange(1, half + 1, dtype=np.float32)
    within = np.cumsum(power[1 : half + 1] + power[: -half - 1 : -1])
    excess = within - np.float32(2 * noise) * bins
    best = 1 + int(np.argmax(excess / np.sqrt(bins)))
    kept = min(max(round(widening * best), FEWEST_BINS), half)
    if excess[kept - 1] <= 0:
        return None

    size = min(next_fast_len(OVERSAMPLING * 2 * kept, largest_prime=5), 2 * count)
    filtered = np.zeros(size, np.complex64)
    filtered[: kept + 1] = spectrum[: kept + 1]
    filtered[-kept:] = spectrum[-kept:]
    signal_share = float(excess[kept - 1] / within[kept - 1])
    return Modulation(ifft(filtered), count / size, signal_share, 2 * kept)

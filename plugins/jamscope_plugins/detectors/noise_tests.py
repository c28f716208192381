"""Statistical tests that Gaussian noise all but never fails.

Each gives a flag (windows,) that is true where a window is not noise alone. The factors marked as
empirical widen a bound for the filtered and clipped noise of real receivers.
"""

import math

import numpy as np

from jamscope.plugin import Array, Backend
from jamscope_plugins.spectra.circular import running_mean
from jamscope_plugins.spectra.device import standardised
from jamscope_plugins.spectra.occupancy import NOISE_KURTOSIS, Occupancy

SIGMAS = 6  # how far past the noise's own spread a statistic must go
# The largest of n unit exponential values passes ln n + t with the probability e⁻ᵗ. This t gives
# once in 6 × 10⁷ windows.
LOG_RARITY = 18
HANN_BANDWIDTH = 1.5  # in bins: so many neighbouring bins are worth one independent bin
MEAN_SMOOTHING, INDEPENDENT_BINS = 5, 3  # five bins are averaged, and are worth about three
KURTOSIS_SMOOTHING = 8  # in bins
BURST_WIDTHS = (2, 6, 16)  # in samples
INDEPENDENT_SHARE = 0.75  # a filter's roll-off makes w samples worth about 0.75 w
CORRELATION_FACTOR, BURST_TAIL_FACTOR, RHYTHM_FACTOR = 1.1, 0.75, 1.5  # empirical


def stands_out(spectrum: Occupancy) -> np.ndarray:
    """Is the mean power anywhere higher than the receiver's ripple explains?"""
    # The mean of n exponential values deviates by 1 / √n of itself.
    margin = SIGMAS / np.sqrt(INDEPENDENT_BINS * spectrum.frames)
    # The square covers the long tail of a mean of few frames, and the error of the ceiling itself.
    threshold = spectrum.ceiling * (1 + margin + margin**2)
    return (running_mean(spectrum.mean, MEAN_SMOOTHING) > threshold).any(axis=1)


def is_intermittent(spectrum: Occupancy) -> np.ndarray:
    """Does the power anywhere come and go, by its spectral kurtosis ⟨P²⟩/⟨P⟩²?

    Over n exponential values, that deviates by 2 / √n. Its tail comes from single large cells: one
    of size L raises ⟨P²⟩ by L²/n and ⟨P⟩ by L/n. The threshold allows for the largest L that noise
    gives, so the Gaussian part needs only half of the usual margin.
    """
    frames = spectrum.frames
    deviation = 2 / np.sqrt(frames * KURTOSIS_SMOOTHING / HANN_BANDWIDTH)
    largest = np.log(frames * spectrum.mean.shape[1]) + LOG_RARITY
    added_square = HANN_BANDWIDTH * largest**2 / (frames * KURTOSIS_SMOOTHING)
    one_outlier = added_square / (1 + largest / frames) ** 2
    threshold = NOISE_KURTOSIS + SIGMAS * deviation / 2 + one_outlier
    return (running_mean(spectrum.kurtosis, KURTOSIS_SMOOTHING) > threshold).any(axis=1)


def has_odd_envelope(backend: Backend, real: bool, iq: Array) -> Array:
    """Noise has an exponential power with no rhythm. Is this steadier, burstier or periodic?

    `iq` is (windows, samples, 2), on the device.
    """
    xp = backend.xp
    samples = standardised(backend, iq, real).samples
    i, q = xp.real(samples), xp.imag(samples)
    i_power, q_power = i * i, q * q
    excess = i_power + q_power - 1  # in noise, its mean is 0 and its variance 1
    largest = math.log(iq.shape[1]) + LOG_RARITY
    is_steady = _is_steady(backend, i_power, q_power)
    return is_steady | _has_burst(backend, excess, largest) | _has_rhythm(backend, excess, largest)


def _is_steady(backend: Backend, i_power: Array, q_power: Array) -> Array:
    """In noise, even clipped, I² and Q² are independent. A steady envelope ties them together.

    The correlation of n independent pairs deviates by 1 / √n.
    """
    xp = backend.xp
    i_change = i_power - xp.mean(i_power, axis=1, keepdims=True)
    q_change = q_power - xp.mean(q_power, axis=1, keepdims=True)
    covariance = xp.mean(i_change * q_change, axis=1)
    scale = xp.sqrt(xp.mean(i_change * i_change, axis=1) * xp.mean(q_change * q_change, axis=1))
    lowest_correlation = -CORRELATION_FACTOR * SIGMAS / math.sqrt(i_power.shape[1])
    return covariance < lowest_correlation * scale


def _has_burst(backend: Backend, excess: Array, largest: float) -> Array:
    """The mean of w exponential values passes 1 + √(2t/w) + t/w with a probability under e⁻ᵗ."""
    xp = backend.xp
    wrapped = xp.concat([excess, excess[:, : max(BURST_WIDTHS)]], axis=1)
    sums = xp.cumulative_sum(wrapped, axis=1)
    has_burst = False
    for width in BURST_WIDTHS:
        independent = INDEPENDENT_SHARE * width
        threshold = math.sqrt(2 * largest / independent) + BURST_TAIL_FACTOR * largest / independent
        highest_mean = xp.max(sums[:, width:] - sums[:, :-width], axis=1) / width
        has_burst = (highest_mean > threshold) | has_burst
    return has_burst


def _has_rhythm(backend: Backend, excess: Array, largest: float) -> Array:
    """In noise, each line of the power's periodogram is a unit exponential value."""
    xp = backend.xp
    lines = backend.power(xp.fft.rfft(excess))[:, 1:]
    return xp.max(lines, axis=1) / excess.shape[1] > RHYTHM_FACTOR * largest

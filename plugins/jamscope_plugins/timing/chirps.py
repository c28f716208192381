"""A pulse's slope, and the returns that a matched filter of that slope shows.

Slopes are in cycles a sample for each sample. For a chirp of slope k, the product x[n + d] x*[n] is
a carrier at k d, wherever the chirp lies and however many echoes there are.
"""

import math
from collections.abc import Sequence

import numpy as np
import scipy.fft

from jamscope.plugin import phasor
from jamscope_plugins.spectra.band import Baseband
from jamscope_plugins.spectra.framing import power

# Lags, as shares of a pulse's length. The first is well within one of eight copies of a chirp.
FIRST_LAG, LAST_LAG = 1 / 24, 1 / 2
PADDING = 4  # of the product's spectrum, so that a parabola fits its peak
LEAST_COHERENCE = 0.25  # the carrier's amplitude over the product's mean; noise has far less
FADED = 0.5  # a longer lag is of no use once its coherence is under this share of the first's
SEARCH_BINS = 2  # around where the shorter lag puts the carrier
# A return is this share of the strongest's power or more, which is well over a Hamming taper's
# sidelobes; and so many times the noise, which passes that once in 10⁸ samples.
WEAKEST_RETURN, OVER_NOISE = 10**-1.5, 18
NOISE_SAMPLES = 1024  # measure the noise to 0.2 dB


def chirp_slope(pulses: Sequence[np.ndarray]) -> float | None:
    """Of pulses that are alike, or None if they are no linear chirps. Each lag refines the last."""
    length = max(map(len, pulses))
    size = scipy.fft.next_fast_len(PADDING * length)
    lag = max(round(FIRST_LAG * length), 1)
    spectrum = _product_spectrum(pulses, lag, size)
    peak = int(spectrum.argmax())
    first_coherence = spectrum[peak]
    if first_coherence < LEAST_COHERENCE:
        return None
    cycles = (peak + _vertex(spectrum, peak)) / size
    slope = ((cycles + 0.5) % 1 - 0.5) / lag
    while (lag := 2 * lag) <= LAST_LAG * length:
        spectrum = _product_spectrum(pulses, lag, size)
        near = round(slope * lag * size) + np.arange(-SEARCH_BINS * PADDING, SEARCH_BINS * PADDING)
        peak = int(near[spectrum.take(near, mode="wrap").argmax()])
        if spectrum[peak % size] < FADED * first_coherence:
            break
        slope = (peak + _vertex(spectrum, peak)) / size / lag
    return slope if abs(slope) * length**2 > 4 * SEARCH_BINS * PADDING else None


def mean_slope(pulse: np.ndarray, noise: float) -> float | None:
    """From the mean frequency and time of its two halves, which suits a pulse sent in slices."""
    energy = np.cumsum(power(pulse) - noise)
    middle = int(np.argmax(energy > energy[-1] / 2))
    frequencies, times = [], []
    for first, half in [(0, pulse[:middle]), (middle, pulse[middle:])]:
        weights = power(half) - noise
        if len(half) < 2 or weights.sum() <= 0:
            return None
        frequencies.append(np.angle(np.vdot(half[:-1], half[1:])) / (2 * np.pi))
        times.append(first + np.average(np.arange(len(half)), weights=weights))
    return float((frequencies[1] - frequencies[0]) / (times[1] - times[0]))


def find_returns(baseband: Baseband, slope: float, band: float) -> tuple[np.ndarray, np.ndarray]:
    """When each chirp passes 0 Hz, and its complex amplitude then. All is in the cut's own samples.

    A chirp's spectrum is exp(−jπ f² / k ± jπ/4) / √|k| across its `band`. The filter undoes that.
    """
    size = len(baseband.spectrum)
    reach = min(int(band / 2 * size), (size - 1) // 2)
    bins = np.arange(-reach, reach + 1)
    frequencies = bins / size
    taper = 0.54 + 0.46 * phasor(frequencies / band).real  # Hamming's
    dechirp = phasor(frequencies**2 / (2 * slope) - math.copysign(1 / 8, slope))
    gains = np.zeros(size, np.complex64)
    gains[bins] = taper * dechirp * (abs(slope) ** 0.5 * size / float(taper.sum()))
    compressed = baseband.samples(gains)
    powers = power(compressed)
    noise = np.median(powers[:: len(powers) // NOISE_SAMPLES + 1]) / math.log(2)
    is_high = powers[1:-1] > max(WEAKEST_RETURN * powers.max(), OVER_NOISE * noise)
    peaks = 1 + np.flatnonzero(
        is_high & (powers[1:-1] > powers[:-2]) & (powers[1:-1] >= powers[2:])
    )
    amplitudes = np.sqrt(powers)
    offsets = np.array([_vertex(amplitudes, peak) for peak in peaks.tolist()])
    rises = (amplitudes[peaks + 1] - amplitudes[peaks - 1]) * offsets / 4  # up to the vertex
    return peaks + offsets, compressed[peaks] * (1 + rises / amplitudes[peaks])


def _product_spectrum(pulses: Sequence[np.ndarray], lag: int, size: int) -> np.ndarray:
    """Amplitudes (size,), with 1 for a product that is one carrier."""
    products = [pulse[lag:] * pulse[:-lag].conj() for pulse in pulses]
    total = sum(np.abs(product).sum() for product in products)
    spectrum = sum(np.abs(scipy.fft.fft(product, size)) for product in products)
    return np.asarray(spectrum / (total + np.finfo(np.float32).tiny))


def _vertex(values: np.ndarray, peak: int) -> float:
    """Where a parabola through a peak and its neighbours is highest, from −0.5 to 0.5."""
    before, top, after = values.take([peak - 1, peak, peak + 1], mode="wrap").tolist()
    curvature = before - 2 * top + after
    return float(np.clip((before - after) / (2 * curvature), -0.5, 0.5)) if curvature < 0 else 0.0

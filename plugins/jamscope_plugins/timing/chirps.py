"""A pulse's slope, and the returns that a matched filter of that slope shows.

Slopes are in cycles a sample for each sample. For a chirp of slope k, the product x[n + d] x*[n] is
a carrier at k d, wherever the chirp lies and however many echoes there are.
"""

import math
from collections.abc import Sequence

import numpy as np

from jamscope.plugin import phasor
from jamscope_plugins.kernels.fourier import fft, next_fast_len
from jamscope_plugins.spectra.band import Baseband
from jamscope_plugins.spectra.framing import power
from jamscope_plugins.spectra.order import noise_mean

# Lags, as shares of a pulse's length. The short ones fit within one of eight copies of a chirp.
SHORT_LAGS, LONG_LAGS = (1 / 32, 1 / 21, 1 / 13), (1 / 6, 1 / 4, 1 / 2.7)
PADDING = 3  # of the product's spectrum, so that it can be read between its bins
LEAST_COHERENCE = 0.2  # the carrier's amplitude over the product's mean
CHANCE_COHERENCE = 3.6  # over √samples: noise stays under that, at any slope
FADED = 0.4  # long lags are of no use if their coherence is under this share of the short ones'
FINE_STEPS = 48  # over two bins of the last short lag's spectrum
LEAST_PRODUCT = 16  # a pulse whose time-bandwidth product is lower is no chirp
# A return is this share of the strongest's power or more, which is well over a Hamming taper's
# sidelobes; and so many times the noise, which passes that once in 10⁸ samples.
WEAKEST_RETURN, OVER_NOISE = 10**-2.5, 18
NOISE_SAMPLES = 1024  # measure the noise to 0.2 dB


def chirp_slope(pulses: Sequence[np.ndarray]) -> float | None:
    """Of pulses that are alike, or None if they are no linear chirps.

    At any one lag the carriers of two echoes may cancel, so the slope must suit several.
    """
    length = max(map(len, pulses))
    step = 1 / (SHORT_LAGS[-1] * length**2)  # moves the carrier by one bin
    steepest = 0.5 / (SHORT_LAGS[0] * length)
    slopes = np.arange(-steepest, steepest, step / PADDING)
    slope, coherence = _best_slope(pulses, SHORT_LAGS, slopes)
    if coherence < max(LEAST_COHERENCE, CHANCE_COHERENCE / math.sqrt(length)):
        return None
    finer, long_coherence = _best_slope(
        pulses, LONG_LAGS, slope + np.linspace(-step, step, FINE_STEPS)
    )
    slope = finer if long_coherence >= FADED * coherence else slope
    return slope if abs(slope) * length**2 > LEAST_PRODUCT else None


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
    noise = noise_mean(powers[:: len(powers) // NOISE_SAMPLES + 1])
    is_high = powers[1:-1] > max(WEAKEST_RETURN * powers.max(), OVER_NOISE * noise)
    peaks = 1 + np.flatnonzero(
        is_high & (powers[1:-1] > powers[:-2]) & (powers[1:-1] >= powers[2:])
    )
    amplitudes = np.sqrt(powers)
    offsets = np.array([_vertex(amplitudes, peak) for peak in peaks.tolist()])
    rises = (amplitudes[peaks + 1] - amplitudes[peaks - 1]) * offsets / 4  # up to the vertex
    return peaks + offsets, compressed[peaks] * (1 + rises / amplitudes[peaks])


def _best_slope(
    pulses: Sequence[np.ndarray], lag_shares: Sequence[float], slopes: np.ndarray
) -> tuple[float, float]:
    """Among or between these evenly spaced `slopes`; and its mean coherence, from 0 to 1."""
    length = max(map(len, pulses))
    size = next_fast_len(PADDING * length)
    coherences = np.zeros(len(slopes))
    for share in lag_shares:
        lag = max(round(share * length), 1)
        products = [pulse[lag:] * pulse[:-lag].conj() for pulse in pulses]
        total = sum(np.abs(product).sum() for product in products) + np.finfo(np.float32).tiny
        spectra = [np.abs(fft(product, size)) for product in products]
        spectrum = np.sum(spectra, axis=0) / total
        coherences += _between_bins(spectrum, slopes * lag * size) / len(lag_shares)
    best = int(coherences.argmax())
    slope = slopes[best] + _vertex(coherences, best) * (slopes[1] - slopes[0])
    return float(slope), float(coherences[best])


def _between_bins(spectrum: np.ndarray, places: np.ndarray) -> np.ndarray:
    """On the parabola through the three nearest bins, so that a peak stays where it is."""
    nearest = np.rint(places).astype(int)
    offsets = places - nearest
    before, at, after = (spectrum.take(nearest + shift, mode="wrap") for shift in (-1, 0, 1))
    return np.asarray(at + offsets * (after - before + offsets * (before - 2 * at + after)) / 2)


def _vertex(values: np.ndarray, peak: int) -> float:
    """Where a parabola through a peak and its neighbours is highest, from −0.5 to 0.5."""
    before, top, after = values.take([peak - 1, peak, peak + 1], mode="wrap").tolist()
    curvature = before - 2 * top + after
    return float(np.clip((before - after) / (2 * curvature), -0.5, 0.5)) if curvature < 0 else 0.0

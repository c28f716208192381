"""Random draws that the waveforms share."""

import zlib

import numpy as np
import scipy

from jamscope.plugin import Range, Scene

# Bins whose amplitude is this many times (60 dB) under the passband's stay empty, which spares
# most of the random numbers.
STOPBAND = 1e3
USABLE_BAND = 0.45  # of the rate, to either side, is inside a receiver's roll-off
BAND_EDGE = 0.48  # of the rate; what lies nearer to ±0.5 spills round to the other side
EDGE_SAMPLES = 48  # at each end of a scene may be lost while a receiver's filter settles


def named_rng(seed: int, *keys: str | int) -> np.random.Generator:
    """Numbers of its own for these keys, whatever else is drawn."""
    numbers = [zlib.crc32(key.encode()) if isinstance(key, str) else key for key in keys]
    return np.random.default_rng([seed, *numbers])


def uniform_int(rng: np.random.Generator, span: tuple[int, int]) -> int:
    """A whole number from the range, both ends included."""
    low, high = span
    return int(rng.integers(low, high + 1))


def log_uniform(rng: np.random.Generator, span: Range) -> float:
    """A number from the range whose logarithm is uniform."""
    return float(np.exp(rng.uniform(*np.log(span))))


def random_phasor(rng: np.random.Generator) -> complex:
    """A complex number of magnitude 1, with a uniform phase."""
    return complex(np.exp(2j * np.pi * rng.random()))


def white_noise(rng: np.random.Generator, count: int) -> np.ndarray:
    """complex64 (count,) of unit power, of which I and Q each carry half."""
    pairs = rng.standard_normal(2 * count, np.float32)
    pairs *= 0.5**0.5
    return pairs.view(np.complex64)


def band_noise(scene: Scene, rng: np.random.Generator, width: float, order: float) -> np.ndarray:
    """Complex Gaussian noise of unit power at baseband, with a half-power width of `width` Hz.

    Its spectrum is a Butterworth filter's, 1 / (1 + (2f / width)^(2·order)). The result is
    complex64, with a value for each of `scene.time`.
    """
    count = len(scene.time)
    # Far from the passband, the amplitude falls as (2f / width)^−order.
    highest_hz = width / 2 * STOPBAND ** (1 / order)
    highest_bin = min(int(highest_hz * count / scene.rate) + 1, (count - 1) // 2)
    bins = np.arange(-highest_bin, highest_bin + 1)
    relative_frequency = np.abs(2 * bins * scene.rate / count / width)
    gain = (1 + relative_frequency ** (2 * order)) ** -0.5

    white = rng.standard_normal(2 * len(bins), np.float32).view(np.complex64)
    spectrum = np.zeros(count, np.complex64)
    spectrum[bins] = white * gain
    noise: np.ndarray = scipy.fft.ifft(spectrum, norm="forward")
    expected_power = 2 * np.sum(gain**2)  # I and Q each have unit variance in every bin
    return noise / np.float32(np.sqrt(expected_power))


def real_noise(scene: Scene, rng: np.random.Generator, cutoff: float, order: float) -> np.ndarray:
    """Real Gaussian noise of unit variance, low-pass filtered at `cutoff` Hz."""
    noise = band_noise(scene, rng, 2 * cutoff, order)
    return np.float32(np.sqrt(2)) * noise.real  # the real part holds half of the power


def happens(rng: np.random.Generator, share: float) -> bool:
    """True in this share of the calls. A share of 0 draws nothing, so it changes no later draw."""
    return share > 0 and rng.random() < share


def either_side(rng: np.random.Generator, span: Range) -> float:
    """A number of either sign, whose size is log-uniform in the range."""
    sign = 1 if rng.random() < 0.5 else -1
    return sign * log_uniform(rng, span)


def inner_start(rng: np.random.Generator, count: int, length: float = 0) -> float:
    """Where something `length` samples long may start, to lie well inside `count` samples."""
    earliest = min(EDGE_SAMPLES, count / 4)
    latest = max(count - earliest - length, earliest)
    return rng.uniform(earliest, latest)


def centre_within_band(scene: Scene, width: float) -> float:
    """The scene's carrier, moved until a signal `width` wide fits. Both are shares of the rate."""
    room = max(BAND_EDGE - width / 2, 0)
    return float(np.clip(scene.carrier / scene.rate, -room, room))

"""Random draws that the waveforms share."""

import numpy as np
import scipy.fft

from jamscope.plugin import Range, Scene


def whole(rng: np.random.Generator, span: tuple[int, int]) -> int:
    """A whole number from the range, both ends included."""
    return int(rng.integers(span[0], span[1] + 1))


def log_uniform(rng: np.random.Generator, span: Range) -> float:
    return float(np.exp(rng.uniform(*np.log(span))))


def turn(rng: np.random.Generator) -> complex:
    """A random phase, as a unit phasor."""
    return complex(np.exp(2j * np.pi * rng.random()))


def band_noise(scene: Scene, rng: np.random.Generator, width: float, order: float) -> np.ndarray:
    """Complex Gaussian noise of unit power at baseband, with a half-power width of `width` Hz.

    Its spectrum is a Butterworth filter's, 1 / (1 + (2f / width)^(2·order)).
    """
    count = len(scene.time)
    # Bins more than 60 dB down stay empty, which spares most of the random numbers.
    reach = min(int(width / 2 * 1e3 ** (1 / order) * count / scene.rate) + 1, (count - 1) // 2)
    bins = np.arange(-reach, reach + 1)
    gain = (1 + np.abs(2 * bins * scene.rate / count / width) ** (2 * order)) ** -0.5
    spectrum = np.zeros(count, np.complex64)
    spectrum[bins] = rng.standard_normal(2 * len(bins), np.float32).view(np.complex64) * gain
    noise: np.ndarray = scipy.fft.ifft(spectrum, norm="forward")
    return noise / np.float32(np.sqrt(2 * np.sum(gain**2)))


def real_noise(scene: Scene, rng: np.random.Generator, cutoff: float, order: float) -> np.ndarray:
    """Real Gaussian noise of unit variance, low-pass filtered at `cutoff` Hz."""
    return np.float32(np.sqrt(2)) * band_noise(scene, rng, 2 * cutoff, order).real

"""Small steps before and after an FFT, for complex64 arrays on a CPU."""

from functools import lru_cache

import numpy as np

from jamscope_plugins.kernels.compiled import compiled, uint


@lru_cache(256)
def hann(length: int) -> np.ndarray:
    """A float32 taper, without the zeros at its ends."""
    return np.hanning(length + 2)[1:-1].astype(np.float32)


def padded(samples: np.ndarray, before: int, after: int) -> np.ndarray:
    """With so many zeros at the ends, in a fraction of the time that np.pad takes."""
    if not (before or after):
        return samples
    result = np.zeros(before + len(samples) + after, samples.dtype)
    result[before : before + len(samples)] = samples
    return result


def lowest_first(spectrum: np.ndarray) -> np.ndarray:
    """From the FFT's order."""
    negative = len(spectrum) // 2
    return np.concatenate([spectrum[-negative:], spectrum[:-negative]])


def power(values: np.ndarray) -> np.ndarray:
    """The squared magnitudes, as float32."""
    powers = np.empty(values.shape, np.float32)
    iq = np.ascontiguousarray(values, np.complex64).view(np.float32)
    _fill_power(iq.ravel(), powers.ravel())
    return powers


@compiled
def _fill_power(iq: np.ndarray, powers: np.ndarray) -> None:
    for index in range(len(powers)):
        i = iq[uint(2 * index)]
        q = iq[uint(2 * index + 1)]
        powers[index] = i * i + q * q

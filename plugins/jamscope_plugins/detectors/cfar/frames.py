"""Samples to half-overlapping frames, and back."""

from functools import lru_cache

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

BINS = 256  # fine enough to tell a carrier from narrow noise, and to leave 31 frames in a window
CENTRE = BINS // 2
FREQUENCIES = (np.arange(BINS) - CENTRE) / BINS  # in shares of the rate
DC_REACH = 2  # bins; the main lobe of a Hann frame
HANN_POWER = 3 / 8  # the mean of its square
HANN = (0.5, 0.5)  # a taper's cosine terms
BLACKMAN_HARRIS = (0.35875, 0.48829, 0.14128, 0.01168)  # its side lobes are 92 dB down
TINY = np.float32(1e-12)  # keeps ratios and logs finite, beside a window's power of 1


def stft(samples: np.ndarray, bins: int, terms: tuple[float, ...] = HANN) -> np.ndarray:
    """From (..., samples) to complex (..., frames, bins), from the lowest frequency up."""
    frames = sliding_window_view(samples, bins, axis=-1)[..., :: bins // 2, :]
    return scipy.fft.fft(frames * _taper(bins, terms), overwrite_x=True)


def istft(cells: np.ndarray) -> np.ndarray:
    """The samples of Hann frames, without the half frame at each end that only one frame holds."""
    bins = cells.shape[-1]
    frames = scipy.fft.ifft(cells, overwrite_x=True)
    halves = frames[..., :-1, bins // 2 :] + frames[..., 1:, : bins // 2]
    halves *= _signs(bins // 2) * np.float32(np.sqrt(bins * HANN_POWER))
    return halves.reshape(*cells.shape[:-2], -1)


def power(values: np.ndarray) -> np.ndarray:
    return values.real**2 + values.imag**2


def bins_near_dc(real: bool) -> np.ndarray:
    """Those that the receiver's offset and the top of its skirt fill. Real samples start at DC."""
    return (np.arange(-DC_REACH, DC_REACH + 1) + (0 if real else CENTRE)) % BINS


def decibels(ratio: np.ndarray | float) -> np.ndarray:
    return 10 * np.log10(ratio + TINY)


@lru_cache(16)
def _taper(bins: int, terms: tuple[float, ...]) -> np.ndarray:
    """It has unit energy, so that white noise of power 1 gives cells of mean power 1."""
    angle = 2 * np.pi * np.arange(bins) / bins
    taper = sum((-1) ** order * term * np.cos(order * angle) for order, term in enumerate(terms))
    return np.asarray(taper / np.linalg.norm(taper) * _signs(bins), np.complex64)


def _signs(count: int) -> np.ndarray:
    """+1, −1, +1, …, which moves a spectrum by half of the rate: 0 Hz goes to the middle bin."""
    return np.resize(np.array([1, -1], np.float32), count)

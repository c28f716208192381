"""Samples to half-overlapping frames, and back."""

from functools import lru_cache
from math import prod, sqrt

import numpy as np

from jamscope_plugins.detectors.cfar.bins import BINS
from jamscope_plugins.kernels.compiled import compiled, uint
from jamscope_plugins.kernels.fourier import frame_powers, frame_spectra, ifft

HANN_POWER = 3 / 8  # the mean of its square
HANN = (0.5, 0.5)  # a taper's cosine terms
BLACKMAN_HARRIS = (0.35875, 0.48829, 0.14128, 0.01168)  # its side lobes are 92 dB down


def stft(samples: np.ndarray, bins: int) -> np.ndarray:
    """From (..., samples) to complex (..., frames, bins), from the lowest frequency up."""
    spectra = frame_spectra(samples, _starts(samples.shape, bins), _taper(bins, HANN), bins)
    return spectra.reshape(*samples.shape[:-1], -1, bins)


def stft_power(samples: np.ndarray, bins: int, terms: tuple[float, ...] = HANN) -> np.ndarray:
    powers = frame_powers(samples, _starts(samples.shape, bins), _taper(bins, terms), bins)
    return powers.reshape(*samples.shape[:-1], -1, bins)


def filtered(frames: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """The samples of Hann `frames` (windows, frames, bins), through `gains` (windows, bins).

    The half frame at each end, which only one frame holds, is left out.
    """
    scaled_gains = (gains * sqrt(BINS * HANN_POWER)).astype(np.float32)
    passed = frames.view(np.float32) * scaled_gains.repeat(2, axis=1)[:, None]
    pieces = ifft(passed.view(np.complex64))
    halves = np.empty((len(frames), frames.shape[1] - 1, BINS // 2), np.complex64)
    _overlap(pieces.view(np.float32), _signs(BINS // 2).repeat(2), halves.view(np.float32))
    return halves.reshape(len(frames), -1)


@lru_cache(256)
def _starts(shape: tuple[int, ...], bins: int) -> np.ndarray:
    """Of each frame, in samples of this shape that lie end to end."""
    windows = np.arange(0, prod(shape), shape[-1])
    return np.add.outer(windows, np.arange(0, shape[-1] - bins + 1, bins // 2)).ravel()


@lru_cache(16)
def _taper(bins: int, terms: tuple[float, ...]) -> np.ndarray:
    """It has unit energy, so that white noise of power 1 gives cells of mean power 1."""
    angle = 2 * np.pi * np.arange(bins) / bins
    taper = sum((-1) ** order * term * np.cos(order * angle) for order, term in enumerate(terms))
    return np.asarray(taper / np.linalg.norm(taper) * _signs(bins), np.float32)


@lru_cache(16)
def _signs(count: int) -> np.ndarray:
    """+1, −1, +1, …, which moves a spectrum by half of the rate: 0 Hz goes to the middle bin."""
    return np.resize(np.array([1, -1], np.float32), count)


@compiled
def _overlap(pieces: np.ndarray, signs: np.ndarray, halves: np.ndarray) -> None:
    """Adds each piece's second half to the next one's first. I and Q count as two values."""
    windows, count, half = halves.shape
    for row in range(windows):
        for piece in range(count):
            for index in range(half):
                total = pieces[row, piece, uint(half + index)] + pieces[row, piece + 1, index]
                halves[row, piece, index] = total * signs[index]

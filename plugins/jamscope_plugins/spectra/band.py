"""Bands on the circle of frequencies, in cycles a sample, and cutting one out of a signal."""

import math
from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np
import scipy.fft

from jamscope.plugin import phasor

# A band is measured between the frequencies that leave this share of the power on each side. With
# less, the skirts of a chopped pulse would widen it, and by more the stronger the signal is.
OUTSIDE = 0.03


def wrapped(frequency: float) -> float:
    """From −0.5 up to 0.5."""
    return (frequency + 0.5) % 1 - 0.5


def tone(frequency: float, length: int, amplitude: complex = 1) -> np.ndarray:
    """complex64 (length,). A coarse times a fine phasor is quicker than one long one."""
    step = math.isqrt(length) + 1
    coarse = np.complex64(amplitude) * phasor(frequency * np.arange(0, length, step))
    return np.outer(coarse, phasor(frequency * np.arange(step))).ravel()[:length]


def line_frequency(samples: np.ndarray, rough: float) -> float:
    """From one that is right within a bin, and from how far the line turns in half of the time."""
    half = len(samples) // 2
    turned = samples[: 2 * half] * tone(-rough, 2 * half)
    early, late = turned.reshape(2, half).mean(axis=1, dtype=np.complex128)
    return wrapped(rough + float(np.angle(late * early.conj())) / (2 * np.pi * half))


class Band(NamedTuple):
    """It may reach past ±0.5, and then goes on at the other edge."""

    centre: float
    width: float

    @property
    def low(self) -> float:
        return self.centre - self.width / 2

    @property
    def high(self) -> float:
        return self.centre + self.width / 2

    @classmethod
    def between(cls, low: float, high: float) -> Self:
        return cls(wrapped((low + high) / 2), min(high - low, 1.0))

    @classmethod
    def of_power(cls, power: np.ndarray, wraps: bool = True) -> Self:
        """From a spectrum (bins,) in the FFT's order, without its noise. A flat one is found whole.

        Bins may be negative, so that what is left of the noise cancels. Unless the spectrum
        `wraps`, its two edges are no neighbours, as those of a cut are not.
        """
        bins = len(power)
        first = _opposite_bin(power) if wraps else (bins + 1) // 2
        below = np.concatenate([[0], np.cumsum(np.roll(power, -first), dtype=float)])
        if below[-1] <= 0:
            return cls(0.0, 1.0)
        shares = below / below[-1]
        # Noise makes the sum wander, so an edge is midway between its first and its last crossing.
        rising = np.maximum.accumulate(shares) + np.minimum.accumulate(shares[::-1])[::-1]
        low, high = np.interp([OUTSIDE, 1 - OUTSIDE], rising / 2, np.arange(bins + 1) - 0.5)
        centre = (first + (low + high) / 2) / bins
        return cls(wrapped(centre), min((high - low) / bins / (1 - 2 * OUTSIDE), 1.0))

    @classmethod
    def holding(cls, bands: Iterable["Band"]) -> Self:
        """The narrowest that holds them all."""
        bands = list(bands)
        candidates = []
        for lowest in bands:
            reach = max((band.low - lowest.low) % 1 + band.width for band in bands)
            candidates.append(cls.between(lowest.low, lowest.low + reach))
        return min(candidates, key=lambda band: band.width)

    def widened(self, factor: float, at_least: float = 0.0) -> "Band":
        return Band(self.centre, min(max(self.width * factor, at_least), 1.0))


class Baseband(NamedTuple):
    """The `band` of a signal, moved to 0 Hz and sampled `band.width` times as often.

    Its `spectrum` is in the FFT's order. It runs on past the signal's `length`, over zeros.
    """

    spectrum: np.ndarray
    band: Band
    length: int

    @classmethod
    def of(cls, samples: np.ndarray, wanted: Band, padding: int = 0) -> Self:
        """The band is rounded up to whole bins, of a number that is quick to transform."""
        size = scipy.fft.next_fast_len(len(samples) + padding)
        count = min(scipy.fft.next_fast_len(max(round(wanted.width * size), 1)), size)
        middle = round(wanted.centre * size)
        bins = middle + scipy.fft.ifftshift(np.arange(count) - count // 2)
        spectrum = scipy.fft.fft(samples, size, norm="forward").take(bins, mode="wrap")
        return cls(spectrum, Band(middle / size, count / size), len(samples) * count // size)

    def samples(self, gains: np.ndarray | float = 1.0) -> np.ndarray:
        """(length,), with the amplitude that they had, after a filter with these `gains`."""
        filtered = (self.spectrum * gains).astype(np.complex64, copy=False)
        return scipy.fft.ifft(filtered, norm="forward")[: self.length]

    def frequencies(self) -> np.ndarray:
        """Of its bins, in the signal's own cycles a sample."""
        return self.band.centre + scipy.fft.fftfreq(len(self.spectrum)) * self.band.width


def _opposite_bin(power: np.ndarray) -> int:
    """The middle of the longest stretch that holds no more than the share OUTSIDE of the power."""
    bins = len(power)
    twice_round = np.cumsum(np.tile(np.maximum(power, 0), 2), dtype=float)
    reach = np.searchsorted(twice_round, twice_round[:bins] + OUTSIDE * twice_round[bins - 1])
    lengths = np.minimum(reach - np.arange(bins), bins)
    first = int(lengths.argmax())
    return (first + int(lengths[first]) // 2) % bins

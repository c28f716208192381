"""Bands on the circle of frequencies, in cycles a sample, and cutting one out of a signal."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from jamscope_plugins.kernels.compiled import compiled, inlined
from jamscope_plugins.kernels.fourier import fft, ifft, next_fast_len
from jamscope_plugins.spectra.decimation import decimated, droop, step_for
from jamscope_plugins.spectra.mixing import wrapped
from jamscope_plugins.spectra.scaling import scaled

# A band is measured between the frequencies that leave this share of the power on each side. With
# less, the skirts of a chopped pulse would widen it, and by more the stronger the signal is.
OUTSIDE = 0.03
LEAST_STEP, FEWEST_TO_DECIMATE = 3, 30_000  # samples; with fewer, one FFT of them all is quicker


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
        power = np.asarray(power, np.float32)
        bins = len(power)
        first = _opposite_bin(power) if wraps else (bins + 1) // 2
        low, high = _edges(power, first)
        if high < low:
            return cls(0.0, 1.0)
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
    def of(cls, samples: np.ndarray, wanted: Band, offset: complex = 0j, unit: float = 1) -> Self:
        """Of (samples − offset) / unit. The band is rounded up to a fast FFT's number of bins."""
        step = step_for(wanted.width)
        if step < LEAST_STEP or len(samples) < FEWEST_TO_DECIMATE:
            step = 1
        kept = next_fast_len(-(-len(samples) // step))
        size = kept * step
        count = min(next_fast_len(max(round(wanted.width * size), 1)), kept)
        middle = round(wanted.centre * size)
        if step > 1:
            series = decimated(samples, offset, unit, middle / size, step)
        else:
            series = scaled(samples, offset, unit)
        spectrum = around_bin(fft(series, kept, norm="forward"), middle, count)
        if step > 1:
            spectrum *= 1 / droop(count, size, step)
        return cls(spectrum, Band(middle / size, count / size), len(samples) * count // size)

    def samples(self, gains: np.ndarray | None = None) -> np.ndarray:
        """(length,), with the amplitude that they had, after a filter with these `gains`."""
        filtered = self.spectrum if gains is None else self.spectrum * gains
        return ifft(filtered, norm="forward")[: self.length]

    def at_its_bins(self, coarse: np.ndarray) -> np.ndarray:
        """float32: for each of its bins, the nearest of a `coarse` spectrum of the whole signal."""
        count = len(self.spectrum)
        step = self.band.width / count * len(coarse)
        lowest = self.band.centre * len(coarse) - count // 2 * step
        bins = np.arange(round(lowest), round(lowest + (count - 1) * step) + 1)
        stops = np.minimum(np.ceil((bins + 0.5 - lowest) / step), count).astype(int)
        stops[-1] = count
        levels = coarse.take(bins, mode="wrap").astype(np.float32)
        return around_bin(levels.repeat(np.diff(stops, prepend=0)), count // 2, count)


def around_bin(spectrum: np.ndarray, middle: int, count: int) -> np.ndarray:
    """So many bins of a circular spectrum, in the order of an FFT that has `middle` at 0 Hz."""
    parts = []
    for first, length in ((middle, count - count // 2), (middle - count // 2, count // 2)):
        part = spectrum[first % len(spectrum) :][:length]
        parts += [part, spectrum[: length - len(part)]]
    return np.concatenate(parts)


@compiled
def _opposite_bin(power: np.ndarray) -> int:
    """The middle of the longest stretch that holds no more than the share OUTSIDE of the power."""
    bins = len(power)
    below = np.empty(2 * bins)  # twice round the circle
    total = 0.0
    for index in range(bins):
        total += max(power[index], 0)
        below[index] = total
    for index in range(bins):
        below[bins + index] = total + below[index]
    start = longest = 0
    for first in range(bins):
        while longest < bins and below[first + longest] < below[first] + OUTSIDE * total:
            start = first
            longest += 1
    return (start + longest // 2) % bins


@compiled
def _edges(power: np.ndarray, first: int) -> tuple[float, float]:
    """In bins from the `first`, leaving OUTSIDE on each side. Without power, they are reversed.

    Noise makes the sum wander, so an edge is midway between its first and its last crossing.
    """
    bins = len(power)
    highest, lowest = np.zeros((2, bins + 1))  # of the sum up to each bin, and from there on
    total = peak = 0.0
    for index in range(bins):
        total += power[index + first - (bins if index + first >= bins else 0)]
        peak = total if total > peak else peak
        highest[index + 1], lowest[index + 1] = peak, total
    if total <= 0:
        return 1.0, 0.0
    least = total
    for index in range(bins, -1, -1):
        least = lowest[index] if lowest[index] < least else least
        highest[index] = (highest[index] + least) / 2
    return _crossing(highest, OUTSIDE * total), _crossing(highest, (1 - OUTSIDE) * total)


@inlined
def _crossing(rising: np.ndarray, level: float) -> float:
    """Where the sum below the bins reaches this level. A bin begins half a bin under its number."""
    before, after = 0, len(rising) - 1
    while after - before > 1:
        middle = (before + after) // 2
        before, after = (middle, after) if rising[middle] <= level else (before, middle)
    return before - 0.5 + (level - rising[before]) / (rising[after] - rising[before])

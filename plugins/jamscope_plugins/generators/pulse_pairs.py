"""Pairs of Gaussian pulses at random times, as a DME or TACAN beacon sends them."""

import numpy as np

from jamscope_plugins.generators.draws import inner_start, random_phasor

# A beacon's pulses are 12 µs apart. The other times are given in that unit, to hold at any rate.
SPACING_S = 12e-6
WIDTH = 3.5e-6 / SPACING_S  # at half of the amplitude
MEAN_INTERVAL = 1 / 2700 / SPACING_S  # from one pair to the next
PAIR_LENGTH = 2  # half a spacing before the first peak, the amplitude is 70 dB down


def pulse_pairs(
    count: int, spacing: float, fading_db: float, rng: np.random.Generator
) -> np.ndarray:
    """An envelope, complex64 (count,), with one pair or more. `spacing` is in samples."""
    length = int(PAIR_LENGTH * spacing)
    time = np.arange(length) / spacing
    pair = _gaussian(time - 0.5) + _gaussian(time - 1.5)

    # One pair is sure to be in view. The others lie at random intervals before and after it.
    in_view = inner_start(rng, count, length)
    earlier = in_view - _delays(in_view + length, spacing, rng)
    later = in_view + _delays(count - in_view, spacing, rng)
    envelope = np.zeros(count + 2 * length, np.complex64)
    for start in [*earlier, in_view, *later]:
        amplitude = 10 ** (-rng.uniform(0, fading_db) / 20)
        first = int(start + length)
        envelope[first : first + length] += amplitude * random_phasor(rng) * pair
    return envelope[length:-length]


def _gaussian(time: np.ndarray) -> np.ndarray:
    return np.asarray(0.5 ** ((2 * time / WIDTH) ** 2))


def _delays(longest: float, spacing: float, rng: np.random.Generator) -> np.ndarray:
    """The times of a Poisson process, in samples, with a dead time so that no pairs overlap."""
    most = int(longest / (PAIR_LENGTH * spacing))
    intervals = PAIR_LENGTH + rng.exponential(MEAN_INTERVAL - PAIR_LENGTH, most)
    delays = spacing * np.cumsum(intervals)
    return delays[delays < longest]

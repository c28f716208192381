"""A sweep's period and slope, where one window holds enough of it.

The period is that of the sweep's modulation. The slope comes from x[n + d] x*[n], whose frequency
is f[n + d] − f[n]: on a ramp it is a carrier, at d times the slope.
"""

from typing import NamedTuple

import numpy as np

from jamscope_plugins.kernels.fourier import fft
from jamscope_plugins.spectra.isolation import Cut
from jamscope_plugins.timing.modulation import lag_product, modulation, noise_power
from jamscope_plugins.timing.repetition import Repeat, first_repeat, similarities

WIDENING = 2.0  # keeps the harmonics that tell a rising pass from a falling one
# The period's peak is the first with this share of the highest. Through a narrow passband, a
# triangle's falling pass is much like its rising one, so its peak at half the period can be high.
NEARLY_HIGHEST_ONE_WAY = 0.5
NEARLY_HIGHEST_BOTH_WAYS = 0.8
MOST_PASSES = 2.5  # a period has two. A peak that lies further out may be a multiple of it
# In steps of the modulation. Its filter makes noise ring at 4 and 7, and a real period has 12.
SHORTEST_PERIOD = 8
LEAST_SIMILARITY = 0.4  # as a share of what the noise allows. Jitter takes the rest
LEAST_SIGMAS = 4.5  # of the similarity that noise gives by chance, at one of many lags

TRIED_CYCLES = np.geomspace(0.02, 0.3, 12)  # a sample: where the ramp's carrier is looked for
LOBE = np.array([0.25, 1.75])  # the slopes along a bent ramp, as shares of their mean
WIDTH_PENALTY = 0.25  # a lobe's power is divided by this power of its width, as wide ones hold more
CENTRINGS = 3  # times the lobe is moved to its centroid
BOTH_WAYS_SHARE = 0.55  # of one way's power in the other: between a slow flyback's ⅓ and 1
# Of the product's power. With less, the lobe may be a harmonic that coarse samples make.
LEAST_RAMP_SHARE = 0.65
SHORTEST_LAG = 2  # with less, a pass has under 10 samples of the cut, and shows no straight ramp


class Sweep(NamedTuple):
    period_s: float
    hz_per_s: float | None


class Ramp(NamedTuple):
    """A `slope` in cycles a sample². It is the rising one if the sweep goes `both_ways`."""

    slope: float | None
    both_ways: bool


def measure_sweep(cut: Cut) -> Sweep | None:
    """None if the sweep does not plainly repeat within the window."""
    found = modulation(cut.samples, WIDENING)
    if found is None:
        return None
    similarity = similarities(found.series)
    # The cut is about as wide as the sweep, so the modulation makes about one turn in a pass. Its
    # similarity halves in a sixth of that: a lag that is long, but mostly within one ramp.
    halving = int(np.argmax(similarity < found.signal_share / 2))
    lag = max(round(found.step * halving), 1)
    ramp = _ramp(cut.samples, lag)

    repeat = _repeat(similarity, ramp.both_ways)
    if repeat is None or repeat.period < SHORTEST_PERIOD:
        return None
    chance = (1 - found.signal_share) / np.sqrt(found.noise_bins)
    # A peak whose double is out of reach may be at half the period, with no higher one to show it.
    is_unconfirmed = ramp.both_ways and 2 * repeat.period > len(similarity)
    least = NEARLY_HIGHEST_BOTH_WAYS if is_unconfirmed else LEAST_SIMILARITY
    if repeat.similarity < max(least * found.signal_share, LEAST_SIGMAS * chance):
        return None
    period = repeat.period * found.step
    if ramp.slope is None or 2 * lag > period:
        return Sweep(period / cut.rate, None)
    # For 2 lags in each period, the lag spans a turn, and shows half of the slope on average.
    shown_share = 1 - lag / period if ramp.both_ways else 1
    return Sweep(period / cut.rate, ramp.slope / shown_share * cut.rate**2)


def _repeat(similarity: np.ndarray, both_ways: bool) -> Repeat | None:
    first = first_repeat(similarity, NEARLY_HIGHEST_ONE_WAY)
    if first is None or not both_ways:
        return first
    whole = first_repeat(similarity, NEARLY_HIGHEST_BOTH_WAYS)
    if whole is None or whole.period > MOST_PASSES * first.period:
        return None
    return whole


def _ramp(samples: np.ndarray, lag: int) -> Ramp:
    """From the centroid of the strongest lobe in the spectrum of the product at this `lag`."""
    count = len(samples)
    power = np.abs(fft(lag_product(samples, lag))) ** 2
    power -= noise_power(power)
    half = count // 2
    rising_and_falling = np.stack([power[1:half], power[:-half:-1]])
    totals = np.cumsum(rising_and_falling, axis=1)
    firsts, lasts = np.minimum(np.outer(LOBE, TRIED_CYCLES) * count, half - 2).astype(int)
    in_lobes = totals[:, lasts] - totals[:, firsts]

    best = np.argmax(in_lobes.max(axis=0) / TRIED_CYCLES**WIDTH_PENALTY)
    rising, falling = in_lobes[:, best]
    both_ways = min(rising, falling) > BOTH_WAYS_SHARE * max(rising, falling)
    is_falling = falling > rising and not both_ways
    side = rising_and_falling[int(is_falling)]
    centre = TRIED_CYCLES[best] * count
    for _ in range(CENTRINGS):
        first, last = (LOBE * centre).astype(int)
        lobe = side[first:last]
        total = lobe.sum()
        if total <= 0:
            return Ramp(None, both_ways)
        offset = lobe @ np.arange(len(lobe), dtype=np.float32) / total
        centre = 1 + first + min(max(float(offset), 0), len(lobe))
    cycles = centre / count
    in_ramps = 2 * total if both_ways else total
    if lag < SHORTEST_LAG or in_ramps < LEAST_RAMP_SHARE * power.sum():
        return Ramp(None, both_ways)
    return Ramp(float(-cycles if is_falling else cycles) / lag, both_ways)

"""The tests for pulses that are too short, or too clipped, to stand out by their power.

Two bits hold a pulse of any level to 2.5 times the noise's power. It still makes I and Q large at
the same moments, and for longer than noise does. Both tests take the converter's own values.
"""

from math import log, sqrt

import numpy as np

from jamscope_plugins.detectors.cfar.rarity import rare_level
from jamscope_plugins.kernels.compiled import compiled, inlined
from jamscope_plugins.kernels.fourier import rfft
from jamscope_plugins.kernels.vectors import (
    LANES,
    Vector,
    filled,
    imag,
    load_complex,
    real,
    split,
    summed,
)
from jamscope_plugins.spectra.framing import power
from jamscope_plugins.spectra.scaling import standardised

BLOCK = 256  # samples; each block loses its own mean, so that a wandering level counts for little
SIGMAS, WANDER_CORRELATION = 6, 0.01
LEAST_SPREAD = 1e-6  # keeps a correlation finite where a series is constant
RUN_LENGTHS = (8, 32, 128)  # in samples
WANDER_ODDS = 1.25  # a wandering level raises the odds of a value at full scale so far
# With an offset, one end of the scale is reached more often. Full scale then follows the slow part
# of the noise itself, and not its power, so neighbours are more alike by up to this factor.
LOPSIDED = 4
RUN_ROOM = 1.3  # over the rare level, since neighbours at full scale are more alike than others


def correlation_lengths(spectra: np.ndarray) -> np.ndarray:
    """(windows,): Σ|ρ|⁴ over all lags. So many products of squares are worth one independent."""
    correlations = power(rfft(spectra / spectra.sum(axis=1, keepdims=True)))
    return np.asarray(2 * np.sum(correlations**2, axis=1) - 1)


def swelling(values: np.ndarray, correlation_lengths: np.ndarray) -> np.ndarray:
    """Over 1 for each window (samples, 2) in which the squares of I and Q rise and fall together.

    Those of Gaussian noise correlate by ρ², where ρ is the correlation of I and Q themselves.
    """
    count = values.shape[1] // BLOCK * BLOCK
    centred = standardised(values[:, :count], has_offset=True)[0]
    excess = np.empty(len(values))
    _correlate_squares(centred.view(np.float32), excess)
    deviations = np.sqrt(correlation_lengths / count)
    return np.asarray(excess / (SIGMAS * deviations + WANDER_CORRELATION))


def saturation(values: np.ndarray, correlation_length: float) -> float:
    """Over 1 if too many of some run's values (samples, 2) are at full scale.

    Of n independent values, the share a is there with a probability under exp(−n D(a ‖ p)), where
    p is the usual share and D is the Kullback–Leibler divergence.
    """
    counts = np.empty(len(values), np.int32)
    lopsidedness = _count_extremes(values, values.min(), values.max(), counts)
    share = int(counts[-1]) / values.size
    usual = WANDER_ODDS * share / (1 + (WANDER_ODDS - 1) * share)
    surprise = 0.0
    for length in RUN_LENGTHS:
        highest = int((counts[length:] - counts[:-length]).max()) / (2 * length)
        if highest > usual:
            surprise = max(surprise, 2 * length * _divergence(highest, usual))
    surprise /= correlation_length * (1 + LOPSIDED * lopsidedness)
    return float(surprise / (RUN_ROOM * rare_level(len(values))))


def _divergence(share: float, usual: float) -> float:
    of_the_rest = (1 - share) * log((1 - share) / (1 - usual)) if share < 1 else 0.0
    return share * log(share / usual) + of_the_rest


@compiled
def _count_extremes(values: np.ndarray, lowest: float, highest: float, counts: np.ndarray) -> float:
    """Up to each sample. Returns the lopsidedness, from 0 if both ends are reached alike to 1."""
    tops, extremes = np.zeros((2, 2), np.int64)  # of I and of Q
    total = 0
    for index in range(len(values)):
        for rail in range(2):
            is_top = values[index, rail] == highest
            is_extreme = is_top | (values[index, rail] == lowest)
            tops[rail] += is_top
            extremes[rail] += is_extreme
            total += is_extreme
        counts[index] = total
    of_i, of_q = tops[0] / max(extremes[0], 1), tops[1] / max(extremes[1], 1)
    return ((2 * of_i - 1) ** 2 + (2 * of_q - 1) ** 2) / 2


@compiled
def _correlate_squares(iq: np.ndarray, excess: np.ndarray) -> None:
    """How far the squares correlate beyond ρ², in each row of I and Q in turn, whose mean is 0."""
    width = iq.shape[1]
    for row in range(len(iq)):
        ii = qq = i_q = filled(0)
        squares_ii = squares_qq = squares_iq = filled(0)
        for block in range(row * width, (row + 1) * width, 2 * BLOCK):
            i_energy = q_energy = filled(0)
            for at in range(block, block + 2 * BLOCK, 2 * LANES):
                z = split(load_complex(iq, at))
                i_energy = i_energy + real(z) * real(z)
                q_energy = q_energy + imag(z) * imag(z)
                i_q = i_q + real(z) * imag(z)
            ii, qq = ii + i_energy, qq + q_energy
            i_mean, q_mean = summed(i_energy) / BLOCK, summed(q_energy) / BLOCK
            for at in range(block, block + 2 * BLOCK, 2 * LANES):
                z = split(load_complex(iq, at))
                i_change, q_change = real(z) * real(z) - i_mean, imag(z) * imag(z) - q_mean
                squares_ii = squares_ii + i_change * i_change
                squares_qq = squares_qq + q_change * q_change
                squares_iq = squares_iq + i_change * q_change
        of_squares = _correlation(squares_iq, squares_ii, squares_qq)
        excess[row] = of_squares - _correlation(i_q, ii, qq) ** 2


@inlined
def _correlation(products: Vector, first_squares: Vector, second_squares: Vector) -> float:
    spread = float(summed(first_squares)) * float(summed(second_squares))
    return summed(products) / sqrt(spread + LEAST_SPREAD)

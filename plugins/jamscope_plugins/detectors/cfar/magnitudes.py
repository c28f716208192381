"""The tests for pulses that are too short, or too clipped, to stand out by their power.

Two bits hold a pulse of any level to 2.5 times the noise's power. It still makes I and Q large at
the same moments, and for longer than noise does. Both tests take the converter's own values.
"""

import numpy as np
import scipy.fft
import scipy.special

from jamscope_plugins.detectors.cfar.frames import TINY
from jamscope_plugins.detectors.cfar.rarity import rare_level
from jamscope_plugins.spectra.framing import power

BLOCK = 256  # samples; each block loses its own mean, so that a wandering level counts for little
SIGMAS, WANDER_CORRELATION = 6, 0.01
RUN_LENGTHS = (8, 32, 128)  # in samples
WANDER_ODDS = 1.25  # a wandering level raises the odds of a value at full scale so far
# With an offset, one end of the scale is reached more often. Full scale then follows the slow part
# of the noise itself, and not its power, so neighbours are more alike by up to this factor.
LOPSIDED = 4
RUN_ROOM = 1.3  # over the rare level, since neighbours at full scale are more alike than others


def correlation_lengths(spectra: np.ndarray) -> np.ndarray:
    """(windows,): Σ|ρ|⁴ over all lags. So many products of squares are worth one independent."""
    correlations = power(scipy.fft.rfft(spectra / spectra.sum(axis=1, keepdims=True)))
    return np.asarray(2 * np.sum(correlations**2, axis=1) - 1)


def swelling(values: np.ndarray, correlation_length: float) -> float:
    """Over 1 if the squares of I and Q (samples, 2) rise and fall together.

    Those of Gaussian noise correlate by ρ², where ρ is the correlation of I and Q themselves.
    """
    count = len(values) // BLOCK * BLOCK
    rails = np.array(values[:count].T, np.float32, order="C")
    rails -= rails.mean(axis=1, keepdims=True)
    rails /= np.abs(rails).max() or 1
    squares = np.square(rails).reshape(2, -1, BLOCK)
    squares -= squares.mean(axis=2, keepdims=True)
    excess = _correlation(*squares.reshape(2, -1)) - _correlation(*rails) ** 2
    deviation = (correlation_length / count) ** 0.5
    return float(excess / (SIGMAS * deviation + WANDER_CORRELATION))


def saturation(values: np.ndarray, correlation_length: float) -> float:
    """Over 1 if too many of some run's values (samples, 2) are at full scale.

    Of n independent values, the share a is there with a probability under exp(−n D(a ‖ p)), where
    p is the usual share and D is the Kullback–Leibler divergence.
    """
    is_top = values == values.max()
    is_extreme = is_top | (values == values.min())
    counts = np.cumsum(is_extreme.ravel(), dtype=np.int32)[1::2]
    tops = np.count_nonzero(is_top, axis=0) / np.maximum(np.count_nonzero(is_extreme, axis=0), 1)
    lopsidedness = float(np.mean((2 * tops - 1) ** 2))
    share = counts[-1] / values.size
    usual = WANDER_ODDS * share / (1 + (WANDER_ODDS - 1) * share)
    sizes = 2 * np.array(RUN_LENGTHS)
    highest = np.array([(counts[n:] - counts[:-n]).max() for n in RUN_LENGTHS]) / sizes
    highest = np.maximum(highest, usual)
    divergences = scipy.special.rel_entr([highest, 1 - highest], [[usual], [1 - usual]]).sum(axis=0)
    surprise = np.max(sizes * divergences) / (correlation_length * (1 + LOPSIDED * lopsidedness))
    return float(surprise / (RUN_ROOM * rare_level(len(values))))


def _correlation(first: np.ndarray, second: np.ndarray) -> float:
    """Of two series whose means are 0."""
    return float(first @ second) / (float(first @ first) * float(second @ second) + TINY) ** 0.5

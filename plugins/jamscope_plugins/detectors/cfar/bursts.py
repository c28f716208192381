"""The test for bursts: the power of the whole band, averaged over runs of several widths."""

import numpy as np

from jamscope_plugins.detectors.cfar.bins import TINY
from jamscope_plugins.detectors.cfar.rarity import rare_level
from jamscope_plugins.kernels.compiled import compiled
from jamscope_plugins.kernels.vectors import LANES, filled, largest, load, maximum
from jamscope_plugins.spectra.framing import power

WIDTHS = np.array([2, 6, 16, 64, 256])  # in samples
# Whitening is limited, so w samples are worth fewer independent ones: w times the flatness of their
# spectrum. These leave room for the error of that spectrum.
FLATNESS_TRUSTED, MOST_INDEPENDENT = 0.8, 0.6
TAIL_WEIGHT = 0.6  # of the bound's last term, which is far from tight; empirical
# The level of real noise wanders, with the gain and with signals too faint to show. A wander of
# 1 dB RMS stays under this excess power.
LEAST_EXCESS = 1.5


def burstiness(white: np.ndarray, spectra: np.ndarray) -> np.ndarray:
    """(windows,), from whitened samples (windows, samples) and their spectra (windows, bins).

    The mean of w exponential values passes 1 + √(2t/w) + t/w with a probability under e⁻ᵗ.
    """
    powers = power(white)
    powers *= 1 / (np.einsum("ws->w", powers)[:, None] / white.shape[1] + TINY)
    highest = np.empty((len(white), len(WIDTHS)), np.float32)
    _fill_highest_excess(powers, WIDTHS, highest)

    flatness = spectra.mean(axis=1) ** 2 / (np.mean(spectra**2, axis=1) + TINY)
    shares = np.minimum(FLATNESS_TRUSTED * flatness, MOST_INDEPENDENT)
    independent = np.maximum(np.outer(shares, WIDTHS), 1)
    tail = rare_level(white.shape[1]) / independent
    thresholds = np.maximum(np.sqrt(2 * tail) + TAIL_WEIGHT * tail, LEAST_EXCESS)
    return np.asarray((highest / thresholds).max(axis=1))


@compiled
def _fill_highest_excess(powers: np.ndarray, widths: np.ndarray, highest: np.ndarray) -> None:
    """The most by which a run's mean is over 1. `powers` is overwritten by the excess so far."""
    windows, count = powers.shape
    for row in range(windows):
        total = np.float32(0)
        for index in range(count):
            total += powers[row, index] - np.float32(1)
            powers[row, index] = total
        for column, width in enumerate(widths):
            most = filled(0)
            for start in range(0, count - width, LANES):
                first = row * count + min(start, count - width - LANES)
                most = maximum(most, load(powers, first + width) - load(powers, first))
            highest[row, column] = largest(most) / width

"""The bins of a window's spectrum, and their levels."""

from math import log10

import numpy as np

BINS = 256  # fine enough to tell a carrier from narrow noise, and to leave 31 frames in a window
SHORT_BINS, SHORTEST_BINS = 64, 16  # of the frames in which signals come and go
CENTRE = BINS // 2
FREQUENCIES = (np.arange(BINS) - CENTRE) / BINS  # in shares of the rate
MIRRORED = -np.arange(BINS) % BINS  # the bin of the opposite frequency
DC_REACH = 2  # bins; the main lobe of a Hann frame
BESIDE_CENTRE = 24  # bins from 0 Hz, where a skirt has mostly fallen
TINY = 1e-12  # keeps ratios and logs finite, beside a window's power of 1


def bins_near_dc(real: bool) -> np.ndarray:
    """Those that the receiver's offset and the top of its skirt fill. Real samples start at DC."""
    return (np.arange(-DC_REACH, DC_REACH + 1) + (0 if real else CENTRE)) % BINS


def beside_centre(spectra: np.ndarray) -> np.ndarray:
    """(windows, 2): the bin to each side of the skirt."""
    return spectra[:, [CENTRE - BESIDE_CENTRE, CENTRE + BESIDE_CENTRE]]


def total_power(spectrum: np.ndarray) -> float:
    """Of one spectrum (bins,)."""
    return float(spectrum.sum()) / BINS


def decibels(ratios: np.ndarray) -> np.ndarray:
    return 10 * np.log10(ratios + TINY)


def ratio_db(power: float, reference: float = 1) -> float:
    return 10 * log10(power / reference + TINY)


def from_decibels(level_db: float) -> float:
    return 10 ** (level_db / 10)

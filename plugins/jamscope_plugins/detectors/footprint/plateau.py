"""A part of the mean spectrum that stands over the rest.

For a spectrum of n independent cells with two levels, the log of the likelihood ratio against one
level is n (ln m − a ln m₁ − (1 − a) ln m₀). The share a of the bins has the mean m₁, the rest has
m₀, and all together have m. Every arc of the circle is tried.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from jamscope_plugins.kernels.compiled import compiled, uint
from jamscope_plugins.spectra.band import Band
from jamscope_plugins.spectra.order import median

LOG_RARITY = 19  # noise gives so high a ratio, in any arc, in under one window of 10⁴
WIDEST = 0.9  # of the rate; the rest must be enough to measure the noise in
WIDTH_STEP = 1.25
TINY = 1e-12  # of the mean power, so that a noiseless signal has a finite ratio
# A receiver's own passband is at least so wide at half power, and so near to the centre. Noise of
# that shape is a jammer only if it is narrower than WIDEST_JAMMER, and if beside it the spectrum
# falls to a flat floor, or further than a receiver's filter does within the band.
PASSBAND, PASSBAND_OFFSET, WIDEST_JAMMER = 0.72, 0.06, 0.82
FLAT_DB, FLOOR_DB, DEEPEST_ROLL_OFF_DB = 1.5, 5.0, 40.0


class Plateau(NamedTuple):
    """The numbers of its `bins`, in a spectrum of `size`."""

    bins: np.ndarray
    size: int

    @property
    def band(self) -> Band:
        low = (self.bins[0] - 0.5) / self.size
        return Band.between(low, low + len(self.bins) / self.size)

    @property
    def others(self) -> np.ndarray:
        """The rest of the circle, in order."""
        return (self.bins[-1] + 1 + np.arange(self.size - len(self.bins))) % self.size


def find_plateau(spectrum: np.ndarray, cells: float, contrast: float) -> Plateau | None:
    """The likeliest that is `contrast` times the rest, in a spectrum from so many `cells`."""
    size = len(spectrum)
    log_ratio, first, width = _likeliest_arc(spectrum, _widths(size), contrast)
    if cells * log_ratio < LOG_RARITY:
        return None
    return Plateau(np.arange(first, first + width) % size, size)


def is_passband(plateau: Plateau, spectrum: np.ndarray) -> bool:
    top = median(spectrum[plateau.bins])
    width = np.mean(spectrum > top / 2)
    if width < PASSBAND or abs(plateau.band.centre) > PASSBAND_OFFSET:
        return False
    if width > WIDEST_JAMMER:
        return True
    first, *middle, last = np.array_split(spectrum[plateau.others], 4)
    sides = median(np.concatenate([first, last]))
    bottom = median(np.concatenate(middle))
    is_flat = sides < bottom * 10 ** (FLAT_DB / 10)
    depth_db = 10 * np.log10(top / bottom)
    return bool(depth_db < (FLOOR_DB if is_flat else DEEPEST_ROLL_OFF_DB))


@lru_cache(32)
def _widths(size: int) -> np.ndarray:
    """They are finest for the narrowest arcs, and for the widest."""
    steps = np.geomspace(1, size / 2, int(np.log(size / 2) / np.log(WIDTH_STEP)) + 1).round()
    widths = np.unique(np.concatenate([steps, size - steps]).astype(int))
    return widths[widths <= WIDEST * size]


@compiled
def _likeliest_arc(
    spectrum: np.ndarray, widths: np.ndarray, contrast: float
) -> tuple[float, int, int]:
    """Its log ratio for one cell, its first bin and its width.

    Of the arcs of one width, the one with the most power has the highest ratio.
    """
    size = len(spectrum)
    below = np.zeros(2 * size + 1)  # twice round the circle
    for index in range(size):
        below[index + 1] = below[index] + spectrum[index]
    total = below[size]
    for index in range(size):
        below[size + index + 1] = total + below[index + 1]
    best_ratio, best_width = 0.0, 1
    for width in widths:
        most = 0.0
        for first in range(size):
            arc = below[uint(first + width)] - below[first]
            most = arc if arc > most else most
        share = width / size
        inside = most / total / share
        outside = max((1 - most / total) / (1 - share), TINY)
        log_ratio = -(share * math.log(inside) + (1 - share) * math.log(outside))
        if inside >= contrast * outside and log_ratio > best_ratio:
            best_ratio, best_width = log_ratio, width
    best_first = 0
    for first in range(size):
        arc = below[first + best_width] - below[first]
        if arc > below[best_first + best_width] - below[best_first]:
            best_first = first
    return best_ratio, best_first, best_width

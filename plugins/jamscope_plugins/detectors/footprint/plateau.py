"""A part of the mean spectrum that stands over the rest.

For a spectrum of n independent cells with two levels, the log of the likelihood ratio against one
level is n (ln m − a ln m₁ − (1 − a) ln m₀). The share a of the bins has the mean m₁, the rest has
m₀, and all together have m. Every arc of the circle is tried.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from jamscope_plugins.spectra.band import Band

LOG_RARITY = 19  # noise gives so high a ratio, in any arc, in under one window of 10⁴
WIDEST = 0.9  # of the rate; the rest must be enough to measure the noise in
WIDTH_STEP = 1.25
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
    widths = _widths(size)
    below = np.concatenate([[0], np.cumsum(np.tile(spectrum / spectrum.mean(), 2), dtype=float)])
    sums = below[np.arange(size) + widths] - below[:size]
    inside = np.maximum(sums / widths, 1e-12, dtype=np.float32)
    outside = np.maximum((size - sums) / (size - widths), 1e-12, dtype=np.float32)
    shares = (widths / size).astype(np.float32)
    log_ratios = -cells * (shares * np.log(inside) + (1 - shares) * np.log(outside))
    log_ratios[inside < contrast * outside] = 0
    row, first = np.unravel_index(log_ratios.argmax(), log_ratios.shape)
    if log_ratios[row, first] < LOG_RARITY:
        return None
    return Plateau((first + np.arange(widths[row, 0])) % size, size)


def is_passband(plateau: Plateau, spectrum: np.ndarray) -> bool:
    top = np.median(spectrum[plateau.bins])
    width = np.mean(spectrum > top / 2)
    if width < PASSBAND or abs(plateau.band.centre) > PASSBAND_OFFSET:
        return False
    if width > WIDEST_JAMMER:
        return True
    first, *middle, last = np.array_split(spectrum[plateau.others], 4)
    sides = np.median(np.concatenate([first, last]))
    bottom = np.median(np.concatenate(middle))
    is_flat = sides < bottom * 10 ** (FLAT_DB / 10)
    depth_db = 10 * np.log10(top / bottom)
    return bool(depth_db < (FLOOR_DB if is_flat else DEEPEST_ROLL_OFF_DB))


@lru_cache(32)
def _widths(size: int) -> np.ndarray:
    """(widths, 1). They are finest for the narrowest arcs, and for the widest."""
    steps = np.geomspace(1, size / 2, int(np.log(size / 2) / np.log(WIDTH_STEP)) + 1).round()
    widths = np.unique(np.concatenate([steps, size - steps]).astype(int))
    return widths[widths <= WIDEST * size, None]

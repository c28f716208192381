"""Cutting what stands over the background into separate bands."""

from itertools import pairwise

import numpy as np

from jamscope_plugins.detectors.cfar.bins import BINS, decibels, from_decibels
from jamscope_plugins.kernels.compiled import compiled
from jamscope_plugins.spectra.circular import closing, opening

OCCUPIED_DB = 3.5  # over the background; a smoothed bin of noise scatters by 0.5 dB
OCCUPIED = from_decibels(OCCUPIED_DB)
# Steady noise is a signal if it is this high over the background, and has this much of the noise's
# power. The satellites' hump and the rounded top of a passband reach 6.5 dB between them.
STEADY_HEIGHT, STEADY_POWER = from_decibels(7.5), 0.4
# Gaps under this many bins lie within one signal: between the lines of a sweep that repeats every
# 16 samples, or between the lobes of a keyed carrier.
BRIDGED = 15
VALLEY_DB = 15  # two peaks are two bands if the spectrum between them falls so far under both
# Between two peaks that are each wider than a line, a valley counts however narrow it is.
PLATEAU_BINS, PLATEAU_VALLEY_DB = 11, 11


def steady_margins(spectra: np.ndarray, background: np.ndarray, sensitivity: float) -> np.ndarray:
    """Over 1 for each spectrum (..., bins) that, in some bins, stands out as no receiver's does."""
    heights = spectra / background
    excess = ((spectra - background) * (heights > OCCUPIED)).sum(axis=-1)
    by_power = sensitivity * excess / background.sum(axis=-1) / STEADY_POWER
    return np.asarray(np.minimum(heights.max(axis=-1) / STEADY_HEIGHT, by_power))


def find_bands(height: np.ndarray, spectrum: np.ndarray) -> list[np.ndarray]:
    """A mask (bins,) for each band, given each bin's `height` as a ratio to the background."""
    if height.max() <= OCCUPIED:
        return []
    closed_db = closing(decibels(height), BRIDGED)
    # Starting at the lowest bin, no band wraps. If that is occupied too, start at the band's edge.
    lowest = int(closed_db.argmin())
    first = lowest if closed_db[lowest] < closed_db[0] - OCCUPIED_DB else 0
    order = np.arange(first - BINS, first)
    levels_db = closed_db[order]
    plateaus_db = opening(decibels(spectrum), PLATEAU_BINS)[order]
    bands = []
    for run_start, run_stop in runs_of(levels_db > OCCUPIED_DB):
        run = slice(run_start, run_stop)
        valleys = _valleys(plateaus_db[run], PLATEAU_VALLEY_DB)
        valleys = valleys or _valleys(levels_db[run], VALLEY_DB)
        cuts = [run_start, *(run_start + valley for valley in valleys), run_stop]
        for start, stop in pairwise(cuts):
            mask = np.zeros(BINS, bool)
            mask[order[start:stop]] = True
            bands.append(mask)
    return bands


def runs_of(mask: np.ndarray) -> list[tuple[int, int]]:
    """The start and the stop of each run of true values. None wraps."""
    padded = np.zeros(len(mask) + 2, bool)
    padded[1:-1] = mask
    edges = (padded[1:] != padded[:-1]).nonzero()[0].tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


@compiled
def _valleys(levels_db: np.ndarray, depth_db: float) -> list[int]:
    """The lowest point between each two peaks that are separate."""
    valleys = []
    peak_db = lowest_db = levels_db[0]
    lowest = 0
    for index, level_db in enumerate(levels_db):
        if peak_db - lowest_db >= depth_db and level_db - lowest_db >= depth_db:
            valleys.append(lowest)
            peak_db = lowest_db = level_db
        elif level_db > peak_db:
            peak_db = lowest_db = level_db
        elif level_db < lowest_db:
            lowest_db, lowest = level_db, index
    return valleys

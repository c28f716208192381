"""Cutting what stands over the background into separate bands."""

from itertools import pairwise

import numpy as np
from scipy import ndimage

from jamscope_plugins.detectors.cfar.frames import BINS, decibels

OCCUPIED_DB = 3.5  # over the background; a smoothed bin of noise scatters by 0.5 dB
# Gaps under this many bins lie within one signal: between the lines of a sweep that repeats every
# 16 samples, or between the lobes of a keyed carrier.
BRIDGED = 15
VALLEY_DB = 15  # two peaks are two bands if the spectrum between them falls so far under both


def find_bands(height: np.ndarray) -> list[np.ndarray]:
    """A mask (bins,) for each band, given each bin's `height` as a ratio to the background."""
    closed_db = ndimage.grey_closing(decibels(height), BRIDGED, mode="wrap")
    # Starting at the lowest bin, no band wraps. If that is occupied too, start at the band's edge.
    first = int(closed_db.argmin()) if closed_db.min() < closed_db[0] - OCCUPIED_DB else 0
    order = np.roll(np.arange(BINS), -first)
    levels_db = closed_db[order]
    labels, _ = ndimage.label(levels_db > OCCUPIED_DB)
    bands = []
    for (run,) in ndimage.find_objects(labels):
        cuts = [0, *_valleys(levels_db[run].tolist()), run.stop - run.start]
        for start, stop in pairwise(cuts):
            mask = np.zeros(BINS, bool)
            mask[order[run][start:stop]] = True
            bands.append(mask)
    return bands


def _valleys(levels_db: list[float]) -> list[int]:
    """The lowest point between each two peaks that are separate."""
    valleys = []
    peak_db = lowest_db = levels_db[0]
    lowest = 0
    for index, level_db in enumerate(levels_db):
        if min(peak_db, level_db) - lowest_db >= VALLEY_DB:
            valleys.append(lowest)
            peak_db = lowest_db = level_db
        elif level_db > peak_db:
            peak_db = lowest_db = level_db
        elif level_db < lowest_db:
            lowest_db, lowest = level_db, index
    return valleys

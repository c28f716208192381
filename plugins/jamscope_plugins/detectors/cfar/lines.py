"""Steady lines in the spectrum: a jammer's carriers, and the receiver's own spurs."""

from collections.abc import Iterable
from math import inf
from typing import NamedTuple

import numpy as np

from jamscope_plugins.detectors.cfar.bins import BINS, CENTRE, FREQUENCIES, TINY, bins_near_dc
from jamscope_plugins.spectra.circular import opening, running_max

SURROUNDINGS = 9  # bins; a Hann main lobe has four, and a carrier may drift over a few more
PROMINENCE = 4  # a line's peak over its surroundings; the mean of 31 frames of noise never has it
FLANK, NARROWNESS = 3, 6  # so many bins from its peak, a line has fallen so many times
MAIN_LOBE = np.arange(1 - FLANK, FLANK)  # the bins between the flanks, counted from the peak
# In each run of three frames, a steady line keeps this share of its usual power. A hop or a pulse
# does not. The median of a brief one is the noise's, so the usual is at least a share of the mean.
STEADY_SHARE, LEAST_USUAL = 0.35, 0.5
# Near DC a skirt can pass for a line, and centre.py decides. But where all lines together hold this
# share of the power, or those away from DC the second, there is more than a skirt and spurs.
LINES_SHARE, OTHER_LINES_SHARE = 0.85, 0.5
SHORTEST_REACH, LONGEST_REACH = 2, 12  # of a line's leakage, in bins to each side


class Line(NamedTuple):
    """Its `frequency` is a share of the rate, and its `power` a share of the window's.

    It outweighs its surroundings for `reach` bins to each side. Its `certainty` is its evidence
    over the threshold, where that is in doubt. It `is_new` if there is a baseline, which lacks it.
    """

    frequency: float
    power: float
    reach: int
    certainty: float = inf
    is_new: bool = False

    @property
    def peak_bin(self) -> int:
        return round(self.frequency * BINS + CENTRE) % BINS


def find_lines(cells: np.ndarray, spectra: np.ndarray, real: bool) -> list[list[Line]]:
    """For each window, strongest first. `cells` is power (windows, frames, bins)."""
    surroundings = opening(spectra, SURROUNDINGS) + TINY
    is_peak = spectra >= running_max(spectra, len(MAIN_LOBE))
    is_peak &= spectra > PROMINENCE * surroundings
    rows, peaks = np.nonzero(is_peak)

    near = (peaks[:, None] + np.arange(-FLANK, FLANK + 1)) % BINS
    shapes = spectra[rows[:, None], near]  # (peaks, 7), with the peak in the middle
    excess = np.maximum(shapes - surroundings[rows, peaks, None], 0)
    is_narrow = excess[:, FLANK] > NARROWNESS * np.minimum(excess[:, 0], excess[:, -1])
    over_time = cells[rows[:, None], :, near[:, 1:-1]].sum(axis=1)
    is_line = is_narrow & _is_steady(over_time)

    main_lobes = excess[:, 1:-1]
    powers = main_lobes.sum(axis=1)
    centroids = (main_lobes * MAIN_LOBE).sum(axis=1) / powers
    frequencies = FREQUENCIES[peaks] + centroids / BINS
    is_line &= ~_may_be_skirt(rows, peaks, powers * is_line / BINS, real)
    heights = powers / (_medians(spectra)[rows] + TINY)

    lines: list[list[Line]] = [[] for _ in spectra]
    found = [values[is_line].tolist() for values in (rows, frequencies, powers / BINS, heights)]
    for row, frequency, power, height in zip(*found, strict=True):
        lines[row].append(Line(frequency, power, reach_of(height)))
    return [strongest_first(own) for own in lines]


def strongest_first(lines: Iterable[Line]) -> list[Line]:
    return sorted(lines, key=lambda line: -line.power)


def reach_of(height: float) -> int:
    """How many bins a line leaks over the noise, given its peak over the noise in one bin.

    Hann's side lobes fall to 1 / (πk³)² of the peak at k bins. One more bin allows for drift.
    """
    bins: int = round((height / np.pi**2) ** (1 / 6) + 1)
    return min(max(bins, SHORTEST_REACH), LONGEST_REACH)


def covered_by(lines: Iterable[Line], further: int = 0) -> np.ndarray:
    """A mask (bins,) of their reach, and of so many bins `further` to each side."""
    mask = np.zeros(BINS, bool)
    for line in lines:
        reach = line.reach + further
        first = (line.peak_bin - reach) % BINS
        stop = first + 2 * reach + 1
        mask[first:stop] = True
        if stop > BINS:
            mask[: stop - BINS] = True
    return mask


def _may_be_skirt(
    rows: np.ndarray, peaks: np.ndarray, shares: np.ndarray, real: bool
) -> np.ndarray:
    """For each peak, given its window's row, its bin and its share of that window's power."""
    is_near_dc = (peaks[:, None] == bins_near_dc(real)).any(axis=1)
    of_all = np.bincount(rows, shares)[rows]
    of_others = np.bincount(rows, shares * ~is_near_dc)[rows]
    return np.asarray(is_near_dc & (of_all <= LINES_SHARE) & (of_others <= OTHER_LINES_SHARE))


def _is_steady(over_time: np.ndarray) -> np.ndarray:
    """(peaks,), from the power (peaks, frames). At the ends, a run counts its outer frame twice."""
    padded = np.concatenate([over_time[:, :1], over_time, over_time[:, -1:]], axis=1)
    runs = (padded[:, :-2] + padded[:, 1:-1] + padded[:, 2:]) / 3
    usual = np.maximum(_medians(over_time), LEAST_USUAL * over_time.mean(axis=1))
    return np.asarray(runs.min(axis=1) > STEADY_SHARE * usual)


def _medians(values: np.ndarray) -> np.ndarray:
    """Of each row. For such short ones, sorting is several times faster than np.median."""
    ordered = np.sort(values)
    middle = values.shape[1] // 2
    return np.asarray((ordered[:, middle] + ordered[:, -1 - middle]) / 2)

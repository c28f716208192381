"""Steady lines in the spectrum: a jammer's carriers, and the receiver's own spurs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from jamscope_plugins.detectors.cfar.frames import BINS, CENTRE, FREQUENCIES, TINY, bins_near_dc

SURROUNDINGS = 9  # bins; a Hann main lobe has four, and a carrier may drift over a few more
PROMINENCE = 4  # a line's peak over its surroundings; the mean of 31 frames of noise never has it
FLANK, NARROWNESS = 3, 6  # so many bins from its peak, a line has fallen so many times
# In each run of three frames, a steady line keeps this share of its power. A hop or a pulse does not.
STEADY_FRAMES, STEADY_SHARE = 3, 0.35
# Near DC a skirt can pass for a line, and centre.py decides. But where all lines together hold this
# share of the power, or those away from DC the second, there is more than a skirt and spurs.
LINES_SHARE, OTHER_LINES_SHARE = 0.85, 0.5
SHORTEST_REACH, LONGEST_REACH = 2, 12  # of a line's leakage, in bins to each side


class Line(NamedTuple):
    """Its `frequency` is a share of the rate, and its `power` a share of the window's."""

    frequency: float
    power: float
    reach: int

    @property
    def peak_bin(self) -> int:
        return round(self.frequency * BINS + CENTRE) % BINS

    @property
    def bins(self) -> np.ndarray:
        """Those in which it outweighs its surroundings."""
        return np.arange(self.peak_bin - self.reach, self.peak_bin + self.reach + 1) % BINS


def find_lines(cells: np.ndarray, spectra: np.ndarray, real: bool) -> list[list[Line]]:
    """For each window, strongest first. `cells` is power (windows, frames, bins)."""
    surroundings = ndimage.grey_opening(spectra, (1, SURROUNDINGS), mode="wrap") + TINY
    is_peak = spectra >= ndimage.maximum_filter1d(spectra, 2 * FLANK - 1, mode="wrap")
    is_peak &= spectra > PROMINENCE * surroundings
    rows, peaks = np.nonzero(is_peak)

    near = (peaks[:, None] + np.arange(-FLANK, FLANK + 1)) % BINS
    shapes = spectra[rows[:, None], near]  # (peaks, 7), with the peak in the middle
    floors = surroundings[rows, peaks]
    excess = np.maximum(shapes - floors[:, None], 0)
    is_narrow = excess[:, FLANK] > NARROWNESS * np.minimum(excess[:, 0], excess[:, -1])
    over_time = cells[rows[:, None], :, near[:, 1:-1]].sum(axis=1)
    is_line = is_narrow & _is_steady(over_time)

    main_lobes = excess[:, 1:-1]
    powers = main_lobes.sum(axis=1)
    shifts = main_lobes @ np.arange(1 - FLANK, FLANK) / powers  # the centroid, in bins
    frequencies = FREQUENCIES[peaks] + shifts / BINS
    is_near_dc = np.isin(peaks, bins_near_dc(real))
    shares = np.bincount(rows, powers * is_line, len(spectra)) / BINS
    other_shares = np.bincount(rows, powers * is_line * ~is_near_dc, len(spectra)) / BINS
    is_line &= ~is_near_dc | ((shares > LINES_SHARE) | (other_shares > OTHER_LINES_SHARE))[rows]
    usual = np.median(spectra, axis=1) + TINY
    lines: list[list[Line]] = [[] for _ in spectra]
    for index in np.argsort(-powers):
        if is_line[index]:
            row = rows[index]
            reach = reach_of(powers[index] / usual[row])
            lines[row].append(Line(float(frequencies[index]), float(powers[index] / BINS), reach))
    return lines


def reach_of(height: float) -> int:
    """How many bins a line leaks over the noise, given its peak over the noise in one bin.

    Hann's side lobes fall to 1 / (πk³)² of the peak at k bins. One more bin allows for drift.
    """
    bins = (height / np.pi**2) ** (1 / 6) + 1
    return int(np.clip(round(bins), SHORTEST_REACH, LONGEST_REACH))


def covered_by(lines: Sequence[Line]) -> np.ndarray:
    """A mask (bins,)."""
    mask = np.zeros(BINS, bool)
    for line in lines:
        mask[line.bins] = True
    return mask


def _is_steady(over_time: np.ndarray) -> np.ndarray:
    """(peaks,), from the power (peaks, frames)."""
    runs = ndimage.uniform_filter1d(over_time, STEADY_FRAMES, mode="nearest")
    return runs.min(axis=1, initial=np.inf) > STEADY_SHARE * np.median(over_time, axis=1).clip(
        over_time.mean(axis=1) / 2
    )

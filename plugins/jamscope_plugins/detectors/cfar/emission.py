"""A part of a window's spectrum that comes from one source."""

from collections.abc import Sequence
from functools import cached_property

import attrs
import numpy as np

from jamscope_plugins.detectors.cfar.bins import BINS, FREQUENCIES, from_decibels, total_power
from jamscope_plugins.detectors.cfar.lines import Line, covered_by, strongest_first

# What folds round the band's edge is left out of the band, if it is under this share of the power.
FOLDED_SHARE = 0.35
FAR_EDGE, FAR_SHARE = 0.4, 0.1  # so is a separate part, from so far out and under this share
COMB_SHARE = 0.8  # of the power lies in the teeth of a comb that may be a set of carriers
WEAKEST_TOOTH = 0.05  # of the strongest; a weaker one may be a product


@attrs.frozen(eq=False)
class Emission:
    """`density` (bins,) is its power over the background in the `bins` (a mask) that it holds.

    `outline` (bins,) is its height over that background, from which its edges are taken. `margin`
    is its evidence over the threshold. If it is made of `lines` alone, they are listed. A wider
    one lists the `teeth` of any comb in it. If it has a `core`, the rest is a copy of that.
    """

    bins: np.ndarray
    density: np.ndarray
    outline: np.ndarray
    margin: float
    lines: Sequence[Line] = ()
    teeth: Sequence[Line] = ()
    core: "Emission | None" = None

    @classmethod
    def of_lines(cls, lines: Sequence[Line], margin: float) -> "Emission":
        density = np.zeros(BINS)
        for line in lines:
            density[line.peak_bin] += line.power * BINS
        return cls(covered_by(lines), density, density, margin, lines)

    @cached_property
    def power(self) -> float:
        """As a share of the window's."""
        return total_power(self.density)

    @property
    def carriers(self) -> Sequence[Line]:
        """Its lines, or its main teeth if it is little but a comb. Strongest first."""
        if self.lines or sum(line.power for line in self.teeth) < COMB_SHARE * self.power:
            return self.lines
        teeth = strongest_first(self.teeth)
        return [line for line in teeth if line.power > WEAKEST_TOOTH * teeth[0].power]

    def __add__(self, other: "Emission") -> "Emission":
        return Emission(
            bins=self.bins | other.bins,
            density=self.density + other.density,
            outline=np.maximum(self.outline, other.outline),
            margin=max(self.margin, other.margin),
            teeth=[*self.teeth, *other.teeth, *other.lines],
        )

    def edges(self, depth_db: float) -> tuple[float, float]:
        """Of all that is within so many dB of its peak, in shares of the rate."""
        if self.lines:
            frequencies = [line.frequency for line in self.lines]
            low, high = min(frequencies) - 1 / BINS, max(frequencies) + 1 / BINS
            return max(low, -0.5), min(high, 0.5)
        is_inside = self.bins & (self.outline >= self.outline.max() * from_decibels(-depth_db))
        inside = FREQUENCIES[self._without_far_edge(self._unfolded(is_inside))]
        return max(inside[0] - 0.5 / BINS, -0.5), inside[-1] + 0.5 / BINS

    def _without_far_edge(self, is_inside: np.ndarray) -> np.ndarray:
        """Of a band near one edge, a weak side band may show at the other."""
        for is_far in (FREQUENCIES > FAR_EDGE, FREQUENCIES < -FAR_EDGE):
            is_this_half = np.sign(FREQUENCIES) == np.sign(FREQUENCIES[is_far][0])
            is_apart = not (is_inside & is_this_half & ~is_far).any()
            if is_apart and self.outline[is_far].sum() < FAR_SHARE * self.outline[is_inside].sum():
                is_inside = is_inside & ~is_far
        return is_inside

    def _unfolded(self, is_inside: np.ndarray) -> np.ndarray:
        """A band across the edge shows at both ends. It lies at the one that has most of it."""
        if not (self.bins[0] and self.bins[-1]):
            return is_inside
        outside = np.flatnonzero(~self.bins)
        is_one_gap = len(outside) and outside[-1] - outside[0] + 1 == len(outside)
        if not is_one_gap:
            return is_inside
        is_low = np.arange(BINS) < outside[0]
        low_share = self.outline[is_low].sum() / (self.outline.sum() or 1)
        if low_share < FOLDED_SHARE and (is_inside & ~is_low).any():
            return is_inside & ~is_low
        if low_share > 1 - FOLDED_SHARE and (is_inside & is_low).any():
            return is_inside & is_low
        return is_inside

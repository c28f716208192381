"""Which lines are more than the receiver's own spurs."""

from collections.abc import Sequence
from typing import NamedTuple

from jamscope_plugins.detectors.cfar.bins import from_decibels
from jamscope_plugins.detectors.cfar.emission import Emission
from jamscope_plugins.detectors.cfar.lines import Line

SCATTER_DB = 3  # one window may measure a spur so much over its true level
# Lines beyond the spurs' number, such as their images, may hold this share of the loudest's power.
SURPLUS_SHARE = 0.4
CARRIER_RANGE_DB = 12  # a line within so much of a jammer's strongest is one of its carriers


class Spurs(NamedTuple):
    """A receiver has at `most` so many, each up to `level_db` over the noise in the whole band.

    A line that is new since a baseline counts `sensitivity` times its power. The methods take
    `lines` strongest first, and the power of that `noise`.
    """

    most: int
    level_db: float
    sensitivity: float = 1.0

    def margin(self, lines: Sequence[Line], noise: float) -> float:
        """Over 1 if one line is louder than a spur, or there are too many to be spurs."""
        if not lines:
            return 0.0
        surplus = sum(line.power for line in lines[self.most :])
        loudest = self._loudest(noise)
        margins = [min(self._weight(line) / loudest, line.certainty) for line in lines]
        return max(*margins, surplus / SURPLUS_SHARE / loudest)

    def carriers(self, lines: Sequence[Line], noise: float) -> list[Emission]:
        """One emission of all the lines that are no spurs, or none."""
        margin = self.margin(lines, noise)
        if margin <= 1:
            return []
        strongest = max(map(self._weight, lines))
        weakest = min(self._loudest(noise), strongest * from_decibels(-CARRIER_RANGE_DB))
        return [Emission.of_lines([line for line in lines if self._weight(line) > weakest], margin)]

    def _weight(self, line: Line) -> float:
        return line.power * self.sensitivity if line.is_new else line.power

    def _loudest(self, noise: float) -> float:
        return noise * from_decibels(self.level_db + SCATTER_DB)

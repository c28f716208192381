"""A few levels, each held for a while."""

import attrs
import numpy as np

from jamscope.plugin import setting
from jamscope_plugins.generators.draws import uniform_int

UNEVEN_SHARE = 0.5  # of the emitters, which have a dwell of their own for each level


@attrs.frozen
class Hopping:
    """An RF that stays on each of a few levels for `dwell` pulses.

    Half of the emitters dwell equally long on every level. The share `shuffled` take the levels in
    random order.
    """

    name = "hopping"
    levels: tuple[int, int] = setting((2, 8), at_least=2, at_most=1000)
    dwell: tuple[int, int] = setting((4, 16), at_least=1, at_most=10_000)
    shuffled: float = setting(0.2, at_least=0, at_most=1)

    def pattern(
        self, pulse: np.ndarray, design: np.random.Generator, chance: np.random.Generator
    ) -> np.ndarray:
        count = uniform_int(design, self.levels)
        levels = design.uniform(-1, 1, count)
        dwells = design.integers(*self.dwell, count, endpoint=True)
        if design.random() >= UNEVEN_SHARE:
            dwells = np.full(count, dwells[0])

        dwell_ends = np.cumsum(dwells)
        place_in_cycle = pulse % dwell_ends[-1]
        level_index = np.searchsorted(dwell_ends, place_in_cycle, "right")
        if design.random() < self.shuffled:
            switches = np.diff(level_index, prepend=-1) != 0
            # A jump of 1 to count − 1 levels, modulo count, never lands where it started.
            jumps = chance.integers(1, count, pulse.shape)
            level_index = level_index[:, :1] + np.cumsum(switches * jumps, axis=1)
        return levels[level_index % count]


@attrs.frozen
class DwellSwitch(Hopping):
    """A PRI that stays on each of a few levels for `dwell` pulses."""

    name = "dwell_switch"

"""A few levels, each held for a while."""

import attrs
import numpy as np

from jamscope.plugin import setting
from jamscope_plugins.generators.draws import whole


@attrs.frozen
class Hopping:
    """An RF that stays on each of a few levels for `dwell` pulses.

    Half of the emitters dwell equally long on every level. The share `shuffled` take them in random order.
    """

    name = "hopping"
    levels: tuple[int, int] = setting((2, 8), at_least=2, at_most=1000)
    dwell: tuple[int, int] = setting((4, 16), at_least=1, at_most=10_000)
    shuffled: float = setting(0.2, at_least=0, at_most=1)

    def pattern(self, pulse: np.ndarray, design: np.random.Generator, chance: np.random.Generator) -> np.ndarray:
        count = whole(design, self.levels)
        levels, dwells = design.uniform(-1, 1, count), design.integers(*self.dwell, count, endpoint=True)
        ends = np.cumsum(dwells if design.random() < 0.5 else np.full(count, dwells[0]))
        level = np.searchsorted(ends, pulse % ends[-1], "right")
        if design.random() < self.shuffled:
            switches = np.diff(level, prepend=-1) != 0
            level = level[:, :1] + np.cumsum(switches * chance.integers(1, count, pulse.shape), axis=1)
        return levels[level % count]


@attrs.frozen
class DwellSwitch(Hopping):
    """A PRI that stays on each of a few levels for `dwell` pulses."""

    name = "dwell_switch"

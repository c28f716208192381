"""A short cycle of levels."""

import attrs
import numpy as np

from jamscope.plugin import setting
from jamscope_plugins.generators.draws import uniform_int


@attrs.frozen
class Stagger:
    """A PRI that goes round a few levels, one pulse on each."""

    name = "stagger"
    levels: tuple[int, int] = setting((2, 8), at_least=2, at_most=1000)

    def pattern(
        self, pulse: np.ndarray, design: np.random.Generator, chance: np.random.Generator
    ) -> np.ndarray:
        count = uniform_int(design, self.levels)
        levels = design.uniform(-1, 1, count)
        return levels[pulse % count]

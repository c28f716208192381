"""A new random value for each pulse."""

import attrs
import numpy as np


@attrs.frozen
class Agile:
    """An RF drawn afresh for each pulse."""

    name = "agile"

    def pattern(
        self, pulse: np.ndarray, design: np.random.Generator, chance: np.random.Generator
    ) -> np.ndarray:
        return chance.uniform(-1, 1, pulse.shape)


@attrs.frozen
class Jitter(Agile):
    """A PRI drawn afresh for each pulse."""

    name = "jitter"

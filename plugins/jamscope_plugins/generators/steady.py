"""No modulation."""

import attrs
import numpy as np


@attrs.frozen
class Fixed:
    """An RF that does not change."""

    name = "fixed"

    def pattern(
        self, pulse: np.ndarray, design: np.random.Generator, chance: np.random.Generator
    ) -> np.ndarray:
        return np.zeros(pulse.shape)


@attrs.frozen
class Stable(Fixed):
    """A PRI that does not change."""

    name = "stable"

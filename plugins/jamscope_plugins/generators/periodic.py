"""Sines and sawtooths, for RF or PRI."""

import attrs
import numpy as np

from jamscope.plugin import Range, setting

WHOLE_PERIOD_SHARE = 0.5  # of the emitters, whose pattern repeats exactly


@attrs.frozen
class Periodic:
    """A shape that repeats every `period` pulses: a whole number for half of the emitters."""

    period: Range = setting((8.0, 40.0), at_least=2)

    def shape(self, phase: np.ndarray) -> np.ndarray:
        """A value in [−1, 1] for each `phase`, which runs from 0 to 1 over a period."""
        raise NotImplementedError

    def pattern(
        self, pulse: np.ndarray, design: np.random.Generator, chance: np.random.Generator
    ) -> np.ndarray:
        period = design.uniform(*self.period)
        if design.random() < WHOLE_PERIOD_SHARE:
            period = round(period)
        phase = pulse % period / period
        return self.shape(phase)


@attrs.frozen
class Sine(Periodic):
    """An RF or PRI that swings as a sine."""

    name = "sine"

    def shape(self, phase: np.ndarray) -> np.ndarray:
        return np.sin(2 * np.pi * phase)


@attrs.frozen
class SawUp(Periodic):
    """An RF or PRI that climbs steadily, and drops back."""

    name = "saw_up"

    def shape(self, phase: np.ndarray) -> np.ndarray:
        return 2 * phase - 1


@attrs.frozen
class SawDown(Periodic):
    """An RF or PRI that falls steadily, and jumps back."""

    name = "saw_down"

    def shape(self, phase: np.ndarray) -> np.ndarray:
        return 1 - 2 * phase

"""Sines and sawtooths, for RF or PRI."""

import attrs
import numpy as np

from jamscope.plugin import Range, setting


@attrs.frozen
class Periodic:
    """A shape that repeats every `period` pulses: a whole number for half of the emitters."""

    period: Range = setting((8.0, 40.0), at_least=2)

    def shape(self, phase: np.ndarray) -> np.ndarray:
        """Over one period, from 0 to 1."""
        raise NotImplementedError

    def pattern(self, pulse: np.ndarray, design: np.random.Generator, chance: np.random.Generator) -> np.ndarray:
        period = design.uniform(*self.period)
        period = round(period) if design.random() < 0.5 else period
        return self.shape(pulse % period / period)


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

"""One simulated emitter type, and its lists."""

from collections.abc import Mapping

import attrs
import numpy as np

from jamscope.plugin import COLUMNS, JamscopeError, Modulation, PulseList
from jamscope_plugins.pulse_features.stacked import PRI, PW, RF

# The standard deviations of the simulated receiver's errors. They are choices, not measurements.
RF_ERROR_MHZ = 1.0
PRI_ERROR_US = 0.05
PW_ERROR = 0.02  # as a share of the width
AOA_ERROR_DEG = 1.0
AMP_ERROR_DB = 0.5

# A list starts at a random pulse number under this. It is far longer than the shipped patterns'
# periods, so every phase of them is about as likely.
LATEST_START = 1 << 20


@attrs.frozen
class Modulated:
    """An RF or a PRI, which is centre × (1 + swing × the modulation's pattern).

    `design_seed` seeds what makes the pattern this emitter's own, such as its levels or its period.
    """

    modulation: Modulation
    centre: float
    swing: float
    design_seed: int

    def values(self, lists: int, pulses: int, chance: np.random.Generator) -> np.ndarray:
        """The true values (lists, pulses), each list from a random phase of the pattern."""
        first_pulse = chance.integers(LATEST_START, size=(lists, 1))
        pulse_numbers = first_pulse + np.arange(pulses)
        design = np.random.default_rng(self.design_seed)
        pattern = np.asarray(self.modulation.pattern(pulse_numbers, design, chance))
        if pattern.shape != (lists, pulses) or not (np.abs(pattern) <= 1).all():
            name = self.modulation.name
            raise JamscopeError(
                f"the generator {name} must return a value in [−1, 1] for each pulse"
            )
        return self.centre * (1 + self.swing * pattern)


@attrs.frozen
class Emitter:
    """Its `tags` hold its `type`. Without a `label`, its lists teach their modulations alone."""

    rf: Modulated
    pri: Modulated
    pw_us: float
    aoa_deg: float
    amp_db: float
    label: str | None
    tags: Mapping[str, str]

    def lists(self, count: int, pulses: int, rng: np.random.Generator) -> list[PulseList]:
        """`count` lists of `pulses`, with none missed and none spurious."""
        targets = {"label": self.label} if self.label else {}
        targets["rf_modulation"] = self.rf.modulation.name
        targets["pri_modulation"] = self.pri.modulation.name
        measured = self._measure(count, pulses, rng)
        drawn = {"rf_mhz": self.rf.centre, "pri_us": self.pri.centre, "pw_us": self.pw_us}
        drawn |= {"rf_swing": self.rf.swing, "pri_swing": self.pri.swing}
        return [
            PulseList(self.tags["type"], values, targets, self.tags, parameters=drawn)
            for values in measured
        ]

    def _measure(self, count: int, pulses: int, rng: np.random.Generator) -> np.ndarray:
        """The true values plus Gaussian errors, float64 (count, 5, pulses)."""
        pw_error_us = PW_ERROR * self.pw_us
        errors = np.array([RF_ERROR_MHZ, PRI_ERROR_US, pw_error_us, AOA_ERROR_DEG, AMP_ERROR_DB])
        steady = np.array([self.pw_us, self.aoa_deg, self.amp_db])

        values = rng.standard_normal((count, len(COLUMNS), pulses))
        values *= errors[:, None]
        values[:, RF] += self.rf.values(count, pulses, rng)
        values[:, PRI] += self.pri.values(count, pulses, rng)
        values[:, PW:] += steady[:, None]
        return values

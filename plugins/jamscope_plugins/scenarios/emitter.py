"""One simulated emitter type, and its lists."""

from collections.abc import Mapping

import attrs
import numpy as np

from jamscope.plugin import JamscopeError, Modulation, PulseList

RF_ERROR_MHZ, PRI_ERROR_US, PW_ERROR, AOA_ERROR_DEG, AMP_ERROR_DB = 1.0, 0.05, 0.02, 1.0, 0.5


@attrs.frozen
class Swing:
    """centre × (1 + share × the modulation's pattern). `design` seeds what makes this pattern its own."""

    modulation: Modulation
    centre: float
    share: float
    design: int

    def values(self, shape: tuple[int, int], chance: np.random.Generator) -> np.ndarray:
        pulse = chance.integers(1 << 20, size=(shape[0], 1)) + np.arange(shape[1])
        pattern = np.asarray(self.modulation.pattern(pulse, np.random.default_rng(self.design), chance))
        if pattern.shape != shape or not (np.abs(pattern) <= 1).all():
            raise JamscopeError(f"the generator {self.modulation.name} must return a value in [−1, 1] for each pulse")
        return self.centre * (1 + self.share * pattern)


@attrs.frozen
class Emitter:
    """Its `tags` hold its `type`. Without a `label`, its lists teach their modulations alone."""

    rf: Swing
    pri: Swing
    pw_us: float
    aoa_deg: float
    amp_db: float
    label: str | None
    tags: Mapping[str, str]

    def lists(self, count: int, pulses: int, missing: float, rng: np.random.Generator) -> list[PulseList]:
        """Lists of `pulses`, each from a random phase, that then lose the share `missing` of them."""
        values = rng.standard_normal((count, 5, pulses))
        values *= np.array([RF_ERROR_MHZ, PRI_ERROR_US, PW_ERROR * self.pw_us, AOA_ERROR_DEG, AMP_ERROR_DB])[:, None]
        values[:, 0] += self.rf.values((count, pulses), rng)
        values[:, 1] += self.pri.values((count, pulses), rng)
        values[:, 2:] += np.array([self.pw_us, self.aoa_deg, self.amp_db])[:, None]
        targets = {"label": self.label} if self.label else {}
        targets |= {"rf_modulation": self.rf.modulation.name, "pri_modulation": self.pri.modulation.name}
        whole = [PulseList(self.tags["type"], each, targets, self.tags) for each in values]
        if lost := round(missing * pulses):
            return [each.keeping(np.sort(rng.permutation(pulses)[lost:])) for each in whole]
        return whole

"""Emitter types beyond the paper's ranges, as real tables hold them."""

import attrs
import numpy as np

from jamscope.plugin import Modulation
from jamscope_plugins.generators.agile import Agile
from jamscope_plugins.generators.draws import happens, log_uniform
from jamscope_plugins.generators.hopping import Hopping
from jamscope_plugins.generators.periodic import Periodic, SawDown, SawUp
from jamscope_plugins.generators.stagger import Stagger
from jamscope_plugins.scenarios.emitter import Modulated

WIDE_PRI_US = (4.0, 5000.0)
WIDE_SWING = (0.05, 0.6)  # of a slide or a stagger: (1 + 0.6) / (1 − 0.6) is a range of 1:4
WIDE_DWELL = (4, 64)

# Training goes further still, each way in this share of its wide types, so that the network learns
# the patterns and not the ends of their ranges.
FURTHER_SHARE = 0.25
FURTHER_RF_SWING = (0.003, 0.1)
FURTHER_PRI_SWING = (0.02, 0.5)
FURTHER_LEVELS = (2, 16)
FURTHER_STAGGER = (2, 32)
FURTHER_DWELL = (3, 8)
FURTHER_PERIOD = (6.0, 100.0)
DEVIATIONS_IN_SWING = 2.5  # of Gaussian jitter


@attrs.define
class Reshaped:
    """A modulation whose values are Gaussian, or else rounded to so many evenly spaced `levels`."""

    original: Modulation
    levels: int | None
    name: str = attrs.Factory(lambda self: self.original.name, takes_self=True)

    def pattern(
        self, pulse: np.ndarray, design: np.random.Generator, chance: np.random.Generator
    ) -> np.ndarray:
        from scipy.special import erfinv

        uniform = self.original.pattern(pulse, design, chance)
        if self.levels is None:
            return np.clip(np.sqrt(2) * erfinv(uniform) / DEVIATIONS_IN_SWING, -1, 1)
        level = np.minimum(np.floor((uniform + 1) / 2 * self.levels), self.levels - 1)
        return 2 * level / (self.levels - 1) - 1


def widened(rf: Modulated, pri: Modulated, rng: np.random.Generator) -> tuple[Modulated, Modulated]:
    """With fast and slow intervals, wide slides and staggers, and long dwells."""
    pri = attrs.evolve(pri, centre=log_uniform(rng, WIDE_PRI_US))
    if isinstance(pri.modulation, SawUp | SawDown | Stagger):
        pri = attrs.evolve(pri, swing=rng.uniform(*WIDE_SWING))
    return _with_long_dwells(rf), _with_long_dwells(pri)


def further(rf: Modulated, pri: Modulated, rng: np.random.Generator) -> tuple[Modulated, Modulated]:
    """With some of the ways in which other emitters differ from ours."""
    if happens(rng, FURTHER_SHARE):
        rf = attrs.evolve(rf, swing=log_uniform(rng, FURTHER_RF_SWING))
    if happens(rng, FURTHER_SHARE):
        pri = attrs.evolve(pri, swing=rng.uniform(*FURTHER_PRI_SWING))
    if happens(rng, FURTHER_SHARE):
        rf = attrs.evolve(rf, modulation=_varied(rf.modulation, rng, may_be_gaussian=False))
    if happens(rng, FURTHER_SHARE):
        pri = attrs.evolve(pri, modulation=_varied(pri.modulation, rng, may_be_gaussian=True))
    return rf, pri


def _with_long_dwells(modulated: Modulated) -> Modulated:
    if not isinstance(modulated.modulation, Hopping):
        return modulated
    return attrs.evolve(modulated, modulation=attrs.evolve(modulated.modulation, dwell=WIDE_DWELL))


def _varied(modulation: Modulation, rng: np.random.Generator, may_be_gaussian: bool) -> Modulation:
    """An agile RF is never Gaussian, since nothing could tell that from errors."""
    if isinstance(modulation, Hopping):
        return attrs.evolve(modulation, levels=FURTHER_LEVELS, dwell=FURTHER_DWELL)
    if isinstance(modulation, Stagger):
        return attrs.evolve(modulation, levels=FURTHER_STAGGER)
    if isinstance(modulation, Periodic):
        return attrs.evolve(modulation, period=FURTHER_PERIOD)
    if isinstance(modulation, Agile):
        levels = int(rng.integers(3, FURTHER_LEVELS[1] + 1))
        return Reshaped(modulation, None if may_be_gaussian else levels)
    return modulation

"""Swept jamming: the frequency climbs through `width` Hz in each `period`, and drops back."""

import attrs
import numpy as np

from jamscope.plugin import Range, Scene, phasor, setting
from jamscope_plugins.generators.scaling import Scalable


@attrs.frozen
class SlowSweep(Scalable):
    """A rising sawtooth sweep around the carrier. For evaluation only."""

    name = "slow_sweep"
    width: Range = setting((10e6, 40e6), above=0)
    period: Range = setting((20e-6, 150e-6), above=0)

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        period = rng.uniform(*self.period) * self.time_unit(scene)
        first_phase = rng.random()
        width = rng.uniform(*self.width) * self.frequency_unit(scene)
        phase = (scene.time / period + first_phase) % 1
        frequency = scene.carrier + width * (phase - 0.5)
        return phasor(np.cumsum(frequency) / scene.rate)

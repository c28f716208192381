"""Velocity gate pull-off: s(t) exp(2πj × offset × ∫ p dt).

Here s is the radar's pulse, and p rises from 0 to 1.
"""

import attrs
import numpy as np

from jamscope.plugin import Range, Scene, phasor, setting
from jamscope_plugins.generators.deception import PullOff


@attrs.frozen
class VGPO(PullOff):
    """Velocity gate pull-off: a copy whose frequency offset grows from 0, then holds."""

    name = "vgpo"
    offset: Range = setting((2e6, 8e6), above=0)

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        direction = rng.choice([-1, 1])
        final_offset = direction * rng.uniform(*self.offset) * self.frequency_unit(scene)
        ramp = self.draw_ramp(rng)

        def reply(time: np.ndarray, start: float) -> np.ndarray:
            progress = ramp.progress(time, start)
            cycles = np.cumsum(progress) * final_offset / scene.rate
            return scene.radar.pulse(time) * phasor(cycles)

        return self.over_echo(scene, rng, reply, scene.radar.width)

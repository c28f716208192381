import attrs
import numpy as np

from jamscope.plugin import Range, Scene, phasor, setting
from jamscope_plugins.generators.deception import PullOff


@attrs.frozen
class VGPO(PullOff):
    """Velocity gate pull-off: a copy of the pulse whose frequency offset grows from 0, then holds."""

    name = "vgpo"
    offset: Range = setting((2e6, 8e6), above=0)

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        offset, progress = rng.choice([-1, 1]) * rng.uniform(*self.offset), self.progress(rng)

        def reply(t: np.ndarray, start: float) -> np.ndarray:
            return scene.radar.pulse(t) * phasor(np.cumsum(progress(t, start)) * offset / scene.rate)

        return self.over_echo(scene, rng, reply, scene.radar.width)

import attrs
import numpy as np

from jamscope.plugin import Range, Scene, setting
from jamscope_plugins.generators.deception import PullOff


@attrs.frozen
class RGPO(PullOff):
    """Range gate pull-off: a copy of the pulse whose delay grows from 0, then holds."""

    name = "rgpo"
    delay: Range = setting((10e-6, 40e-6), above=0)

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        delay, progress = rng.uniform(*self.delay), self.progress(rng)

        def reply(t: np.ndarray, start: float) -> np.ndarray:
            return scene.radar.pulse(t - delay * progress(t, start))

        return self.over_echo(scene, rng, reply, scene.radar.width + delay)

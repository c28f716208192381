"""Range gate pull-off: s(t − delay × p), where s is the pulse and p rises from 0 to 1."""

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
        final_delay = rng.uniform(*self.delay) * self.time_unit(scene)
        ramp = self.draw_ramp(rng)

        def reply(time: np.ndarray, start: float) -> np.ndarray:
            delay = final_delay * ramp.progress(time, start)
            return scene.radar.pulse(time - delay)

        return self.over_echo(scene, rng, reply, scene.radar.width + final_delay)

"""Dense false targets: Σ s(t − k × spacing) for k from 1 to `copies`, where s is the pulse."""

import attrs
import numpy as np

from jamscope.plugin import Range, Scene, setting
from jamscope_plugins.generators.deception import Deception
from jamscope_plugins.generators.draws import uniform_int


@attrs.frozen
class DenseFalseTargets(Deception):
    """Several evenly spaced copies of each pulse. For evaluation only."""

    name = "dense_false_targets"
    copies: tuple[int, int] = setting((3, 6), at_least=1)
    spacing: Range = setting((3e-6, 10e-6), above=0)

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        count = uniform_int(rng, self.copies)
        spacing = rng.uniform(*self.spacing) * self.time_unit(scene)
        delays = np.arange(1, count + 1) * spacing

        def reply(time: np.ndarray, start: float) -> np.ndarray:
            copies = scene.radar.pulse(time - delays[:, None])
            return copies.sum(axis=0)

        return self.over_echo(scene, rng, reply, scene.radar.width + delays[-1])

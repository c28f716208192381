import attrs
import numpy as np

from jamscope.plugin import Range, Scene, setting
from jamscope_plugins.generators.deception import Deception
from jamscope_plugins.generators.draws import whole


@attrs.frozen
class DenseFalseTargets(Deception):
    """Several evenly spaced copies of each pulse. For evaluation only."""

    name = "dense_false_targets"
    copies: tuple[int, int] = setting((3, 6), at_least=1)
    spacing: Range = setting((3e-6, 10e-6), above=0)

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        delays = np.arange(1, whole(rng, self.copies) + 1) * rng.uniform(*self.spacing)

        def reply(t: np.ndarray, start: float) -> np.ndarray:
            return scene.radar.pulse(t - delays[:, None]).sum(axis=0)

        return self.over_echo(scene, rng, reply, scene.radar.width + delays[-1])

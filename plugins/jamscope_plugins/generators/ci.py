import attrs
import numpy as np

from jamscope.plugin import Scene, setting
from jamscope_plugins.generators.deception import Repeater
from jamscope_plugins.generators.draws import whole


@attrs.frozen
class CI(Repeater):
    """Chopping and interleaving: slices of the pulse, each repeated to fill the gap to the next."""

    name = "ci"
    slices: tuple[int, int] = setting((2, 10), at_least=1)
    repeats: tuple[int, int] = setting((4, 8), at_least=2)

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        radar = scene.radar
        spacing = radar.width / whole(rng, self.slices)
        length = spacing / whole(rng, self.repeats)
        return self.repeat(scene, rng, lambda t: radar.pulse(t - t % spacing + t % spacing % length), radar.width)

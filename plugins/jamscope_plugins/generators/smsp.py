import attrs
import numpy as np

from jamscope.plugin import Scene, setting
from jamscope_plugins.generators.deception import Repeater
from jamscope_plugins.generators.draws import whole


@attrs.frozen
class SMSP(Repeater):
    """Smeared spectrum: the chirp squeezed n times, and sent n times."""

    name = "smsp"
    copies: tuple[int, int] = setting((2, 6), at_least=2)

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        radar, copies = scene.radar, whole(rng, self.copies)
        squeezed = attrs.evolve(radar, width=radar.width / copies)
        return self.repeat(scene, rng, lambda t: squeezed.pulse(t % squeezed.width), radar.width)

"""Smeared spectrum jamming: n chirps of the radar's bandwidth, each at n times its slope."""

import attrs
import numpy as np

from jamscope.plugin import Scene, setting
from jamscope_plugins.generators.deception import Repeater
from jamscope_plugins.generators.draws import uniform_int


@attrs.frozen
class SMSP(Repeater):
    """Smeared spectrum: the chirp squeezed n times, and sent n times."""

    name = "smsp"
    copies: tuple[int, int] = setting((2, 6), at_least=2)

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        radar = scene.radar
        copies = uniform_int(rng, self.copies)
        squeezed = attrs.evolve(radar, width=radar.width / copies)

        def waveform(time: np.ndarray) -> np.ndarray:
            return squeezed.pulse(time % squeezed.width)

        return self.repeat(scene, rng, waveform, radar.width)

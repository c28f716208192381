"""Chopping and interleaving. For the radar's pulse s, the reply is

    s(t − t mod T + (t mod T) mod τ),

where T is the pulse's width / `slices`, and τ = T / `repeats` is the length of one slice.
"""

import attrs
import numpy as np

from jamscope.plugin import Scene, phasor, setting
from jamscope_plugins.generators.deception import Slicer
from jamscope_plugins.generators.draws import uniform_int


@attrs.frozen
class CI(Slicer):
    """Chopping and interleaving: slices of the pulse, each repeated to fill the gap to the next."""

    name = "ci"
    slices: tuple[int, int] = setting((2, 10), at_least=1)
    repeats: tuple[int, int] = setting((4, 8), at_least=2)

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        radar = scene.radar
        spacing = radar.width / uniform_int(rng, self.slices)
        slice_length = spacing / uniform_int(rng, self.repeats)
        turn = self.draw_turn(rng)

        def waveform(time: np.ndarray) -> np.ndarray:
            since_slice = time % spacing
            slice_start = time - since_slice
            repeat, within_slice = np.divmod(since_slice, slice_length)
            return radar.pulse(slice_start + within_slice) * phasor(turn * repeat)

        return self.repeat(scene, rng, waveform, radar.width)

"""Comb jamming: Σ exp(2πj (f_k t + φ_k)), with evenly spaced f_k and random phases φ_k."""

import attrs
import numpy as np

from jamscope.plugin import Range, Scene, phasor, setting
from jamscope_plugins.generators.draws import uniform_int
from jamscope_plugins.generators.scaling import Scalable


@attrs.frozen
class Comb(Scalable):
    """Equal, evenly spaced tones around the carrier. For evaluation only."""

    name = "comb"
    tones: tuple[int, int] = setting((3, 8), at_least=2)
    spacing: Range = setting((2e6, 6e6), above=0)

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        count = uniform_int(rng, self.tones)
        spacing = rng.uniform(*self.spacing) * self.frequency_unit(scene)
        steps_from_carrier = np.arange(count) - (count - 1) / 2
        frequencies = scene.carrier + steps_from_carrier * spacing

        waveform = np.zeros(len(scene.time), np.complex64)
        for frequency in frequencies:
            phase = rng.random()
            waveform += phasor(frequency * scene.time + phase)
        return waveform

"""Narrowband interference: Gaussian noise through a Butterworth filter of the given `order`."""

import attrs
import numpy as np

from jamscope.plugin import Range, Scene, setting
from jamscope_plugins.generators.draws import band_noise, log_uniform


@attrs.frozen
class Narrowband:
    """Gaussian noise in a part of the band; `width` is a share of the rate."""

    name = "narrowband"
    width: Range = setting((0.03, 0.3), above=0, at_most=1)
    order: Range = setting((2.0, 32.0), at_least=1, at_most=32)

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        width_hz = log_uniform(rng, self.width) * scene.rate
        order = log_uniform(rng, self.order)
        noise = band_noise(scene, rng, width_hz, order)
        return scene.on_carrier(noise)

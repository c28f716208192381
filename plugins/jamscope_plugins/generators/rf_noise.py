"""RF noise jamming: Gaussian noise through a Butterworth filter of the given `order`."""

import attrs
import numpy as np

from jamscope.plugin import Range, Scene, setting
from jamscope_plugins.generators.draws import band_noise, log_uniform


@attrs.frozen
class RFNoise:
    """Band-limited complex Gaussian noise."""

    name = "rf_noise"
    width: Range = setting((2e6, 10e6), above=0)
    order: Range = setting((16.0, 16.0), at_least=1, at_most=32)

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        width = rng.uniform(*self.width)
        order = log_uniform(rng, self.order)
        noise = band_noise(scene, rng, width, order)
        return scene.on_carrier(noise)

"""RF noise jamming: Gaussian noise through a Butterworth filter of the given `order`."""

import attrs
import numpy as np

from jamscope.plugin import Range, Scene, setting
from jamscope_plugins.generators.draws import band_noise, happens, log_uniform
from jamscope_plugins.generators.scaling import Scalable

WIDEST = 0.8  # of the rate. Any wider, and it cannot be told from a receiver's own passband
EDGE_DB = 25  # a `scaled` one's skirts fall so far within the rate, or it would fill all of that


@attrs.frozen
class RFNoise(Scalable):
    """Band-limited complex Gaussian noise. The share `barrage` is wider, up to 80% of the rate."""

    name = "rf_noise"
    width: Range = setting((2e6, 10e6), above=0)
    order: Range = setting((16.0, 16.0), at_least=1, at_most=32)
    barrage: float = setting(0.0, at_least=0, at_most=1)

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        width = rng.uniform(*self.width) * self.frequency_unit(scene)
        if happens(rng, self.barrage):
            width = max(width, width + rng.random() * (WIDEST * scene.rate - width))
        order = log_uniform(rng, self.order)
        if self.scaled and width < scene.rate:
            order = max(order, EDGE_DB / 20 / np.log10(scene.rate / width))
        noise = band_noise(scene, rng, width, order)
        return scene.on_carrier(noise)

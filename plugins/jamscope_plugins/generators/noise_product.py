import attrs
import numpy as np

from jamscope.plugin import Range, Scene, setting
from jamscope_plugins.generators.deception import Deception
from jamscope_plugins.generators.draws import band_noise


@attrs.frozen
class NoiseProduct(Deception):
    """Each pulse times band-limited Gaussian noise. For evaluation only."""

    name = "noise_product"
    width: Range = setting((3e6, 10e6), above=0)

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        noise = band_noise(scene, rng, rng.uniform(*self.width), order=16)
        return scene.echo() * (1 + rng.uniform(*self.ratio) * noise)

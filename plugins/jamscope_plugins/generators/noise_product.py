"""Noise product jamming: echo(t) × (1 + ratio × n(t)), where n is complex noise."""

import attrs
import numpy as np

from jamscope.plugin import Range, Scene, setting
from jamscope_plugins.generators.deception import Deception
from jamscope_plugins.generators.draws import band_noise

FILTER_ORDER = 16  # steep skirts, as the other noise types have by default


@attrs.frozen
class NoiseProduct(Deception):
    """Each pulse times band-limited Gaussian noise. For evaluation only."""

    name = "noise_product"
    width: Range = setting((3e6, 10e6), above=0)

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        width = rng.uniform(*self.width) * self.frequency_unit(scene)
        noise = band_noise(scene, rng, width, FILTER_ORDER)
        ratio = rng.uniform(*self.ratio)
        return scene.echo() * (self.echo + ratio * noise)

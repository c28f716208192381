"""Noise AM jamming: (1 + depth × n(t)) exp(2πj f t), where n is real low-pass noise."""

import attrs
import numpy as np

from jamscope.plugin import Range, Scene, setting
from jamscope_plugins.generators.draws import log_uniform, real_noise
from jamscope_plugins.generators.scaling import Scalable


@attrs.frozen
class NoiseAM(Scalable):
    """A carrier times (1 + depth × unit Gaussian noise)."""

    name = "noise_am"
    width: Range = setting((2e6, 10e6), above=0)
    depth: Range = setting((0.3, 1.0), above=0)
    order: Range = setting((16.0, 16.0), at_least=1, at_most=32)

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        width = rng.uniform(*self.width) * self.frequency_unit(scene)
        order = log_uniform(rng, self.order)
        noise = real_noise(scene, rng, width / 2, order)  # each sideband takes half of the width
        depth = rng.uniform(*self.depth)
        return scene.on_carrier(1 + depth * noise)

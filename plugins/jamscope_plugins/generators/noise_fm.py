"""Noise FM jamming: exp(2πj (f t + σ ∫ n dt)), where n is real low-pass noise of unit variance.

While n is slow beside σ, the spectrum has the shape of the instantaneous frequency's distribution
(Woodward's theorem), which is a Gaussian of standard deviation σ.
"""

import attrs
import numpy as np

from jamscope.plugin import Range, Scene, phasor, setting
from jamscope_plugins.generators.draws import log_uniform, real_noise

HALF_POWER_SIGMAS = 2.355  # a Gaussian's full width at half its height is 2 √(2 ln 2) σ


@attrs.frozen
class NoiseFM:
    """A carrier whose frequency follows Gaussian noise.

    `width` is the spectrum's half-power width, and the noise is cut off at `cutoff` × `width`.
    """

    name = "noise_fm"
    width: Range = setting((2e6, 10e6), above=0)
    cutoff: Range = setting((0.05, 0.2), above=0)
    order: Range = setting((16.0, 16.0), at_least=1, at_most=32)

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        width = rng.uniform(*self.width)
        cutoff_hz = rng.uniform(*self.cutoff) * width
        order = log_uniform(rng, self.order)
        noise = real_noise(scene, rng, cutoff_hz, order)
        deviation_hz = width / HALF_POWER_SIGMAS
        cycles = np.cumsum(noise, dtype=np.float64) * (deviation_hz / scene.rate)
        return phasor(cycles + scene.carrier * scene.time)

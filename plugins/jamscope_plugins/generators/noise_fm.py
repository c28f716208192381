import attrs
import numpy as np

from jamscope.plugin import Range, Scene, phasor, setting
from jamscope_plugins.generators.draws import log_uniform, real_noise

HALF_POWER_SIGMAS = 2.355


@attrs.frozen
class NoiseFM:
    """A carrier whose frequency follows Gaussian noise, cut off at `cutoff` × its half-power width."""

    name = "noise_fm"
    width: Range = setting((2e6, 10e6), above=0)
    cutoff: Range = setting((0.05, 0.2), above=0)
    order: Range = setting((16.0, 16.0), at_least=1, at_most=32)

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        width = rng.uniform(*self.width)
        noise = real_noise(scene, rng, rng.uniform(*self.cutoff) * width, log_uniform(rng, self.order))
        cycles = np.cumsum(noise, dtype=np.float64) * (width / HALF_POWER_SIGMAS / scene.rate)
        return phasor(cycles + scene.carrier * scene.time)

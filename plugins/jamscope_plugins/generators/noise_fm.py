"""Noise FM jamming: exp(2πj (f t + σ ∫ n dt)), where n is real low-pass noise of unit variance.

While n is slow beside σ, the spectrum has the shape of the instantaneous frequency's distribution
(Woodward's theorem), which is a Gaussian of standard deviation σ.
"""

import attrs
import numpy as np

from jamscope.plugin import Range, Scene, phasor, setting
from jamscope_plugins.generators.draws import happens, log_uniform, real_noise
from jamscope_plugins.generators.scaling import Scalable

HALF_POWER_SIGMAS = 2.355  # a Gaussian's full width at half its height is 2 √(2 ln 2) σ
# Of a small swing. A phase of β radians RMS leaves exp(−β²) of the power in the carrier: 91 to 11%.
SMALL_SWING_RADIANS = (0.3, 1.5)
SMALL_SWING_INDEX = (0.1, 1.0)  # σ over the noise's cutoff. The line broadens, and at 1 is gone


@attrs.frozen
class NoiseFM(Scalable):
    """A carrier whose frequency follows Gaussian noise.

    `width` is the spectrum's half-power width, and the noise is cut off at `cutoff` × `width`.
    The share `small_swing` keeps a carrier line, between sidebands that are `width` wide. Half of
    those have noise that rises with frequency, so that it is the phase that follows low-pass noise.
    """

    name = "noise_fm"
    width: Range = setting((2e6, 10e6), above=0)
    cutoff: Range = setting((0.05, 0.2), above=0)
    order: Range = setting((16.0, 16.0), at_least=1, at_most=32)
    small_swing: float = setting(0.0, at_least=0, at_most=1)

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        width = rng.uniform(*self.width) * self.frequency_unit(scene)
        if happens(rng, self.small_swing):
            return scene.on_carrier(phasor(self._small_swing(scene, width, rng)))
        cutoff_hz = rng.uniform(*self.cutoff) * width
        order = log_uniform(rng, self.order)
        noise = real_noise(scene, rng, cutoff_hz, order)
        deviation_hz = width / HALF_POWER_SIGMAS
        cycles = np.cumsum(noise, dtype=np.float64) * (deviation_hz / scene.rate)
        return phasor(cycles + scene.carrier * scene.time)

    def _small_swing(self, scene: Scene, width: float, rng: np.random.Generator) -> np.ndarray:
        """The phase, in cycles."""
        cutoff_hz = width / 2
        noise = real_noise(scene, rng, cutoff_hz, log_uniform(rng, self.order))
        if happens(rng, 0.5):
            return noise * log_uniform(rng, SMALL_SWING_RADIANS) / (2 * np.pi)
        deviation_hz = log_uniform(rng, SMALL_SWING_INDEX) * cutoff_hz
        return np.cumsum(noise, dtype=np.float64) * (deviation_hz / scene.rate)

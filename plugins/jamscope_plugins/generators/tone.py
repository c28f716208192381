import attrs
import numpy as np

from jamscope.plugin import Range, Scene, phasor, setting
from jamscope_plugins.generators.draws import real_noise, whole


@attrs.frozen
class Tone:
    """Steady carriers: one on the scene's, and the others anywhere in the band at `others_db`.

    Each may drift, by up to `drift` of the rate (RMS) within the window.
    """

    name = "tone"
    carriers: tuple[int, int] = setting((1, 3), at_least=1)
    others_db: Range = (-10.0, 0.0)
    drift: float = setting(0.0, at_least=0)

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        waveform = self._carrier(scene, rng, scene.carrier)
        for _ in range(whole(rng, self.carriers) - 1):
            amplitude = 10 ** (rng.uniform(*self.others_db) / 20)
            waveform += amplitude * self._carrier(scene, rng, rng.uniform(-0.45, 0.45) * scene.rate)
        return waveform

    def _carrier(self, scene: Scene, rng: np.random.Generator, frequency: float) -> np.ndarray:
        drift = self.drift * rng.random() ** 2 * real_noise(scene, rng, scene.rate / len(scene.time), order=4)
        return phasor(frequency * scene.time + np.cumsum(drift) + rng.random())

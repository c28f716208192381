"""Continuous-wave interference: one or more unmodulated carriers."""

import attrs
import numpy as np

from jamscope.plugin import Range, Scene, phasor, setting
from jamscope_plugins.generators.draws import real_noise, uniform_int

USABLE_BAND = (-0.45, 0.45)  # in shares of the rate; a receiver rolls off towards ±0.5
DRIFT_FILTER_ORDER = 4  # a free choice, steep enough that the drift is smooth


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
        others = uniform_int(rng, self.carriers) - 1
        for _ in range(others):
            amplitude = 10 ** (rng.uniform(*self.others_db) / 20)
            frequency = rng.uniform(*USABLE_BAND) * scene.rate
            waveform += amplitude * self._carrier(scene, rng, frequency)
        return waveform

    def _carrier(self, scene: Scene, rng: np.random.Generator, frequency: float) -> np.ndarray:
        """One carrier of unit amplitude, which drifts around `frequency` Hz."""
        rms_drift = self.drift * rng.random() ** 2  # the square makes most drifts small
        one_cycle_a_window = scene.rate / len(scene.time)
        drift = rms_drift * real_noise(scene, rng, one_cycle_a_window, DRIFT_FILTER_ORDER)
        phase = rng.random()
        return phasor(frequency * scene.time + np.cumsum(drift) + phase)

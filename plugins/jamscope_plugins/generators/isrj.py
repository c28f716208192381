"""Interrupted sampling repeater jamming.

Each period is divided into slots of one sampling time τ. The jammer listens in slot 0, and in slot
k, from 1 to `resends`, it sends what it heard: s(t − kτ), where s is the radar's pulse.
"""

import attrs
import numpy as np

from jamscope.plugin import Range, Scene, setting
from jamscope_plugins.generators.deception import Repeater
from jamscope_plugins.generators.draws import uniform_int


@attrs.frozen
class ISRJ(Repeater):
    """Interrupted sampling repeater: sample, resend, sample, resend.

    The sampling time, and then the number of resends, give way so that they fit in the period.
    """

    name = "isrj"
    period: Range = setting((4e-6, 10e-6), above=0)
    sampling: Range = setting((1e-6, 5e-6), above=0)
    resends: tuple[int, int] = setting((1, 1), at_least=1)

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        period = rng.uniform(*self.period)
        shortest_sampling, _ = self.sampling
        most_resends = int(period / shortest_sampling) - 1
        resends = uniform_int(rng, self.resends)
        resends = max(1, min(resends, most_resends))
        longest_sampling = period / (resends + 1)
        sampling = rng.uniform(*np.minimum(self.sampling, longest_sampling))

        def waveform(time: np.ndarray) -> np.ndarray:
            slot = np.floor(time % period / sampling)
            is_sending = (slot >= 1) & (slot <= resends)
            sampled = scene.radar.pulse(time - slot * sampling)
            return np.where(is_sending, sampled, 0)

        return self.repeat(scene, rng, waveform, scene.radar.width + period)

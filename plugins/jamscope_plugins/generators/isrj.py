"""Interrupted sampling repeater jamming.

Each period is divided into slots of one sampling time τ. The jammer listens in slot 0, and in slot
k, from 1 to `resends`, it sends what it heard: s(t − kτ), where s is the radar's pulse.
"""

import attrs
import numpy as np

from jamscope.plugin import Range, Scene, phasor, setting
from jamscope_plugins.generators.deception import Slicer
from jamscope_plugins.generators.draws import uniform_int


@attrs.frozen
class ISRJ(Slicer):
    """Interrupted sampling repeater: sample, resend, sample, resend.

    The sampling time, and then the number of resends, give way so that they fit in the period.
    With `slices`, the period is the pulse's width over that number, and the jammer is busy for the
    share `busy` of it, or all of it. `period` and `sampling` are then unused.
    """

    name = "isrj"
    period: Range = setting((4e-6, 10e-6), above=0)
    sampling: Range = setting((1e-6, 5e-6), above=0)
    resends: tuple[int, int] = setting((1, 1), at_least=1)
    slices: tuple[int, int] | None = setting(None, at_least=1)
    busy: Range = setting((1.0, 1.0), above=0)

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        period, sampling, resends = self._draw_timing(scene, rng)
        turn = self.draw_turn(rng)

        def waveform(time: np.ndarray) -> np.ndarray:
            slot = np.floor(time % period / sampling)
            is_sending = (slot >= 1) & (slot <= resends)
            sampled = scene.radar.pulse(time - slot * sampling) * phasor(turn * slot)
            return np.where(is_sending, sampled, 0)

        return self.repeat(scene, rng, waveform, scene.radar.width + period)

    def _draw_timing(self, scene: Scene, rng: np.random.Generator) -> tuple[float, float, int]:
        """The period and the sampling time in seconds, and the number of resends."""
        if self.slices:
            period = scene.radar.width / uniform_int(rng, self.slices)
            resends = uniform_int(rng, self.resends)
            busy = min(rng.uniform(*self.busy), 1)
            return period, busy * period / (resends + 1), resends
        period = rng.uniform(*self.period)
        shortest_sampling, _ = self.sampling
        most_resends = int(period / shortest_sampling) - 1
        resends = uniform_int(rng, self.resends)
        resends = max(1, min(resends, most_resends))
        longest_sampling = period / (resends + 1)
        sampling = rng.uniform(*np.minimum(self.sampling, longest_sampling))
        unit = self.time_unit(scene)
        return period * unit, sampling * unit, resends

"""What the deceptive types share: each answers the radar's pulses, on top of the true echo."""

from collections.abc import Callable

import attrs
import numpy as np

from jamscope.plugin import Range, Scene, setting
from jamscope_plugins.generators.draws import random_phasor

# Both take the seconds since one of the radar's pulses began, and give complex baseband samples.
# A reply may differ from pulse to pulse, so it also takes the time at which its pulse was sent.
Waveform = Callable[[np.ndarray], np.ndarray]
Reply = Callable[[np.ndarray, float], np.ndarray]


@attrs.frozen
class Deception:
    """`ratio` is the jammer's amplitude over the echo's."""

    ratio: Range = setting((1.2, 1.8), above=0)

    def over_echo(
        self, scene: Scene, rng: np.random.Generator, reply: Reply, length: float
    ) -> np.ndarray:
        """The echo, plus a reply of up to `length` seconds to each pulse, at a random phase."""
        ratio = rng.uniform(*self.ratio)
        gain = ratio * random_phasor(rng)
        return scene.echo() + gain * scene.replies(reply, length)


@attrs.frozen
class Repeater(Deception):
    """Sends the same rearranged pulse each time, `lag` seconds late."""

    lag: Range = setting((0.0, 10e-6), at_least=0)

    def repeat(
        self, scene: Scene, rng: np.random.Generator, waveform: Waveform, length: float
    ) -> np.ndarray:
        """The echo, plus the first `length` seconds of `waveform` after each pulse."""
        lag = rng.uniform(*self.lag)

        def reply(time: np.ndarray, start: float) -> np.ndarray:
            has_begun = time >= lag
            return waveform(time - lag) * has_begun

        return self.over_echo(scene, rng, reply, lag + length)


@attrs.frozen
class Ramp:
    """One pull-off, which takes `duration` seconds from the time `began` in the window."""

    began: float
    duration: float
    glides: bool

    def progress(self, time: np.ndarray, start: float) -> np.ndarray:
        """How far the copy has gone, from 0 to 1, `time` after the pulse sent at `start`."""
        within_pulse = time if self.glides else np.zeros_like(time)
        elapsed = start + within_pulse - self.began
        return np.clip(elapsed / self.duration, 0, 1)


@attrs.frozen
class PullOff(Deception):
    """Drags a copy away for `pull_off` seconds from the time `began`, then holds it.

    The copy moves once a pulse, or within each pulse too in the share `gliding` of the examples.
    """

    pull_off: Range = setting((100e-6, 500e-6), above=0)
    began: Range = (0.0, 0.0)
    gliding: float = setting(0.0, at_least=0, at_most=1)

    def draw_ramp(self, rng: np.random.Generator) -> Ramp:
        began = rng.uniform(*self.began)
        duration = rng.uniform(*self.pull_off)
        glides = rng.random() < self.gliding
        return Ramp(began, duration, glides)

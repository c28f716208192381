"""What the deceptive types share: each answers the radar's pulses, on top of the true echo."""

from collections.abc import Callable

import attrs
import numpy as np

from jamscope.plugin import Range, Scene, setting
from jamscope_plugins.generators.draws import happens, random_phasor
from jamscope_plugins.generators.scaling import Scalable

LATE_FACTOR = 4

# Both take the seconds since one of the radar's pulses began, and give complex baseband samples.
# A reply may differ from pulse to pulse, so it also takes the time at which its pulse was sent.
Waveform = Callable[[np.ndarray], np.ndarray]
Reply = Callable[[np.ndarray, float], np.ndarray]


@attrs.frozen
class Deception(Scalable):
    """`ratio` is the jammer's amplitude over the echo's.

    `echo = false` leaves the echo out, for a scenario that adds its own.
    """

    ratio: Range = setting((1.2, 1.8), above=0)
    echo: bool = attrs.field(default=True, kw_only=True)

    def over_echo(
        self, scene: Scene, rng: np.random.Generator, reply: Reply, length: float
    ) -> np.ndarray:
        """The echo, plus a reply of up to `length` seconds to each pulse, at a random phase."""
        ratio = rng.uniform(*self.ratio)
        gain = ratio * random_phasor(rng)
        replies = gain * scene.replies(reply, length)
        return scene.echo() + replies if self.echo else replies


@attrs.frozen
class Repeater(Deception):
    """Sends the same rearranged pulse each time, `lag` late.

    The share `prompt` has no lag, and the share `late` has up to four times as much.
    """

    lag: Range = setting((0.0, 10e-6), at_least=0)
    prompt: float = setting(0.0, at_least=0, at_most=1)
    late: float = setting(0.0, at_least=0, at_most=1)

    def repeat(
        self, scene: Scene, rng: np.random.Generator, waveform: Waveform, length: float
    ) -> np.ndarray:
        """The echo, plus the first `length` seconds of `waveform` after each pulse."""
        lag = rng.uniform(*self.lag) * self.time_unit(scene)
        if happens(rng, self.prompt):
            lag = 0.0
        elif happens(rng, self.late):
            lag *= LATE_FACTOR

        def reply(time: np.ndarray, start: float) -> np.ndarray:
            has_begun = time >= lag
            return waveform(time - lag) * has_begun

        return self.over_echo(scene, rng, reply, lag + length)


@attrs.frozen
class Slicer(Repeater):
    """Sends slices of the pulse more than once.

    The share `detuned` is not tuned to the pulse's centre. A delay τ then turns each repeat by the
    tuning error times τ, which may be any angle.
    """

    detuned: float = setting(0.0, at_least=0, at_most=1)

    def draw_turn(self, rng: np.random.Generator) -> float:
        """From one repeat to the next, in cycles."""
        return rng.random() if happens(rng, self.detuned) else 0.0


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

    Those two are in seconds even if it is `scaled`, since they must fit a window.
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

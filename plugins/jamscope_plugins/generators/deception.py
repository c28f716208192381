"""What the deceptive types share: each answers the radar's pulses, on top of the true echo."""

from collections.abc import Callable

import attrs
import numpy as np

from jamscope.plugin import Range, Scene, setting
from jamscope_plugins.generators.draws import turn

Reply = Callable[[np.ndarray, float], np.ndarray]


@attrs.frozen
class Deception:
    """`ratio` is the jammer's amplitude over the echo's."""

    ratio: Range = setting((1.2, 1.8), above=0)

    def over_echo(self, scene: Scene, rng: np.random.Generator, reply: Reply, length: float) -> np.ndarray:
        return scene.echo() + rng.uniform(*self.ratio) * turn(rng) * scene.replies(reply, length)


@attrs.frozen
class Repeater(Deception):
    """Sends the same rearranged pulse each time, `lag` seconds late."""

    lag: Range = setting((0.0, 10e-6), at_least=0)

    def repeat(
        self, scene: Scene, rng: np.random.Generator, waveform: Callable[[np.ndarray], np.ndarray], length: float
    ) -> np.ndarray:
        lag = rng.uniform(*self.lag)
        return self.over_echo(scene, rng, lambda t, start: waveform(t - lag) * (t >= lag), lag + length)


@attrs.frozen
class PullOff(Deception):
    """Drags a copy away for `pull_off` seconds from the time `began`, then holds it.

    The copy moves once a pulse, or within each pulse too in the share `gliding` of the examples.
    """

    pull_off: Range = setting((100e-6, 500e-6), above=0)
    began: Range = (0.0, 0.0)
    gliding: float = setting(0.0, at_least=0, at_most=1)

    def progress(self, rng: np.random.Generator) -> Reply:
        """A function from 0 to 1: how far the copy has gone, `t` after the pulse sent at `start`."""
        began, pull_off, glides = rng.uniform(*self.began), rng.uniform(*self.pull_off), rng.random() < self.gliding
        return lambda t, start: np.clip((start + glides * t - began) / pull_off, 0, 1)

"""The radar's own echo: Σ a_k s(t − d_k), where s is the pulse and d_k the delay of target k."""

import attrs
import numpy as np

from jamscope.plugin import ECHO, Range, Scene, phasor, setting
from jamscope_plugins.generators.draws import log_uniform, uniform_int

# The echoes of two targets turn against each other by up to so many cycles a second: their speeds
# differ by up to 150 m/s, at 10 GHz.
MOST_DOPPLER_HZ = 10e3


@attrs.frozen
class Echo:
    """The radar's pulses with no jamming, from one target or from a few that keep their spacing.

    The share `formations` of the examples has several `targets`. Each lies `spacing` pulse widths
    (log) behind the last, and has a level from `level_db`.
    """

    name = ECHO
    formations: float = setting(0.5, at_least=0, at_most=1)
    targets: tuple[int, int] = setting((2, 3), at_least=2)
    spacing: Range = setting((0.01, 1.5), above=0)
    level_db: Range = (-10.0, 0.0)

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        if rng.random() >= self.formations:
            return scene.echo()
        radar = scene.radar
        count = uniform_int(rng, self.targets)
        spacings = [log_uniform(rng, self.spacing) for _ in range(count - 1)]
        delays = radar.width * np.cumsum([0, *spacings])
        amplitudes = 10 ** (rng.uniform(*self.level_db, count) / 20)
        phases = rng.random(count)
        dopplers_hz = rng.uniform(0, MOST_DOPPLER_HZ, count)

        def reply(time: np.ndarray, start: float) -> np.ndarray:
            gains = amplitudes * phasor(phases + dopplers_hz * start)
            echoes = radar.pulse(time - delays[:, None])
            return np.sum(gains[:, None] * echoes, axis=0)

        return scene.replies(reply, radar.width + delays[-1])

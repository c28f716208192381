from typing import Literal

import attrs
import numpy as np
import scipy.fft

from jamscope.plugin import Range, Scene, phasor, setting
from jamscope_plugins.generators.draws import log_uniform

Shape = Literal["saw_up", "saw_down", "triangle", "sine"]
MARGIN = 128  # samples made at each end and thrown away, where the band-limiting filter rings


@attrs.frozen
class Sweep:
    """A swept carrier, which vanishes where it leaves the band. Samples, and shares of the rate.

    `roughness` (0 to 1) is the most that an example departs from the ideal, as cheap jammers do:
    a bent ramp, a slow flyback, a drifting period and centre, and a level that varies along the sweep.
    """

    name = "sweep"
    period: Range = setting((50.0, 2000.0), at_least=4)
    width: Range = setting((0.2, 4.0), above=0, at_most=64)
    shapes: tuple[Shape, ...] = attrs.field(
        default=("saw_up", "saw_down", "triangle", "sine"), validator=attrs.validators.min_len(1)
    )
    roughness: float = setting(0.0, at_least=0, at_most=1)

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        period, width = log_uniform(rng, self.period), log_uniform(rng, self.width)
        rough = self.roughness * rng.choice([0, rng.random(), 1])
        count = scipy.fft.next_fast_len(len(scene.time) + 2 * MARGIN)
        # Made at a rate that holds the whole sweep, then cut to the band, so that nothing folds back.
        factor = int(width) + 2
        time = np.arange(count * factor) / factor

        def wander(every: float) -> np.ndarray:
            knots = np.arange(0, count + every, every)
            return rough * rng.random() * np.interp(time, knots, rng.standard_normal(len(knots)))

        turns = np.cumsum(1 + 0.04 * wander(3 * period)) / (period * factor) + rng.random()
        height = _height(rng.choice(self.shapes), turns % 1, flyback=0.25 * rough * rng.random())
        height += rough * rng.uniform(-0.7, 0.7) * height * (1 - height)
        frequency = scene.carrier / scene.rate + width * (height - 0.5 + 0.01 * wander(2 * period))
        knots = rng.integers(2, 9)
        level_db = np.interp(height, np.linspace(0, 1, knots), rough * rng.uniform(-5, 5, knots)) + wander(1000)
        level = np.exp(level_db.astype(np.float32) * np.float32(np.log(10) / 20))
        spectrum = scipy.fft.fft(level * phasor(np.cumsum(frequency) / factor))
        in_band = scipy.fft.ifft(spectrum[scipy.fft.ifftshift(np.arange(count) - count // 2)]) / factor
        return in_band[MARGIN : MARGIN + len(scene.time)]


def _height(shape: Shape, position: np.ndarray, flyback: float) -> np.ndarray:
    """The frequency from 0 to 1, at each position (0 to 1) in the period."""
    if shape == "sine":
        return 0.5 - 0.5 * np.cos(2 * np.pi * position)
    peak = {"saw_up": 1 - flyback, "saw_down": flyback, "triangle": 0.5}[shape]
    return np.interp(position, [0, peak, 1], [0, 1, 0])

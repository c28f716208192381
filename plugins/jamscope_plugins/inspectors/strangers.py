"""Random waveforms that are no type and no sum of types: what `parts` learns to find nothing in."""

import attrs
import numpy as np

from jamscope.plugin import Scene, phasor
from jamscope_plugins.generators.draws import log_uniform


@attrs.frozen
class Stranger:
    """A carrier whose frequency, phase or amplitude follows a random pattern, throughout or in reply to each pulse."""

    name = "stranger"

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        seed, width = int(rng.integers(2**32)), scene.radar.width * rng.uniform(0.3, 2)
        if rng.random() < 0.5:
            first = _waveform(scene, scene.time, seed, None)
            if rng.random() < 0.3:
                first += _waveform(scene, scene.time, seed + 1, None) * phasor(rng.uniform(-15e6, 15e6) * scene.time)
            return scene.on_carrier(first)
        lag = rng.uniform(0, 30e-6) * (rng.random() < 0.5)
        replies = scene.replies(lambda t, _: _waveform(scene, (t - lag).clip(0), seed, width) * (t >= lag), width + lag)
        return scene.echo() * rng.choice([1e-3, 0.4, 0.7]) + replies


def _waveform(scene: Scene, t: np.ndarray, seed: int, width: float | None) -> np.ndarray:
    """A pulse of this `width`, or else a continuous one. The same seed gives the same."""
    rng, out = np.random.default_rng(seed), np.ones(len(t), np.complex64)
    ways, slowest = rng.random(3) < (0.65, 0.3, 0.35), 10e-6 if width else 40e-6
    ways[rng.integers(3)] |= not ways.any()
    swing, turns, chirped = log_uniform(rng, (1.5e6, 20e6)), rng.choice([0.25, 0.375, 1]), rng.random() < 0.4
    frequency, phase, amplitude = rng.spawn(3)
    if ways[0]:
        out *= phasor(np.cumsum(_pattern(t, frequency, (0.5e-6, slowest))) * swing / scene.rate)
    if ways[1]:
        out *= phasor(_pattern(t, phase, (0.08e-6, 2e-6)) * turns)
    if ways[2]:
        out *= (_pattern(t, amplitude, (0.3e-6, slowest)) + 1.01) ** 2 / 2
    return out * scene.radar.pulse(t * scene.radar.width / width) if width and chirped else out


def _pattern(t: np.ndarray, rng: np.random.Generator, steps: tuple[float, float]) -> np.ndarray:
    """In [−1, 1]: a sine, a triangle, or levels that repeat or do not, and that jump or glide."""
    kind, step = rng.integers(5), log_uniform(rng, steps)
    x = t / step + 7 * rng.random()
    if kind < 2:
        return np.sin(x) if kind else 2 * np.abs(x / 3 % 2 - 1) - 1
    count = int(x.max(initial=0)) + 2
    if rng.random() < 0.5:
        levels = np.resize(rng.permutation(np.linspace(-1, 1, rng.integers(2, 9))), count)
    else:
        levels = rng.choice(np.linspace(-1, 1, rng.choice([2, 3, 4, 16])), count)
    return np.interp(x, np.arange(count), levels) if kind == 2 and step > 2e-6 else levels[x.astype(int)]

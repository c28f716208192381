"""Waveforms that no model trains on, to choose between designs without the evaluation-only types.

It is an ordinary plugin file: `--plugin benchmarks/stand_ins.py`. Each is scaled to the radar, and
leaves the true echo to the scenario. The ranges are our own choice, and model no particular jammer.
"""

import attrs
import numpy as np

import jamscope
from jamscope.plugin import Scene, SignalType, phasor


def _following(scene: Scene, frequency_hz: np.ndarray) -> np.ndarray:
    return phasor(np.cumsum(frequency_hz) / scene.rate)


def _triangle(cycles: np.ndarray) -> np.ndarray:
    """From −0.5 to 0.5."""
    return np.abs(2 * (cycles % 1) - 1) - 0.5


@attrs.frozen
class TriangleSweep:
    """A carrier that sweeps up and down, all the time."""

    name = "triangle_sweep"

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        period = scene.radar.width * rng.uniform(0.2, 1)
        width = scene.radar.bandwidth * rng.uniform(0.7, 1.5)
        frequency = width * _triangle(scene.time / period + rng.random())
        return scene.on_carrier(_following(scene, frequency))


@attrs.frozen
class TwoTones:
    """Two carriers within 6 dB."""

    name = "two_tones"

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        offset = phasor(scene.radar.bandwidth * rng.uniform(0.1, 0.5) * scene.time)
        return scene.on_carrier(offset + rng.uniform(0.5, 1) * offset.conj())


@attrs.frozen
class Blinking:
    """A carrier that is switched on and off several times in a pulse width."""

    name = "blinking"

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        period = scene.radar.width * rng.uniform(0.1, 0.4)
        is_on = scene.time / period % 1 < rng.uniform(0.3, 0.7)
        return scene.on_carrier(is_on)


@attrs.frozen
class Zigzag:
    """In each pulse, the frequency crosses the radar's band several times, up and down in turn."""

    name = "zigzag"

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        radar = scene.radar
        period = 2 * radar.width / rng.integers(3, 8)

        def reply(time: np.ndarray, _: float) -> np.ndarray:
            return _following(scene, radar.bandwidth * _triangle(time / period))

        return scene.replies(reply, radar.width)


@attrs.frozen
class ReversedSlices:
    """The pulse's slices in their order, but each with the opposite slope."""

    name = "reversed_slices"

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        radar = scene.radar
        length = radar.width / rng.integers(2, 6)

        def reply(time: np.ndarray, _: float) -> np.ndarray:
            within = time % length
            middle = time - within + length / 2
            slope = radar.bandwidth / radar.width
            frequency = slope * (middle - radar.width / 2) - slope * (time - middle)
            return _following(scene, frequency)

        return scene.replies(reply, radar.width)


@attrs.frozen
class Fan:
    """Chirps of several slopes that start from one frequency."""

    name = "fan"

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        radar = scene.radar
        slopes = np.linspace(0.3, 1.2, rng.integers(3, 6)) * radar.bandwidth / radar.width
        phases = rng.random(len(slopes))

        def reply(time: np.ndarray, _: float) -> np.ndarray:
            cycles = slopes[:, None] / 2 * time**2 - radar.bandwidth / 2 * time
            return phasor(cycles + phases[:, None]).sum(axis=0)

        return scene.replies(reply, radar.width)


@attrs.frozen
class WanderingChirp:
    """The pulse, with a frequency that wanders about the chirp's."""

    name = "wandering_chirp"

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        radar = scene.radar
        knots = np.linspace(0, radar.width, rng.integers(20, 60))
        offsets = radar.bandwidth * rng.uniform(0.08, 0.25) * rng.standard_normal(len(knots))

        def reply(time: np.ndarray, _: float) -> np.ndarray:
            return radar.pulse(time) * _following(scene, np.interp(time, knots, offsets))

        return scene.replies(reply, radar.width)


@attrs.frozen
class Ladder:
    """A few slices of the pulse, each sent on four to six frequencies at once."""

    name = "ladder"

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        radar = scene.radar
        piece = radar.width / rng.integers(2, 5)
        shifts = radar.bandwidth * rng.uniform(-0.3, 0.3, (rng.integers(4, 7), 1))
        phases = rng.random(shifts.shape)

        def reply(time: np.ndarray, _: float) -> np.ndarray:
            is_on = time % piece < 0.6 * piece
            return radar.pulse(time) * phasor(shifts * time + phases).sum(axis=0) * is_on

        return scene.replies(reply, radar.width)


@jamscope.hookimpl
def jamscope_generators() -> list[type]:
    steady = [TriangleSweep, TwoTones, Blinking]
    return [*steady, Zigzag, ReversedSlices, Fan, WanderingChirp, Ladder]


STAND_INS = [SignalType(generator.name, (generator(),)) for generator in jamscope_generators()]

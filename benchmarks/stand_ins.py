"""Waveforms that no model trains on, for choosing between designs without the evaluation-only types.

It is an ordinary plugin file: `--plugin benchmarks/stand_ins.py`.
"""

import attrs
import numpy as np

import jamscope
from jamscope import Scene, phasor


@attrs.frozen
class BareEcho:
    """The radar's pulses with no jammer."""

    name = "bare_echo"

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        return scene.echo()


@attrs.frozen
class PhaseCoded:
    """The echo, and a burst of random binary phases on the carrier."""

    name = "phase_coded"

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        chip, code = rng.uniform(0.2e-6, 1e-6), rng.choice([-1, 1], 1000)
        return scene.echo() + 1.5 * scene.replies(lambda t, _: code[(t / chip).astype(int)], scene.radar.width)


@attrs.frozen
class Shuffled:
    """The echo, and the pulse's pieces in a random order."""

    name = "shuffled"

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        radar, pieces = scene.radar, int(rng.integers(5, 12))
        order, piece = np.append(rng.permutation(pieces), 0), radar.width / pieces

        def reply(t: np.ndarray, _: float) -> np.ndarray:
            return radar.pulse(order[(t / piece).astype(int)] * piece + t % piece)

        return scene.echo() + 1.5 * scene.replies(reply, radar.width)


@attrs.frozen
class Wobble:
    """The echo, and a copy whose frequency swings as a sine."""

    name = "wobble"

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        swing, pace = rng.uniform(2e6, 5e6), rng.uniform(50e3, 300e3)
        cycles = swing / pace / (2 * np.pi) * np.sin(2 * np.pi * pace * scene.time)
        return scene.echo() * (1 + 1.5 * phasor(cycles))


@attrs.frozen
class WrongSlope:
    """The echo, and a chirp of another slope."""

    name = "wrong_slope"

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        other = attrs.evolve(scene.radar, bandwidth=scene.radar.bandwidth * rng.uniform(-1, 0.5))
        return scene.echo() + 1.5 * scene.replies(lambda t, _: other.pulse(t), other.width)


@attrs.frozen
class Hopper:
    """One carrier that hops at random."""

    name = "hopper"

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        hops = rng.uniform(-1, 1, 1000) * rng.uniform(3e6, 15e6)
        return scene.on_carrier(phasor(hops[(scene.time / rng.uniform(2e-6, 30e-6)).astype(int)] * scene.time))


@attrs.frozen
class Keyed:
    """A carrier that carries data, as a communications link does."""

    name = "keyed"

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        symbols = (scene.time * rng.uniform(2e6, 8e6)).astype(int)
        return scene.on_carrier(phasor(rng.integers(4, size=symbols[-1] + 1)[symbols] / 4))


@jamscope.hookimpl
def jamscope_generators() -> list[type]:
    return [BareEcho, PhaseCoded, Shuffled, Wobble, WrongSlope, Hopper, Keyed]

"""Waveforms that no model trains on, to choose between designs without the evaluation-only types.

It is an ordinary plugin file: `--plugin benchmarks/stand_ins.py`. Times are in seconds and
frequencies in hertz. The ranges are our own choice, and model no particular jammer.
"""

import attrs
import numpy as np

import jamscope
from jamscope.plugin import Scene, SignalType, phasor

JAMMER_GAIN = 1.5  # in amplitude over the echo: within the range of `radar`'s known repeaters
SEQUENCE_LENGTH = 1000  # more chips than a pulse holds, and more hops than a window does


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
        chip_duration = rng.uniform(0.2e-6, 1e-6)
        code = rng.choice([-1, 1], SEQUENCE_LENGTH)

        def reply(time: np.ndarray, _: float) -> np.ndarray:
            chips = (time / chip_duration).astype(int)
            return code[chips]

        return scene.echo() + JAMMER_GAIN * scene.replies(reply, scene.radar.width)


@attrs.frozen
class Shuffled:
    """The echo, and the pulse's pieces in a random order."""

    name = "shuffled"

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        radar = scene.radar
        piece_count = int(rng.integers(5, 12))
        piece_duration = radar.width / piece_count
        # The extra entry serves a sample that rounding puts just past the last piece.
        order = np.append(rng.permutation(piece_count), 0)

        def reply(time: np.ndarray, _: float) -> np.ndarray:
            pieces = order[(time / piece_duration).astype(int)]
            return radar.pulse(pieces * piece_duration + time % piece_duration)

        return scene.echo() + JAMMER_GAIN * scene.replies(reply, radar.width)


@attrs.frozen
class Wobble:
    """The echo, and a copy whose frequency swings as a sine."""

    name = "wobble"

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        deviation = rng.uniform(2e6, 5e6)
        modulation_rate = rng.uniform(50e3, 300e3)
        # The phase in cycles is the integral of the frequency, deviation × cos(2π × rate × t).
        peak_cycles = deviation / modulation_rate / (2 * np.pi)
        cycles = peak_cycles * np.sin(2 * np.pi * modulation_rate * scene.time)
        return scene.echo() * (1 + JAMMER_GAIN * phasor(cycles))


@attrs.frozen
class WrongSlope:
    """The echo, and a chirp of another slope."""

    name = "wrong_slope"

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        bandwidth = scene.radar.bandwidth * rng.uniform(-1, 0.5)
        other = attrs.evolve(scene.radar, bandwidth=bandwidth)
        replies = scene.replies(lambda time, _: other.pulse(time), other.width)
        return scene.echo() + JAMMER_GAIN * replies


@attrs.frozen
class Leaper:
    """One carrier that hops at random."""

    name = "leaper"

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        positions = rng.uniform(-1, 1, SEQUENCE_LENGTH)
        frequencies = positions * rng.uniform(3e6, 15e6)
        dwell = rng.uniform(2e-6, 30e-6)
        hops = (scene.time / dwell).astype(int)
        return scene.on_carrier(phasor(frequencies[hops] * scene.time))


@attrs.frozen
class Keyed:
    """A carrier that carries data by QPSK, as a communications link does."""

    name = "keyed"

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        symbol_rate = rng.uniform(2e6, 8e6)
        symbols = (scene.time * symbol_rate).astype(int)
        quarter_turns = rng.integers(4, size=symbols[-1] + 1)
        return scene.on_carrier(phasor(quarter_turns[symbols] / 4))


@jamscope.hookimpl
def jamscope_generators() -> list[type]:
    return [BareEcho, PhaseCoded, Shuffled, Wobble, WrongSlope, Leaper, Keyed]


STAND_INS = [SignalType(generator.name, (generator(),)) for generator in jamscope_generators()]

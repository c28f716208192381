"""Coherent recordings of seconds, with a pull-off at a real speed or targets that look like one.

Their samples are made as they are read, so a recording takes no memory.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple, get_args

import attrs
import numpy as np

from jamscope.plugin import Event, IQRecording, JamscopeError, Radar, phasor
from jamscope_plugins.generators.draws import either_side, log_uniform, white_noise
from jamscope_plugins.scenarios.radars.looks import SHORTEST_INTERVAL, AnyRadar

Kind = Literal["rgpo", "vgpo", "target", "formation", "crossing"]
Course = Callable[[np.ndarray], np.ndarray]  # of the times at which pulses are sent, in seconds

RADAR = AnyRadar(rate=(10e6, 40e6))
INTERVAL_S = (100e-6, 1e-3)
LENGTH_S = (1.0, 5.0)
ECHO_DB = (5.0, 20.0)  # over the noise in its own band
DRIFT = 2e-6  # the most by which a target's delay changes in a second
DOPPLER_HZ = 5e3  # the most, to either side
JAMMER_DB = (3.0, 10.0)  # over the echo
REST_S, SHORTEST_PULL_S = (0.2, 1.0), 0.8
PULL_S_PER_S, PULL_HZ_PER_S = (1e-6, 10e-6), (200.0, 2000.0)
SECOND_TARGET_DB = (-10.0, 10.0)
SPACING_S = (1e-6, 10e-6)  # of two targets, at the start
CROSSING_AT = (0.3, 0.7)  # of the length
BLOCK = 1 << 14  # samples of noise that have one seed


class Return(NamedTuple):
    """For each pulse, how late it comes in seconds, and its phase in cycles."""

    amplitude: float
    delay: Course
    phase: Course


@attrs.frozen(eq=False)
class Engagement:
    """`length` samples at `rate`, with noise of unit power. `event` is the pull-off, if any."""

    radar: Radar
    interval_s: float
    carrier_hz: float
    is_mirrored: bool
    returns: list[Return]
    rate: float
    length: int
    seed: int
    event: Event | None

    def recording(self) -> IQRecording:
        return IQRecording("engagement", self.rate, [range(self.length)], self.read, shared=True)

    def read(self, start: int, count: int) -> np.ndarray:
        """complex64 (count,)."""
        samples = self._noise(start, count)
        first = int(start / self.rate / self.interval_s) - 2
        stop = int((start + count) / self.rate / self.interval_s) + 3
        sent_s = np.arange(first, stop) * self.interval_s
        for one in self.returns:
            gains = one.amplitude * phasor(one.phase(sent_s))
            for arrival_s, gain in zip(sent_s + one.delay(sent_s), gains, strict=True):
                low = max(int(arrival_s * self.rate), start)
                high = min(int((arrival_s + self.radar.width) * self.rate) + 2, start + count)
                if low < high:
                    time = np.arange(low, high) / self.rate
                    pulse = self.radar.pulse(time - arrival_s)
                    pulse = pulse.conj() if self.is_mirrored else pulse
                    samples[low - start : high - start] += (
                        gain * pulse * phasor(self.carrier_hz * time)
                    )
        return samples

    def _noise(self, start: int, count: int) -> np.ndarray:
        numbers = range(start // BLOCK, (start + count - 1) // BLOCK + 1)
        rngs = [np.random.default_rng([self.seed, number]) for number in numbers]
        samples = np.concatenate([white_noise(rng, BLOCK) for rng in rngs])
        return samples[start % BLOCK :][:count]


def engagement(
    kind: Kind, seed: int, *, length_s: float | None = None, radar: AnyRadar = RADAR
) -> Engagement:
    """A target's echo with a pull-off, alone, or with a second target that stays or crosses it."""
    if kind not in get_args(Kind):
        raise JamscopeError(f"{kind} is none of {', '.join(get_args(Kind))}")
    rng = np.random.default_rng([seed, get_args(Kind).index(kind)])
    width, bandwidth, rate = radar.draw_pulse(rng)
    interval_s = log_uniform(rng, (max(INTERVAL_S[0], SHORTEST_INTERVAL * width), INTERVAL_S[1]))
    length_s = length_s or rng.uniform(*LENGTH_S)
    length = round(length_s * rate)
    amplitude = (10 ** (rng.uniform(*ECHO_DB) / 10) * bandwidth / rate) ** 0.5
    echo = _target(amplitude, rng.uniform(0, interval_s), rng.uniform(-DRIFT, DRIFT), rng)

    returns, event = [echo], None
    if kind in ("rgpo", "vgpo"):
        longest_rest_s = np.clip(length_s - SHORTEST_PULL_S, *REST_S)
        began_s = rng.uniform(REST_S[0], longest_rest_s)
        event = Event(start=round(began_s * rate), end=length, label=kind)
        if kind == "rgpo":
            event = attrs.evolve(event, pull_s_per_s=rng.uniform(*PULL_S_PER_S))
        else:
            event = attrs.evolve(
                event, pull_hz_per_s=rng.choice([-1, 1]) * rng.uniform(*PULL_HZ_PER_S)
            )
        returns.append(_puller(echo, began_s, event, rng))
    elif kind != "target":
        returns.append(_second_target(echo, kind == "crossing", length_s, rng))

    carrier_hz = rng.uniform(-0.5, 0.5) * rate
    sent = Radar(width, bandwidth, np.zeros(0))
    noise_seed = int(rng.integers(2**32))
    is_mirrored = bool(rng.integers(2))
    return Engagement(
        sent, interval_s, carrier_hz, is_mirrored, returns, rate, length, noise_seed, event
    )


def _target(amplitude: float, delay_s: float, drift: float, rng: np.random.Generator) -> Return:
    doppler_hz = rng.uniform(-DOPPLER_HZ, DOPPLER_HZ)
    phase = rng.random()
    return Return(amplitude, lambda t: delay_s + drift * t, lambda t: phase + doppler_hz * t)


def _puller(echo: Return, began_s: float, event: Event, rng: np.random.Generator) -> Return:
    phase = rng.random()

    def delay(sent_s: np.ndarray) -> np.ndarray:
        return echo.delay(sent_s) + (event.pull_s_per_s or 0) * np.maximum(sent_s - began_s, 0)

    def cycles(sent_s: np.ndarray) -> np.ndarray:
        pulled = (event.pull_hz_per_s or 0) / 2 * np.maximum(sent_s - began_s, 0) ** 2
        return echo.phase(sent_s) + phase + pulled

    return Return(echo.amplitude * 10 ** (rng.uniform(*JAMMER_DB) / 20), delay, cycles)


def _second_target(
    echo: Return, crosses: bool, length_s: float, rng: np.random.Generator
) -> Return:
    spacing_s = either_side(rng, SPACING_S)
    closing = spacing_s / (rng.uniform(*CROSSING_AT) * length_s) if crosses else 0
    amplitude = echo.amplitude * 10 ** (rng.uniform(*SECOND_TARGET_DB) / 20)
    own = _target(amplitude, spacing_s, -closing, rng)
    return own._replace(delay=lambda t: echo.delay(t) + own.delay(t))

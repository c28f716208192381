"""What a generator is given: the clock, the carrier and the victim radar."""

from collections.abc import Callable

import attrs
import numpy as np


def phasor(cycles: np.ndarray) -> np.ndarray:
    """exp(2πj·cycles) as complex64."""
    fraction = cycles - np.rint(cycles)  # in float64, so that late phases stay exact
    angle = fraction.astype(np.float32) * np.float32(2 * np.pi)
    out = np.empty(angle.shape, np.complex64)
    out.real = np.cos(angle)
    out.imag = np.sin(angle)
    return out


@attrs.frozen(eq=False)
class Radar:
    """The victim. At `starts` it sends up-chirps, `width` seconds long and `bandwidth` Hz wide."""

    width: float
    bandwidth: float
    starts: np.ndarray

    def pulse(self, time: np.ndarray) -> np.ndarray:
        """The pulse at baseband, `time` seconds after its start; zero before and after it."""
        half_slope = self.bandwidth / (2 * self.width)
        chirp = phasor(half_slope * (time - self.width / 2) ** 2)
        is_on = (time >= 0) & (time < self.width)
        return chirp * is_on


@attrs.frozen(eq=False)
class Scene:
    """One window to fill: `rate` in Hz, `time` in float64 seconds, `carrier` in Hz off centre."""

    rate: float
    time: np.ndarray
    carrier: float
    radar: Radar

    def on_carrier(self, baseband: np.ndarray) -> np.ndarray:
        """A baseband waveform, moved up to the carrier."""
        return baseband * phasor(self.carrier * self.time)

    def replies(
        self, reply: Callable[[np.ndarray, float], np.ndarray], length: float
    ) -> np.ndarray:
        """One reply to each of the radar's pulses, on the carrier.

        `reply(t, start)` gives the baseband waveform at the times `t`, from 0 to `length` seconds,
        after the pulse that was sent at `start`.
        """
        out = np.zeros(len(self.time), np.complex64)
        for start in self.radar.starts:
            span = slice(*np.searchsorted(self.time, [start, start + length]))
            time = self.time[span]
            out[span] += reply(time - start, start) * phasor(self.carrier * time)
        return out

    def echo(self) -> np.ndarray:
        """The target's true echo, with unit amplitude."""
        return self.replies(lambda t, start: self.radar.pulse(t), self.radar.width)

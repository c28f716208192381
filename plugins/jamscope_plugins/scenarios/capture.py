"""Windows of IQ samples, simulated through a receiver."""

from typing import Self

import attrs
import numpy as np

from jamscope.plugin import LONGEST_WINDOW, SHORTEST_WINDOW, SignalType, Window, Windowing, setting
from jamscope_plugins.generators.draws import USABLE_BAND, white_noise
from jamscope_plugins.scenarios.receiver import Receiver
from jamscope_plugins.scenarios.windows import WindowScenario, power_while_on

CENTRED_SHARE = 0.2  # of the retuned receivers sit right on the signal, as people often tune them


@attrs.frozen
class Capture(WindowScenario):
    """Windows of IQ samples, `duration` seconds or else `samples` long.

    The JNR is the waveform's power while it is on, over the noise in `rate` Hz. The share `retuned`
    of the examples has the same noise density at one of `rates`, with the signal anywhere in the
    band. The splits' sizes are per type; `sums` of two known types and `test_clear` windows of
    noise come on top.
    """

    name = "capture"
    duration: float = setting(600e-6, above=0)
    samples: int | None = setting(None, at_least=SHORTEST_WINDOW, at_most=LONGEST_WINDOW)
    min_rate: float = setting(80e6, at_least=0)
    retuned: float = setting(0.0, at_least=0, at_most=1)
    rates: tuple[float, ...] = setting((), above=0)
    receiver: Receiver = Receiver()

    def __attrs_post_init__(self) -> None:
        for rate in (self.rate, *self.rates):
            if not SHORTEST_WINDOW <= self.segmenter.length(rate) <= LONGEST_WINDOW:
                raise ValueError(
                    f"a window must hold from {SHORTEST_WINDOW} to {LONGEST_WINDOW:,} samples; "
                    "duration is in seconds"
                )
        super().__attrs_post_init__()

    @property
    def segmenter(self) -> Windowing:
        return Windowing(self.duration, self.samples, self.min_rate)

    def simulate(
        self, signal: SignalType, rng: np.random.Generator, noise: np.random.Generator
    ) -> Window:
        """`rng` draws the signal, and `noise` the noise and the receiver."""
        rate, carriers = self._tune(len(signal.parts), rng)
        length = self.segmenter.length(rate)
        samples = white_noise(noise, length)
        drawn = {}
        if signal.parts:
            waveform = self._waveform(signal, rate, length, carriers, rng)
            drawn = {"jnr_db": rng.uniform(*self.jnr_db), "carrier_hz": carriers[0]}
            # The noise has unit power at any rate, so a narrower band means a higher ratio.
            jnr = 10 ** (drawn["jnr_db"] / 10) * self.rate / rate
            power = power_while_on(waveform) if len(carriers) > 1 else 1
            samples += waveform * (jnr / power) ** 0.5
        received = self.receiver.receive(samples, noise)
        return Window(received, rate, targets={"label": signal.name}, drawn=drawn)

    def _ideal(self) -> Self:
        rate = min(self.rates, default=self.rate)
        return attrs.evolve(self, rate=rate, carrier=(0, 0), retuned=0, receiver=Receiver())

    def _tune(self, part_count: int, rng: np.random.Generator) -> tuple[float, list[float]]:
        """The rate, and each part's carrier."""
        rate = self.rate
        carriers = rng.uniform(*self.carrier, max(part_count, 1))
        if rng.random() < self.retuned:
            rate = float(rng.choice(self.rates or [self.rate]))
            widest_chirp = self.radar.bandwidth[1]
            room = max(USABLE_BAND * rate - widest_chirp / 2 - np.ptp(carriers) / 2, 0)
            is_centred = rng.random() <= CENTRED_SHARE
            offset = rng.uniform(-room, room)
            carriers += (0 if is_centred else offset) - carriers.mean()
        return rate, carriers[:part_count].tolist()

"""Windows of IQ samples, each through a real receiver of its own."""

from collections.abc import Sequence
from functools import partial
from typing import Self

import attrs
import numpy as np
import scipy

from jamscope.plugin import (
    LONGEST_WINDOW,
    SHORTEST_WINDOW,
    IQRecording,
    Plan,
    Range,
    SignalType,
    Split,
    Window,
    Windowing,
    setting,
)
from jamscope_plugins.generators.draws import BAND_EDGE, happens, log_uniform
from jamscope_plugins.generators.stand_in import StandIn
from jamscope_plugins.generators.tone import Tone
from jamscope_plugins.scenarios.incidents.roadside import roadside
from jamscope_plugins.scenarios.receivers.front_end import IDEAL, FrontEnd
from jamscope_plugins.scenarios.receivers.tuner import Tuner
from jamscope_plugins.scenarios.splits import NOISE, Maker, example_rng
from jamscope_plugins.scenarios.windows import WindowScenario, power_while_on

MARGIN = 32  # samples made at each end and thrown away, where the filter rings
SHORTEST_SNAPSHOT = 1024  # samples, which is the least that `cfar` takes
ONE_CARRIER = SignalType("tone", (Tone(carriers=(1, 1)),))
CARRIER_SHARE = 0.5  # of the bystanders are a carrier from the outset
BYSTANDER_TRIES = 4  # to find a known type that fits beside the main signal; then it is a carrier
# Two signals are in separate bands if their spectra, in this many bands and each with a sum of 1,
# have no more than this in common.
BANDS, MOST_OVERLAP = 64, 0.03
# In the demo, a visit holds two periods of any sweep, and a pause of 0.21 s ends its event.
DEMO_RATE, PAUSE_WINDOWS, VISIT_WINDOWS = 2e6, 104, 24


@attrs.frozen
class Receivers(WindowScenario):
    """Windows of `samples`, through a `receiver` that truly runs at a rate from `true_rate`.

    They are all labelled with the nominal `rate`. The JNR is the waveform's power while it is on,
    after the filter, over all the noise in the band. The share `in_passband` of the carriers lies
    within the filter's passband.

    The training, fit and calibration examples may have a `training_jnr_db` of their own, so that a
    model also knows the signals that only just show.

    Training has `stand_ins` examples of `stand_in` on top, whose label is every known type at once.
    The share `bystanders` of the training, fit and calibration examples also holds a second signal,
    `bystander_db` from the first in mean power, and keeps the label of the first.
    """

    name = "receivers"
    rate: float = setting(10e6, above=0)
    jnr_db: Range = setting((3.0, 35.0), at_least=-100, at_most=100)
    training_jnr_db: Range | None = setting(None, at_least=-100, at_most=100)
    carrier: Range = (-4e6, 4e6)
    samples: int = setting(4096, at_least=SHORTEST_WINDOW, at_most=LONGEST_WINDOW)
    receiver: FrontEnd = FrontEnd()
    true_rate: Range = setting((2e6, 60e6), above=0)
    in_passband: float = setting(0.9, at_least=0, at_most=1)
    stand_ins: int = setting(0, at_least=0)
    stand_in: StandIn = StandIn()
    bystanders: float = setting(0.0, at_least=0, at_most=1)
    bystander_db: Range = setting((-20.0, -6.0), at_least=-100, at_most=0)

    @property
    def segmenter(self) -> Windowing:
        shortest = min(SHORTEST_SNAPSHOT, self.samples)
        return Windowing(self.samples / self.rate, self.samples, shortest=shortest)

    def _plan_learning(
        self, split: Split, types: Sequence[SignalType], seed: int, count: int
    ) -> Plan:
        wanted = [(signal, count) for signal in types]
        # With one type alone, as when it is enrolled, a stand-in would pass for that type.
        if split == "train" and len(types) > 1:
            every_label = "+".join(signal.name for signal in types)
            stand_in = SignalType(every_label, (self.stand_in,))
            wanted.append((stand_in, self.stand_ins * count // self.train))
        scenario = attrs.evolve(self, jnr_db=self.training_jnr_db or self.jnr_db)
        plan: list[Maker] = [
            partial(scenario._in_company, types, seed, split, signal, index)
            for signal, size in wanted
            for index in range(size)
        ]
        if split == "train":
            plan += scenario._plan_sums(types, seed, self.sums * count // self.train)
        return plan

    def simulate(
        self,
        signal: SignalType,
        rng: np.random.Generator,
        noise: np.random.Generator,
        company: Sequence[SignalType] = (),
    ) -> Window:
        """`rng` draws the signal, and `noise` the receiver. A bystander is one of `company`."""
        tuner = self.receiver.draw(log_uniform(noise, self.true_rate), noise)
        drawn = {"true_rate": tuner.rate, "bits": tuner.bits}
        if signal.parts:
            carriers = [self._carrier(tuner, rng) for _ in signal.parts]
            waveform = self._filtered(signal, carriers, tuner, rng)
            drawn |= {"jnr_db": rng.uniform(*self.jnr_db), "carrier_hz": carriers[0]}
            jnr = 10 ** (drawn["jnr_db"] / 10)
            waveform *= (jnr / power_while_on(waveform)) ** 0.5
            if company:
                waveform += self._bystander(waveform, company, tuner, rng)
            margin = MARGIN * tuner.oversampling
            tuner.settle(_mean_power(waveform))
            values = tuner.receive(waveform[margin:-margin])
        else:
            values = tuner.quiet(self.samples * tuner.oversampling)
        targets = {"label": signal.name}
        return attrs.evolve(tuner.window(values), rate=self.rate, targets=targets, drawn=drawn)

    def live_demo(self, seed: int) -> IQRecording:
        return roadside(seed)

    def _ideal(self) -> Self:
        return attrs.evolve(self, receiver=IDEAL, rate=DEMO_RATE, carrier=(0, 0))

    def _visit(self, signal: SignalType, rng: np.random.Generator) -> list[Window]:
        """Each part is one long window, so that the signal runs on as a real jammer's does."""
        pause = attrs.evolve(self, samples=PAUSE_WINDOWS * self.samples)
        visit = attrs.evolve(self, samples=VISIT_WINDOWS * self.samples)
        signal_rng, noise_rng = rng.spawn(2)
        return [
            pause.simulate(NOISE, rng, noise_rng),
            visit.simulate(signal, signal_rng, noise_rng),
        ]

    def _in_company(
        self, types: Sequence[SignalType], seed: int, split: str, signal: SignalType, index: int
    ) -> list[Window]:
        rng = example_rng(seed, split, signal, index)
        company = types if rng.random() < self.bystanders else ()
        signal_rng, noise_rng = rng.spawn(2)
        return [self.simulate(signal, signal_rng, noise_rng, company)]

    def _carrier(self, tuner: Tuner, rng: np.random.Generator) -> float:
        """In hertz at the nominal rate."""
        low, high = self.carrier
        if rng.random() < self.in_passband:
            passband = np.array(tuner.passband) * self.rate / tuner.rate
            low, high = np.clip(passband, low, high)
        return rng.uniform(low, high)

    def _filtered(
        self, signal: SignalType, carriers: list[float], tuner: Tuner, rng: np.random.Generator
    ) -> np.ndarray:
        length = self.samples + 2 * MARGIN
        return tuner.filtered(self._waveform(signal, self.rate, length, carriers, rng))

    def _bystander(
        self,
        main: np.ndarray,
        company: Sequence[SignalType],
        tuner: Tuner,
        rng: np.random.Generator,
    ) -> np.ndarray:
        """A weaker signal: one of the company in a band of its own, or else a carrier anywhere."""

        def anywhere(signal: SignalType) -> np.ndarray:
            carriers = rng.uniform(-BAND_EDGE, BAND_EDGE, len(signal.parts)) * self.rate
            return self._filtered(signal, carriers.tolist(), tuner, rng)

        taken = _band_shares(main)
        tries = 0 if happens(rng, CARRIER_SHARE) else BYSTANDER_TRIES
        for _ in range(tries):
            waveform = anywhere(company[int(rng.integers(len(company)))])
            if np.minimum(taken, _band_shares(waveform)).sum() <= MOST_OVERLAP:
                break
        else:
            waveform = anywhere(ONE_CARRIER)
        power = _mean_power(main) * 10 ** (rng.uniform(*self.bystander_db) / 10)
        return np.asarray(waveform * (power / _mean_power(waveform)) ** 0.5)


def _mean_power(waveform: np.ndarray) -> float:
    return float(np.mean(np.abs(waveform) ** 2))


def _band_shares(waveform: np.ndarray) -> np.ndarray:
    """(BANDS,): the share of the power in each."""
    power = np.abs(scipy.fft.fft(waveform)) ** 2
    band_starts = np.arange(BANDS) * len(power) // BANDS
    return np.asarray(np.add.reduceat(power, band_starts) / power.sum())

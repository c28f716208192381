"""What the scenarios with one nominal rate share: their waveforms, sums and demo."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import partial
from typing import Self

import attrs
import numpy as np

from jamscope.plugin import (
    Generator,
    JamscopeError,
    Modulation,
    Plan,
    Range,
    Scene,
    SignalType,
    Split,
    Unfit,
    Window,
    setting,
)
from jamscope_plugins.scenarios.splits import NOISE, Maker, SeededWindows
from jamscope_plugins.scenarios.victim import Victim

ON_SHARE = 1e-3  # a waveform is on wherever its power is over this share of its mean
# The demo is easy on the eye: each type stays for a few windows, well inside the band and well over
# the noise. The pause before it is just long enough to end an event.
DEMO_PAUSE, DEMO_VISIT, DEMO_JNR_DB, DEMO_BAND_DIVISOR = 3, 5, (8.0, 14.0), 5


@attrs.frozen
class WindowScenario(SeededWindows):
    """Its generators see the `rate`, a `carrier` in hertz from the centre, and the `radar`."""

    rate: float = setting(400e6, above=0)
    jnr_db: Range = setting((-5.0, 10.0), at_least=-100, at_most=100)
    carrier: Range = (80e6, 120e6)
    radar: Victim = Victim()
    part_db: Range = (-3.0, 3.0)

    def __attrs_post_init__(self) -> None:
        if max(map(abs, self.carrier)) > self.rate / 2:
            raise ValueError(f"carrier must stay within ±{self.rate / 2:g} Hz, half of the rate")

    @abstractmethod
    def _ideal(self) -> Self:
        """The same at one rate, with a receiver that has no faults."""

    def _plan_learning(
        self, split: Split, types: Sequence[SignalType], seed: int, count: int
    ) -> Plan:
        plan = self._plan_types(split, types, seed, count)
        if split == "train":
            plan += self._plan_sums(types, seed, self.sums * count // self.train)
        return plan

    def _waveform(
        self,
        signal: SignalType,
        rate: float,
        length: int,
        carriers: list[float],
        rng: np.random.Generator,
    ) -> np.ndarray:
        """The sum of the parts. The first has unit power, and the others `part_db` against it."""
        time = np.arange(length) / rate
        radar = self.radar.draw(length / rate, rng)
        levels_db = [0, *rng.uniform(*self.part_db, len(carriers) - 1).tolist()]
        waveform = np.zeros(length, np.complex64)
        for part, carrier, level_db in zip(signal.parts, carriers, levels_db, strict=True):
            generated, power = generated_by(part, Scene(rate, time, carrier, radar), rng)
            waveform += generated * (10 ** (level_db / 10) / power) ** 0.5
        return waveform

    def _plan_sums(self, types: Sequence[SignalType], seed: int, count: int) -> list[Maker]:
        """Every other round of pairs shares one carrier: the nearest that a sum comes to a type."""
        pairs = [later + earlier for index, later in enumerate(types) for earlier in types[:index]]
        middle = sum(self.carrier) / 2
        on_one_carrier = attrs.evolve(self, carrier=(middle, middle))
        plan: list[Maker] = []
        for index in range(count if pairs else 0):
            round_number, pair = divmod(index, len(pairs))
            scenario = on_one_carrier if round_number % 2 else self
            plan.append(partial(scenario._seeded, seed, "train", pairs[pair], index))
        return plan

    def demo(self, types: Sequence[SignalType], seed: int) -> list[Window]:
        """Each type on one carrier after a pause, all through an ideal receiver."""
        ideal = self._ideal()
        farthest = ideal.rate / DEMO_BAND_DIVISOR
        rng = np.random.default_rng(seed)
        windows = []
        for signal in types:
            carrier = rng.uniform(-farthest, farthest)
            steady = attrs.evolve(ideal, carrier=(carrier, carrier), jnr_db=DEMO_JNR_DB)
            windows += steady._visit(signal, rng)
        return windows

    def _visit(self, signal: SignalType, rng: np.random.Generator) -> list[Window]:
        """A pause, and then the signal, which is drawn anew in each window."""
        shown = [NOISE] * DEMO_PAUSE + [signal] * DEMO_VISIT
        return [self.simulate(kind, *rng.spawn(2)) for kind in shown]


def generated_by(
    part: Generator | Modulation, scene: Scene, rng: np.random.Generator
) -> tuple[np.ndarray, float]:
    """The part's waveform, and its power while it is on."""
    if not isinstance(part, Generator):
        raise Unfit(f"{part.name} is a modulation of pulse lists, and makes no waveform")
    waveform = np.asarray(part.generate(scene, rng), np.complex64)
    power = power_while_on(waveform) if waveform.shape == scene.time.shape else 0
    if not 0 < power < np.inf:
        raise JamscopeError(
            f"the generator {part.name} must return one finite value for each of scene.time, "
            "not all zero"
        )
    return waveform, power


def power_while_on(waveform: np.ndarray) -> float:
    power = waveform.real**2 + waveform.imag**2
    samples_on = int(np.count_nonzero(power > ON_SHARE * power.mean()))
    return float(power.sum()) / max(samples_on, 1)

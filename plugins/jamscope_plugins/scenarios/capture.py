"""Windows of IQ samples, simulated through a receiver."""

import zlib
from collections.abc import Sequence
from functools import partial

import attrs
import numpy as np

from jamscope.plugin import (
    CLEAR,
    LONGEST_WINDOW,
    SHORTEST_WINDOW,
    Generator,
    JamscopeError,
    Modulation,
    Plan,
    Range,
    Scenario,
    Scene,
    SigMFWriter,
    SignalType,
    Split,
    Unfit,
    Window,
    Windowing,
    setting,
)
from jamscope_plugins.scenarios.receiver import Receiver
from jamscope_plugins.scenarios.victim import Victim

NOISE = SignalType(CLEAR, ())
ON_SHARE = 1e-3  # a waveform is on wherever its power is over this share of its mean
CENTRED_SHARE = 0.2  # of the retuned receivers sit right on the signal, as people often tune them
USABLE_BAND = 0.45  # of the rate, to either side, is inside a receiver's roll-off
# The demo is easy on the eye: each type stays for a few windows, well inside the band and well over
# the noise. The pause before it is just long enough to end an event.
DEMO_PAUSE, DEMO_VISIT, DEMO_JNR_DB, DEMO_BAND_DIVISOR = 3, 5, (8.0, 14.0), 5


@attrs.frozen
class Capture(Scenario):
    """Windows of IQ samples, `duration` seconds or else `samples` long.

    The JNR is the waveform's power while it is on, over the noise in `rate` Hz. The share `retuned`
    of the examples has the same noise density at one of `rates`, with the signal anywhere in the
    band. The splits' sizes are per type; `sums` of two known types and `test_clear` windows of
    noise come on top.
    """

    name = "capture"
    writer = SigMFWriter()
    rate: float = setting(400e6, above=0)
    duration: float = setting(600e-6, above=0)
    samples: int | None = setting(None, at_least=SHORTEST_WINDOW, at_most=LONGEST_WINDOW)
    min_rate: float = setting(80e6, at_least=0)
    jnr_db: Range = setting((-5.0, 10.0), at_least=-100, at_most=100)
    carrier: Range = (80e6, 120e6)
    retuned: float = setting(0.0, at_least=0, at_most=1)
    rates: tuple[float, ...] = setting((), above=0)
    radar: Victim = Victim()
    receiver: Receiver = Receiver()
    part_db: Range = (-3.0, 3.0)
    train: int = setting(1000, at_least=1)
    sums: int = setting(0, at_least=0)
    fit: int = setting(200, at_least=0)
    calibration: int = setting(200, at_least=1)
    test: int = setting(200, at_least=1)
    test_clear: int = setting(0, at_least=0)

    def __attrs_post_init__(self) -> None:
        for rate in (self.rate, *self.rates):
            if not SHORTEST_WINDOW <= self.segmenter.length(rate) <= LONGEST_WINDOW:
                raise ValueError(
                    f"a window must hold from {SHORTEST_WINDOW} to {LONGEST_WINDOW:,} samples; "
                    "duration is in seconds"
                )
        if max(map(abs, self.carrier)) > self.rate / 2:
            raise ValueError(f"carrier must stay within ±{self.rate / 2:g} Hz, half of the rate")

    @property
    def segmenter(self) -> Windowing:
        return Windowing(self.duration, self.samples, self.min_rate)

    def plan(
        self, split: Split, types: Sequence[SignalType], seed: int, count: int | None = None
    ) -> Plan:
        if split == "support":
            return []
        if split == "demo":
            return [partial(self._demo, types, seed)]
        if count is None:
            sizes = {"train": self.train, "fit": self.fit, "calibration": self.calibration}
            count = sizes.get(split, self.test)
        wanted = [(signal, count) for signal in types]
        if split == "test":
            wanted.append((NOISE, self.test_clear * count // self.test))
        plan = [
            partial(self._seeded, seed, split, signal, index)
            for signal, size in wanted
            for index in range(size)
        ]
        if split == "train":
            plan += self._plan_sums(types, seed, self.sums * count // self.train)
        return plan

    def simulate(
        self, signal: SignalType, rng: np.random.Generator, noise: np.random.Generator
    ) -> Window:
        """`rng` draws the signal, and `noise` the noise and the receiver."""
        rate, carriers = self._tune(len(signal.parts), rng)
        length = self.segmenter.length(rate)
        samples = noise.standard_normal(2 * length, np.float32).view(np.complex64) * 0.5**0.5
        if signal.parts:
            waveform = self._waveform(signal, rate, carriers, rng)
            # The noise has unit power at any rate, so a narrower band means a higher ratio.
            jnr = 10 ** (rng.uniform(*self.jnr_db) / 10) * self.rate / rate
            power = _power_while_on(waveform) if len(carriers) > 1 else 1
            samples += waveform * (jnr / power) ** 0.5
        return Window(self.receiver.receive(samples, noise), rate, targets={"label": signal.name})

    def _waveform(
        self, signal: SignalType, rate: float, carriers: list[float], rng: np.random.Generator
    ) -> np.ndarray:
        """The sum of the parts. The first has unit power, and the others `part_db` against it."""
        length = self.segmenter.length(rate)
        time = np.arange(length) / rate
        radar = self.radar.draw(length / rate, rng)
        levels_db = [0, *rng.uniform(*self.part_db, len(carriers) - 1).tolist()]
        waveform = np.zeros(length, np.complex64)
        for part, carrier, level_db in zip(signal.parts, carriers, levels_db, strict=True):
            generated, power = _generate(part, Scene(rate, time, carrier, radar), rng)
            waveform += generated * (10 ** (level_db / 10) / power) ** 0.5
        return waveform

    def _plan_sums(
        self, types: Sequence[SignalType], seed: int, count: int
    ) -> list["partial[list[Window]]"]:
        """Every other round of pairs shares one carrier: the nearest that a sum comes to a type."""
        pairs = [later + earlier for index, later in enumerate(types) for earlier in types[:index]]
        middle = sum(self.carrier) / 2
        on_one_carrier = attrs.evolve(self, carrier=(middle, middle))
        plan = []
        for index in range(count if pairs else 0):
            round_number, pair = divmod(index, len(pairs))
            scenario = on_one_carrier if round_number % 2 else self
            plan.append(partial(scenario._seeded, seed, "train", pairs[pair], index))
        return plan

    def _demo(self, types: Sequence[SignalType], seed: int) -> list[Window]:
        """Each type on one carrier after a pause, all through an ideal receiver."""
        rate = min(self.rates, default=self.rate)
        rng = np.random.default_rng(seed)
        windows = []
        for signal in types:
            carrier = rng.uniform(-rate / DEMO_BAND_DIVISOR, rate / DEMO_BAND_DIVISOR)
            steady = attrs.evolve(
                self,
                rate=rate,
                carrier=(carrier, carrier),
                jnr_db=DEMO_JNR_DB,
                retuned=0,
                receiver=Receiver(),
            )
            for shown in [NOISE] * DEMO_PAUSE + [signal] * DEMO_VISIT:
                windows.append(steady.simulate(shown, *rng.spawn(2)))
        return windows

    def _seeded(self, seed: int, split: str, signal: SignalType, index: int) -> list[Window]:
        name_hashes = [zlib.crc32(name.encode()) for name in (split, signal.name)]
        rng = np.random.default_rng([seed, *name_hashes, index])
        return [self.simulate(signal, *rng.spawn(2))]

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


def _generate(
    part: Generator | Modulation, scene: Scene, rng: np.random.Generator
) -> tuple[np.ndarray, float]:
    """The part's waveform, and its power while it is on."""
    if not isinstance(part, Generator):
        raise Unfit(f"{part.name} is a modulation of pulse lists, and makes no waveform")
    waveform = np.asarray(part.generate(scene, rng), np.complex64)
    power = _power_while_on(waveform) if waveform.shape == scene.time.shape else 0
    if not 0 < power < np.inf:
        raise JamscopeError(
            f"the generator {part.name} must return one finite value for each of scene.time, "
            "not all zero"
        )
    return waveform, power


def _power_while_on(waveform: np.ndarray) -> float:
    power = waveform.real**2 + waveform.imag**2
    samples_on = int(np.count_nonzero(power > ON_SHARE * power.mean()))
    return float(power.sum()) / max(samples_on, 1)

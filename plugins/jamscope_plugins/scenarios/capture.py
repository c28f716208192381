"""Windows of IQ samples: simulated through a receiver, or cut from a recording."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

import attrs
import numpy as np

from jamscope.plugin import (
    CLEAR,
    Example,
    IQRecording,
    JamscopeError,
    Piece,
    Range,
    Recording,
    Remark,
    Remarks,
    Scene,
    SignalType,
    Split,
    Unfit,
    Verdict,
    Window,
    setting,
    write_sigmf,
)
from jamscope_plugins.scenarios.receiver import Receiver
from jamscope_plugins.scenarios.victim import Victim
from jamscope_plugins.scenarios.windows import pieces, starts, windows

MAX_SAMPLES = 1 << 25
ON = 1e-3  # a waveform is on wherever its power is above this share of its mean


@attrs.frozen
class Capture:
    """Windows of IQ samples, `duration` seconds or else `samples` long.

    The JNR is the waveform's power while it is on, over the noise in `rate` Hz. The share `retuned`
    of the examples has the same noise density at one of `rates`, with the signal anywhere in the band.
    The splits' sizes are per type; `sums` of two known types and `test_clear` noise come on top.
    """

    name = "capture"
    takes = IQRecording
    rate: float = setting(400e6, above=0)
    duration: float = setting(600e-6, above=0)
    samples: int | None = setting(None, at_least=256, at_most=MAX_SAMPLES)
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
        if not all(256 <= self._length(rate) <= MAX_SAMPLES for rate in (self.rate, *self.rates)):
            raise ValueError(f"a window must hold from 256 to {MAX_SAMPLES:,} samples; duration is in seconds")
        if max(map(abs, self.carrier)) > self.rate / 2:
            raise ValueError(f"carrier must stay within ±{self.rate / 2:g} Hz, half of the rate")

    def taught(self, known: Sequence[SignalType]) -> Sequence[SignalType]:
        return known

    def caveat(self) -> None:
        return None

    def plan(
        self, split: Split, types: Sequence[SignalType], seed: int, count: int | None = None
    ) -> list[Callable[[], list[Window]]]:
        if split == "support":
            return []
        count = getattr(self, split, self.test) if count is None else count
        wanted = [(each, index) for each in types for index in range(count)]
        if split == "test":
            wanted += [(SignalType(CLEAR, ()), index) for index in range(self.test_clear * count // self.test)]
        plan: list[Callable[[], list[Window]]] = [
            partial(self._seeded, seed, split, each, index) for each, index in wanted
        ]
        if split == "train" and (pairs := [a + b for at, a in enumerate(types) for b in types[:at]]):
            # Every other round of pairs shares one carrier: the nearest that a sum comes to a known type.
            scenarios = (self, attrs.evolve(self, carrier=(sum(self.carrier) / 2,) * 2))
            for index in range(self.sums * count // self.train):
                lap, pair = divmod(index, len(pairs))
                plan.append(partial(scenarios[lap % 2]._seeded, seed, split, pairs[pair], index))
        return plan

    def vary(self, split: Split, examples: Iterable[Example], seed: int) -> Iterable[Example]:
        return examples

    def marks(self, example: Example, verdict: Verdict) -> dict[str, bool]:
        return {}

    def simulate(self, signal: SignalType, rng: np.random.Generator, noise: np.random.Generator) -> Window:
        """`rng` draws the signal, and `noise` the noise and the receiver."""
        rate, carriers = self._tune(len(signal.parts), rng)
        length = self._length(rate)
        samples = noise.standard_normal(2 * length, np.float32).view(np.complex64) * 0.5**0.5
        if signal.parts:
            time, radar = np.arange(length) / rate, self.radar.draw(length / rate, rng)
            levels_db = [0, *rng.uniform(*self.part_db, len(carriers) - 1).tolist()]
            waveform = np.zeros(length, np.complex64)
            for part, carrier, level_db in zip(signal.parts, carriers, levels_db, strict=True):
                if not hasattr(part, "generate"):
                    raise Unfit(f"{part.name} is a modulation of pulse lists, and makes no waveform")
                made = np.asarray(part.generate(Scene(rate, time, carrier, radar), rng), np.complex64)
                if made.shape != time.shape or not 0 < (power := _power_on(made)) < np.inf:
                    raise JamscopeError(
                        f"the generator {part.name} must return one finite value for each of scene.time, not all zero"
                    )
                waveform += made * (10 ** (level_db / 10) / power) ** 0.5
            jnr = 10 ** (rng.uniform(*self.jnr_db) / 10) * self.rate / rate
            samples += waveform * (jnr / (_power_on(waveform) if len(carriers) > 1 else 1)) ** 0.5
        return Window(self.receiver.receive(samples, noise), rate, targets={"label": signal.name})

    def check(self, recording: Recording) -> None:
        if not isinstance(recording, IQRecording):
            raise Unfit(f"{recording.name} does not hold IQ samples, which this model needs")
        least = self.min_rate * (1 + recording.real)
        if self.samples is None and recording.rate < least:
            raise JamscopeError(
                f"{recording.name} is at {recording.rate / 1e6:g} MS/s, and this model needs {least / 1e6:g} MS/s "
                f"or more{' of real samples' * recording.real}: check --rate, or choose another --model"
            )
        longest, length = max(map(len, recording.stretches)), self._span(recording)
        if not 256 <= length <= MAX_SAMPLES:
            raise JamscopeError(
                f"{recording.name}: at {recording.rate:g} Hz a window is {length:,} samples: check --rate"
            )
        if longest < length and not recording.live:
            raise JamscopeError(
                f"{recording.name} is too short: it has {longest:,} samples, and a window is {length:,}"
            )

    def cut(self, recording: Recording, span: range | None = None) -> Iterator[Window]:
        assert isinstance(recording, IQRecording)
        length, remarks = self._span(recording), Remarks(recording.name)
        firsts = starts(recording, range(len(recording)) if span is None else span, length)
        for each in windows(recording, firsts, length):
            if isinstance(each, Remark):
                remarks.add(each)
            else:
                yield each
        remarks.close()

    def divide(self, recording: Recording) -> Iterator[Piece | None]:
        assert isinstance(recording, IQRecording)
        return pieces(recording, self._span(recording))

    def demonstrate(self, types: Sequence[SignalType], seed: int, folder: Path) -> Path:
        """Five draws of each type on one carrier, with noise between the types, through one steady receiver."""
        rate, rng, made = min(self.rates, default=self.rate), np.random.default_rng(seed), []
        steady = {"rate": rate, "jnr_db": (8, 14), "retuned": 0, "receiver": Receiver()}
        for signal in types:
            tuned = attrs.evolve(self, carrier=(rng.uniform(-rate / 5, rate / 5),) * 2, **steady)  # type: ignore[arg-type]
            made += [tuned.simulate(each, *rng.spawn(2)) for each in [SignalType(CLEAR, ())] * 3 + [signal] * 5]
        return write_sigmf(folder / "demo", made, replace=True)

    def _span(self, recording: IQRecording) -> int:
        """A window, in the file's own samples: two real ones make one complex."""
        return 2 * self._length(recording.rate / 2) if recording.real else self._length(recording.rate)

    def _length(self, rate: float) -> int:
        return self.samples or round(self.duration * rate)

    def _seeded(self, seed: int, split: str, signal: SignalType, index: int) -> list[Window]:
        names = [zlib.crc32(name.encode()) for name in (split, signal.name)]
        return [self.simulate(signal, *np.random.default_rng([seed, *names, index]).spawn(2))]

    def _tune(self, parts: int, rng: np.random.Generator) -> tuple[float, list[float]]:
        """The rate, and each part's carrier. A fifth of the retuned receivers sit right on the signal."""
        carriers = rng.uniform(*self.carrier, max(parts, 1))
        if rng.random() >= self.retuned:
            return self.rate, carriers[:parts].tolist()
        rate = float(rng.choice(self.rates or [self.rate]))
        room = max(0.45 * rate - self.radar.bandwidth[1] / 2 - np.ptp(carriers) / 2, 0)
        carriers += (rng.random() > 0.2) * rng.uniform(-room, room) - carriers.mean()
        return rate, carriers[:parts].tolist()


def _power_on(waveform: np.ndarray) -> float:
    power = waveform.real**2 + waveform.imag**2
    return float(power.sum()) / max(int(np.count_nonzero(power > ON * power.mean())), 1)

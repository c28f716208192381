"""Windows of IQ samples, each with a radar of its own: any size, at any rate, from one pulse."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations

import attrs
import numpy as np
import scipy

from jamscope.plugin import (
    ECHO,
    KIND,
    Plan,
    Range,
    Scene,
    SignalType,
    Split,
    Unfit,
    Window,
    Windowing,
    phasor,
    setting,
)
from jamscope_plugins.generators.deception import PullOff, Repeater
from jamscope_plugins.generators.draws import USABLE_BAND, happens, white_noise
from jamscope_plugins.generators.echo import Echo
from jamscope_plugins.generators.radar_stand_in import FAMILIES, RadarStandIn
from jamscope_plugins.generators.scaling import Scalable
from jamscope_plugins.scenarios.capture import CENTRED_SHARE, Capture
from jamscope_plugins.scenarios.radars.looks import DURATION, AnyRadar, Look
from jamscope_plugins.scenarios.receiver import Receiver, complex_gain
from jamscope_plugins.scenarios.splits import SeededWindows, example_rng
from jamscope_plugins.scenarios.victim import Victim
from jamscope_plugins.scenarios.windows import ON_SHARE, generated_by

WINDOWING = Windowing(
    DURATION,
    min_rate=10e6,
    shortest=128,  # a pulse with a time-bandwidth product of 100 has 200 samples or more
    margin=200e-6,  # holds a pulse of 100 µs, with a repeater's lag and its last resend
    usual_rate=80e6,  # a slower recording is more likely to be one for `gnss`
)
PART_DB = (-3.0, 3.0)  # a sum's second part against its first, as in the paper
PART_SPREAD = 1.3  # its carriers lie within so many bandwidths of the radar's, as the paper's do
ON_ONE_CARRIER = 4  # one in so many sums to learn from, since those are nearest to a single type
# Of a repeater's single pulses, this share fills its recording. An echo never does, since one
# chirp with no end in sight may as well be a part of a sweep.
TIGHT_SHARE = 0.08
STEADY_SHARE = 0.9  # a waveform that is on for more of the time is steady
BAND_SHARE = 0.9  # of a steady waveform's power lies within this share of its band
NARROWEST = 0.5  # of the radar's band: that of the narrowest noise, and so that of a carrier
# The paper's scenario, mostly at a lower rate: that is quicker, and the same once it is cut out.
PAPER = Capture(jnr_db=(-10, 15), retuned=0.95, rates=(80e6, 100e6))
DEMO_RADAR = Victim((20e-6, 20e-6), (10e6, 10e6), pri=(100e-6, 100e-6), first=(10e-6, 10e-6))
DEMO = Capture(rates=(80e6,), radar=DEMO_RADAR)
DEMO_PAIR = ("noise_fm", "isrj")  # one that covers and one that deceives


@attrs.frozen
class Radars(SeededWindows):
    """Windows of up to 600 µs, with the signal anywhere in the band.

    The share `single` holds one pulse with a little noise around it, and the rest a train. Half are
    mirrored in frequency, which gives a down-chirp. The JNR is the waveform's power while it is on,
    over the noise in its own band. The share `with_echo` also has the true echo, `echo_db` from the
    jammer. The share `ideal` does not pass through the `receiver`.

    Training may have a `training_jnr_db` of its own, and a lower `training_rate`, which is quicker
    and looks the same once the signal is cut out. It has `sums` and `stand_ins` on top, whose label
    is every known type at once; the target `KIND` tells them apart. The share `paper` of the
    examples that a model learns from is in the open-set paper's scenario, where a `scaled`
    generator has its default settings.

    Files may have an `export_rate`, such as one at which the model is chosen without being named.
    """

    name = "radars"
    radar: AnyRadar = AnyRadar()
    jnr_db: Range = setting((5.0, 60.0), at_least=-100, at_most=100)
    training_jnr_db: Range | None = setting(None, at_least=-100, at_most=100)
    training_rate: Range | None = setting(None, at_least=1e6, at_most=10e9)
    export_rate: Range | None = setting(None, at_least=1e6, at_most=10e9)
    single: float = setting(0.5, at_least=0, at_most=1)
    with_echo: float = setting(0.75, at_least=0, at_most=1)
    echo_db: Range = setting((-25.0, -3.0), at_least=-100, at_most=100)
    receiver: Receiver = Receiver()
    ideal: float = setting(0.5, at_least=0, at_most=1)
    stand_ins: int = setting(0, at_least=0)
    paper: float = setting(0.0, at_least=0, at_most=1)

    @property
    def segmenter(self) -> Windowing:
        return WINDOWING

    def plan(
        self, split: Split, types: Sequence[SignalType], seed: int, count: int | None = None
    ) -> Plan:
        scenario = self._at_rate(self.export_rate) if split == "export" else self
        return SeededWindows.plan(scenario, split, types, seed, count)

    def simulate(
        self,
        signal: SignalType,
        rng: np.random.Generator,
        noise: np.random.Generator,
        part_spread: float = PART_SPREAD,
    ) -> Window:
        look = self._look(signal, rng)
        receiver = Receiver() if happens(noise, self.ideal) else self.receiver
        drawn = {}
        if signal.parts:
            baseband, band = self._baseband(signal, look, part_spread, rng)
            samples = _tuned(baseband, band, bool(receiver.roll_off), rng)
            drawn = {"jnr_db": rng.uniform(*self.jnr_db), **look.parameters}
            samples *= (10 ** (drawn["jnr_db"] / 10) * band) ** 0.5
        else:
            samples = np.zeros(_kept_length(look, look.length // 4), np.complex64)
        samples += white_noise(noise, len(samples))
        received = receiver.receive(samples, noise)
        return Window(received, look.rate, targets={"label": signal.name}, drawn=drawn)

    def _at_rate(self, rate: Range | None) -> "Radars":
        try:
            radar = attrs.evolve(self.radar, rate=rate or self.radar.rate)
        except ValueError as error:
            raise Unfit(
                f"the scenario's radar {error} at the rates {rate}: "
                "raise its training_rate or export_rate to twice the bandwidth"
            ) from error
        return attrs.evolve(self, radar=radar)

    def _look(self, signal: SignalType, rng: np.random.Generator) -> Look:
        if any(isinstance(part, PullOff) for part in signal.parts):
            return self.radar.fast_train(rng)
        if not happens(rng, self.single):
            return self.radar.train(rng)
        is_repeater = all(isinstance(part, Repeater) for part in signal.parts)
        return self.radar.one_pulse(rng, tight=is_repeater and happens(rng, TIGHT_SHARE))

    def _baseband(
        self, signal: SignalType, look: Look, part_spread: float, rng: np.random.Generator
    ) -> tuple[np.ndarray, float]:
        """The waveform, with unit power while it is on; and its own band, in shares of the rate."""
        scene = Scene(look.rate, np.arange(look.length) / look.rate, 0.0, look.radar)
        radar_band = look.radar.bandwidth / look.rate
        first, *others = signal.parts
        waveform, power = generated_by(first, scene, rng)
        waveform = waveform / power**0.5
        is_steady = _share_on(waveform) > STEADY_SHARE
        band = radar_band
        if is_steady:
            band = max(_occupied_band(waveform), NARROWEST * radar_band)
        for part in others:
            farthest = min(part_spread * radar_band, max(USABLE_BAND - radar_band, 0))
            first_carrier, own_carrier = rng.uniform(-farthest, farthest, 2).tolist()
            carrier = (own_carrier - first_carrier) * look.rate
            other, power = generated_by(part, attrs.evolve(scene, carrier=carrier), rng)
            waveform += other * (10 ** (rng.uniform(*PART_DB) / 10) / power) ** 0.5
        has_own_echo = any(isinstance(part, Echo | PullOff) for part in signal.parts)
        if not has_own_echo and happens(rng, self.with_echo):
            waveform += scene.echo() * complex_gain(rng, self.echo_db)
        reply_end = len(waveform) - int(np.argmax(waveform[::-1] != 0))
        if reply_end == len(waveform) and is_steady:
            reply_end = round((look.radar.starts[0] + look.radar.width) * look.rate)
        return waveform[: _kept_length(look, reply_end)], band

    def demo(self, types: Sequence[SignalType], seed: int) -> list[Window]:
        """The types take turns, and then two of them jam at once."""
        shown = [_as_in_the_paper(signal) for signal in types]
        pair = [signal for signal in shown if signal.name in DEMO_PAIR]
        if len(pair) == len(DEMO_PAIR):
            shown.append(pair[0] + pair[1])
        return DEMO.demo(shown, seed)

    def _plan_learning(
        self, split: Split, types: Sequence[SignalType], seed: int, count: int
    ) -> Plan:
        scenario = self
        wanted = [(signal, signal.name, count) for signal in types]
        if split == "train":
            scenario = attrs.evolve(self, jnr_db=self.training_jnr_db or self.jnr_db)
            scenario = scenario._at_rate(self.training_rate)
            # With one type alone, as when it is enrolled, an outlier would pass for that type.
            wanted += self._outliers(types, count) if len(types) > 1 else []
        return [
            partial(scenario._learning_example, seed, split, signal, label, index)
            for signal, label, size in wanted
            for index in range(size)
        ]

    def _outliers(
        self, types: Sequence[SignalType], count: int
    ) -> list[tuple[SignalType, str, int]]:
        """Each sum and each family of stand-ins, with its label and its number of examples."""
        jamming = [signal for signal in types if signal.name != ECHO]
        sums = [first + second for first, second in combinations(jamming, 2)]
        stand_ins = [SignalType(name, (RadarStandIn((name,)),)) for name in FAMILIES]
        every_label = "+".join(signal.name for signal in types)
        return [
            (signal, every_label, total * count // self.train // len(group))
            for group, total in [(sums, self.sums), (stand_ins, self.stand_ins)]
            for signal in group
        ]

    def _learning_example(
        self, seed: int, split: str, signal: SignalType, label: str, index: int
    ) -> list[Window]:
        rng = example_rng(seed, split, signal, index)
        if happens(rng, self.paper):
            window = PAPER.simulate(_as_in_the_paper(signal), *rng.spawn(2))
        else:
            part_spread = PART_SPREAD if index % ON_ONE_CARRIER else 0.0
            signal_rng, noise_rng = rng.spawn(2)
            window = self.simulate(signal, signal_rng, noise_rng, part_spread)
        kind = {KIND: signal.name} if split == "train" else {}
        return [attrs.evolve(window, targets={"label": label, **kind})]


def _as_in_the_paper(signal: SignalType) -> SignalType:
    parts = [
        type(part)() if isinstance(part, Scalable) and part.scaled else part
        for part in signal.parts
    ]
    return SignalType(signal.name, tuple(parts))


def _kept_length(look: Look, reply_end: int) -> int:
    if look.tail is None:
        return look.length
    kept = reply_end + look.tail
    return min(scipy.fft.next_fast_len(kept) if look.tail else kept, look.length)


def _share_on(waveform: np.ndarray) -> float:
    """Of a waveform with unit power while it is on."""
    return float(np.mean(np.abs(waveform) ** 2 > ON_SHARE))


def _occupied_band(waveform: np.ndarray) -> float:
    """As a share of the rate. A carrier on the centre does not count."""
    length = scipy.fft.next_fast_len(len(waveform))
    power = np.abs(scipy.fft.fftshift(scipy.fft.fft(waveform - waveform.mean(), length))) ** 2
    below = np.cumsum(power, dtype=float)
    outside = (1 - BAND_SHARE) / 2
    low, high = np.searchsorted(below, below[-1] * np.array([outside, 1 - outside]))
    return float(min((high - low) / length / BAND_SHARE, 1))


def _tuned(
    baseband: np.ndarray, band: float, has_roll_off: bool, rng: np.random.Generator
) -> np.ndarray:
    """Anywhere on the circle of frequencies; but within the passband, if the receiver has one."""
    room = max(USABLE_BAND - band / 2, 0) if has_roll_off else 0.5
    carrier = 0.0 if happens(rng, CENTRED_SHARE) else rng.uniform(-room, room)
    mirrored = baseband.conj() if happens(rng, 0.5) else baseband
    return np.asarray(mirrored * phasor(carrier * np.arange(len(baseband)) + rng.random()))

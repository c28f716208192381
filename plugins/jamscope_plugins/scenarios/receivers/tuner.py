"""One particular receiver, which keeps its filter, its gain and its clock from block to block.

Levels are against the noise in the whole band, which has unit power before the converter.
"""

from collections.abc import Sequence

import attrs
import numpy as np

from jamscope.plugin import (
    IQRecording,
    Range,
    Window,
    converter_step,
    dithered,
    is_mostly_equal,
    phasor,
    sorted_probe,
)
from jamscope_plugins.generators.draws import white_noise
from jamscope_plugins.scenarios.receivers.passband import convolved

BLOCK = 30_720  # samples at a time: with the filter's taps, an FFT that fits the cache
SPUR_ROW = 64  # samples; the sum of the spurs is made as a matrix with rows this long


@attrs.define(eq=False, kw_only=True)
class Tuner:
    """What `FrontEnd.draw` gives. `rate` is complex: a `real` file has twice as many samples.

    `passband` is in hertz from the band's middle. Spurs are in cycles a sample of the file. `steps`
    is the RMS of I, in the converter's steps: the noise's if the gain is fixed, and otherwise the
    one that the gain seeks with its `time_constant`, in seconds. The noise's level wanders by
    `wander_db` RMS, with a new value every `wander_samples`.
    """

    rate: float
    real: bool
    passband: Range
    signal_taps: np.ndarray
    noise_taps: np.ndarray
    spur_frequencies: np.ndarray
    spur_gains: np.ndarray
    wander_db: float
    wander_samples: int
    image: complex
    offset: complex
    bits: int
    steps: float
    time_constant: float | None
    _rng: np.random.Generator
    _clock: int = attrs.field(init=False, default=0)
    _white: np.ndarray = attrs.field(init=False)
    _mean_power: float = attrs.field(init=False)
    _wander_rng: np.random.Generator = attrs.field(init=False)
    _knots_db: np.ndarray = attrs.field(init=False, factory=lambda: np.zeros(0))
    _knot_count: int = attrs.field(init=False, default=0)  # so far; only the latest are kept

    def __attrs_post_init__(self) -> None:
        self._white = self._white_noise(len(self.noise_taps) - 1)
        (self._wander_rng,) = self._rng.spawn(1)
        self.settle(0)

    @property
    def oversampling(self) -> int:
        """The file's samples for each complex one."""
        return 2 if self.real else 1

    @property
    def file_rate(self) -> float:
        return self.oversampling * self.rate

    def filtered(self, waveform: np.ndarray) -> np.ndarray:
        """A whole waveform (n,) through the filter, with no delay: complex64 at the file's rate."""
        reach = len(self.signal_taps) // 2
        count = self.oversampling * len(waveform)
        padded = np.zeros(count + 2 * reach, np.complex64)
        padded[reach : -reach : self.oversampling] = waveform
        if self.real:
            padded[reach + 2 : -reach : 4] *= -1  # times j^n, which moves 0 Hz to a quarter
        out = np.empty(count, np.complex64)
        for start in range(0, count, BLOCK):
            block = padded[start : start + BLOCK + 2 * reach]
            out[start : start + BLOCK] = convolved(block, self.signal_taps)
        return out

    def settle(self, signal_power: float) -> None:
        """Puts automatic gain where it would be after a long time with such a signal."""
        spur_power = float(np.sum(np.abs(self.spur_gains) ** 2))
        self._mean_power = 1 + spur_power + abs(self.offset) ** 2 + signal_power

    def receive(self, signal: np.ndarray) -> np.ndarray:
        """The next samples, with a `filtered` signal (n,): integers (n, 2), or (n, 1) if real."""
        dtype = np.int16 if self.bits > 8 else np.int8
        values = np.empty((len(signal), 1 if self.real else 2), dtype)
        for start in range(0, len(signal), BLOCK):
            analogue = self._analogue(signal[start : start + BLOCK])
            values[start : start + BLOCK] = _converted(self._amplified(analogue), self.bits)
        return values

    def quiet(self, count: int) -> np.ndarray:
        """The next `count` of the file's samples, with no signal."""
        return self.receive(np.zeros(count, np.complex64))

    def window(self, values: np.ndarray) -> Window:
        """Received values, as the engine would give them from a file."""
        recording = recording_of(values, self.file_rate, name="")
        if is_mostly_equal(sorted_probe(values)):
            values = dithered(values, converter_step(values))
        return recording.window(values, 0)

    def _analogue(self, signal: np.ndarray) -> np.ndarray:
        """All that reaches the amplifier: complex64 (n,), or float32 if real."""
        white = np.concatenate([self._white, self._white_noise(len(signal))])
        self._white = white[len(signal) :]
        samples = convolved(white, self.noise_taps)
        if self.wander_db:
            samples *= self._wander(len(signal))
        if len(self.spur_gains):
            signal = signal + self._spurs(len(signal))
        self._clock += len(signal)
        if self.real:
            samples += 2**0.5 * signal.real  # the real part holds half of the power
            return samples + abs(self.offset)
        samples += signal
        samples += self.image * samples.conj()
        return samples + self.offset

    def _white_noise(self, count: int) -> np.ndarray:
        if self.real:
            return self._rng.standard_normal(count, np.float32)
        return white_noise(self._rng, count)

    def _wander(self, count: int) -> np.ndarray:
        """Gains (count,) whose mean square is about 1."""
        places = (self._clock + np.arange(count)) / self.wander_samples
        knots = np.arange(int(places[0]), int(places[-1]) + 2)
        fresh_db = self._wander_rng.normal(0, self.wander_db, knots[-1] + 1 - self._knot_count)
        self._knots_db = np.concatenate([self._knots_db, fresh_db])[-len(knots) :]
        self._knot_count += len(fresh_db)
        levels_db = np.interp(places, knots, self._knots_db).astype(np.float32)
        return np.exp(levels_db * np.float32(np.log(10) / 20))

    def _spurs(self, count: int) -> np.ndarray:
        """Since exp(j(a + b)) = exp(ja) exp(jb), only the first row and column need a sine."""
        row_starts = self._clock + np.arange(0, count, SPUR_ROW)
        at_row_start = self.spur_gains * phasor(np.outer(row_starts, self.spur_frequencies))
        along_row = phasor(np.outer(self.spur_frequencies, np.arange(SPUR_ROW)))
        return np.asarray(at_row_start @ along_row).ravel()[:count]

    def _amplified(self, samples: np.ndarray) -> np.ndarray:
        """(n, 2), or (n, 1) if real, in the converter's steps."""
        gain = self.steps if self.real else self.steps * 2**0.5
        if self.time_constant is None:
            samples *= gain
        else:
            samples *= gain / np.sqrt(self._followed_power(samples, self.time_constant))
        return samples.view(np.float32).reshape(len(samples), -1)

    def _followed_power(self, samples: np.ndarray, time_constant: float) -> np.ndarray:
        """The power through a one-pole low-pass filter, float32 (n,)."""
        import scipy.signal

        decay = np.exp(-1 / (time_constant * self.file_rate))
        power = np.abs(samples) ** 2
        state = [decay * self._mean_power]
        followed, _ = scipy.signal.lfilter([1 - decay], [1, -decay], power, zi=state)
        self._mean_power = followed[-1]
        return np.asarray(followed, np.float32)


def recording_of(
    values: np.ndarray, rate: float, name: str, labelled: Sequence[tuple[range, str]] = ()
) -> IQRecording:
    """Of integers (n, 2), or real ones (n, 1), at the file's `rate`."""

    def read(start: int, count: int) -> np.ndarray:
        return values[start : start + count]

    is_real = values.shape[1] == 1
    return IQRecording(name, rate, [range(len(values))], read, labelled, real=is_real, shared=True)


def _converted(steps: np.ndarray, bits: int) -> np.ndarray:
    """Whole numbers. One or two bits are a sign and a magnitude, so they give ±1, or ±1 and ±3."""
    half = 2 ** (bits - 1)
    if bits <= 2:
        return np.asarray(2 * np.clip(np.floor(steps), -half, half - 1) + 1)
    return np.asarray(np.clip(np.rint(steps), -half, half - 1))

"""What an imperfect receiver does to a signal and its noise."""

import attrs
import numpy as np
import scipy

from jamscope.plugin import Range, phasor, setting
from jamscope_plugins.generators.draws import random_phasor, uniform_int

# The frequencies, in shares of the rate, at which the filter's response is computed.
FREQUENCIES = np.linspace(-0.5, 0.5, 257)

# These describe the variety of filters that is simulated. They are choices, not measurements.
RIPPLE_COSINES = 3
RIPPLE_CYCLES = (0.5, 8)  # of each cosine, across the band
ROLL_OFF_ORDER = (4, 16)


@attrs.frozen
class Receiver:
    """A receiver's faults, of which it has none by default.

    Levels are against the noise in the whole band, and None leaves a fault out.

    In order: ripple of up to ±`ripple_db`, a Butterworth roll-off from `roll_off` × the rate, up
    to `spurs` tones, a mirror image, a DC offset, automatic gain that leaves `headroom_db` over
    the RMS before samples of `bits` clip, and a last `gain_db`.
    """

    ripple_db: float = setting(0.0, at_least=0)
    roll_off: Range | None = setting(None, above=0)
    spurs: int = setting(0, at_least=0)
    spur_db: Range = (-25.0, -10.0)
    image_db: Range | None = None
    dc_db: Range | None = None
    bits: tuple[int, int] | None = setting(None, at_least=2, at_most=24)
    headroom_db: Range = (12.0, 20.0)
    gain_db: Range = setting((0.0, 0.0), at_least=-200, at_most=200)

    def receive(self, samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """What the receiver makes of `samples`, complex64 (n,), which hold noise of unit power."""
        if self.ripple_db or self.roll_off:
            samples = _filtered(samples, self.response(rng))
        spurs = rng.integers(self.spurs + 1)
        for _ in range(spurs):
            gain = complex_gain(rng, self.spur_db)
            frequency = rng.uniform(-0.5, 0.5)
            samples = samples + gain * phasor(frequency * np.arange(len(samples)))
        if self.image_db:
            gain = complex_gain(rng, self.image_db)
            samples = samples + gain * samples.conj()
        if self.dc_db:
            samples = samples + complex_gain(rng, self.dc_db)
        if self.bits:
            bits = uniform_int(rng, self.bits)
            headroom = abs(complex_gain(rng, self.headroom_db))
            samples = _quantised(samples, bits, headroom)
        return samples * abs(complex_gain(rng, self.gain_db))

    def response(self, rng: np.random.Generator) -> np.ndarray:
        """The amplitude response of a random filter at `FREQUENCIES`, as float32."""
        cycles = rng.uniform(*RIPPLE_CYCLES, (RIPPLE_COSINES, 1))
        phases = rng.random((RIPPLE_COSINES, 1))
        ripple = np.cos(2 * np.pi * (cycles * FREQUENCIES + phases)).sum(axis=0)
        peak_db = rng.uniform(0, self.ripple_db)
        ripple_db = peak_db * ripple / np.abs(ripple).max()
        response = 10 ** (ripple_db / 20)
        if self.roll_off:
            cutoff = rng.uniform(*self.roll_off)
            order = rng.uniform(*ROLL_OFF_ORDER)
            response /= np.sqrt(1 + np.abs(FREQUENCIES / cutoff) ** (2 * order))
        return np.asarray(response, np.float32)


def _filtered(samples: np.ndarray, response: np.ndarray) -> np.ndarray:
    """The samples through a zero-phase filter, whose `response` runs from −rate/2 up."""
    count = len(samples)
    gains = response[np.arange(count) * len(response) // count]
    spectrum = scipy.fft.fft(samples) * scipy.fft.ifftshift(gains)
    return scipy.fft.ifft(spectrum, overwrite_x=True)


def _quantised(samples: np.ndarray, bits: int, headroom: float) -> np.ndarray:
    """The samples, rounded and clipped by a converter whose full scale is `headroom` × the RMS."""
    iq = samples.view(np.float32)
    rms = float(np.sqrt(np.mean(iq**2)))
    full_scale = 2 ** (bits - 1)
    step = rms * headroom / full_scale
    codes = np.clip(np.rint(iq / step), -full_scale, full_scale - 1)
    codes *= step
    return codes.view(np.complex64)


def complex_gain(rng: np.random.Generator, decibels: Range) -> complex:
    """An amplitude from the range, with a random phase."""
    amplitude = 10 ** (rng.uniform(*decibels) / 20)
    return amplitude * random_phasor(rng)

"""What an imperfect receiver does to a signal and its noise."""

import attrs
import numpy as np
import scipy.fft

from jamscope.plugin import Range, phasor, setting

GRID = np.linspace(-0.5, 0.5, 257)  # the frequencies, in shares of the rate, at which a response is drawn


@attrs.frozen
class Receiver:
    """Ideal by default. Levels are against the noise in the whole band; None leaves a fault out.

    In order: ripple of up to ±`ripple_db`, a Butterworth roll-off from `roll_off` × the rate, up to
    `spurs` tones, a mirror image, a DC offset, automatic gain that leaves `headroom_db` over the RMS
    before samples of `bits` clip, and a last `gain_db`.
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
        """`samples` hold noise of unit power."""
        if self.ripple_db or self.roll_off:
            gain = self._response(rng)[np.arange(len(samples)) * len(GRID) // len(samples)]
            samples = scipy.fft.ifft(scipy.fft.fft(samples) * scipy.fft.ifftshift(gain), overwrite_x=True)
        for _ in range(rng.integers(self.spurs + 1)):
            samples = samples + _level(rng, self.spur_db) * phasor(rng.uniform(-0.5, 0.5) * np.arange(len(samples)))
        if self.image_db:
            samples = samples + _level(rng, self.image_db) * samples.conj()
        if self.dc_db:
            samples = samples + _level(rng, self.dc_db)
        if self.bits:
            full_scale = 2 ** int(rng.integers(self.bits[0] - 1, self.bits[1]))
            rails = samples.view(np.float32)
            step = float(np.sqrt(np.mean(rails**2))) * abs(_level(rng, self.headroom_db)) / full_scale
            samples = (np.clip(np.rint(rails / step), -full_scale, full_scale - 1) * step).view(np.complex64)
        return samples * abs(_level(rng, self.gain_db))

    def _response(self, rng: np.random.Generator) -> np.ndarray:
        ripple = np.cos(2 * np.pi * (rng.uniform(0.5, 8, (3, 1)) * GRID + rng.random((3, 1)))).sum(axis=0)
        gain = 10 ** (rng.uniform(0, self.ripple_db) * ripple / np.abs(ripple).max() / 20)
        if self.roll_off:
            gain /= np.sqrt(1 + np.abs(GRID / rng.uniform(*self.roll_off)) ** (2 * rng.uniform(4, 16)))
        return np.asarray(gain, np.float32)


def _level(rng: np.random.Generator, decibels: Range) -> complex:
    """An amplitude from the range, with a random phase."""
    return complex(10 ** (rng.uniform(*decibels) / 20) * np.exp(2j * np.pi * rng.random()))

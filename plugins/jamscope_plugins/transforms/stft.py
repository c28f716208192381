"""A window as a time-frequency picture that does not depend on the rate, the tuning or the gain."""

from functools import lru_cache

import attrs
import numpy as np

from jamscope.plugin import Array, Backend, Batch, JamscopeError, Window, setting
from jamscope_plugins.spectra.occupancy import Occupancy, smooth
from jamscope_plugins.spectra.device import compiled
from jamscope_plugins.spectra.spectrogram import Framing, PowerSTFT, Spectrogram, Taper


@attrs.frozen
class STFT(Framing):
    """A spectrogram, `rows` frequencies by `columns` times, with values from 0 to 1.

    It shows `band` Hz around the strongest signal, or else the whole band. A cell of power P becomes
    log(1 + P/b) / log(1 + peak/b), where b is the noise floor plus the level `range_db` under the peak.
    Frames are `hop` samples apart, or else end to end. `colour` gives three channels, as a plot would.
    The lowest share `black` of the scale is cut off, so that a loud signal looks the same however faint its noise.
    """

    name = "stft"
    hop: int | None = setting(None, at_least=1)
    window: Taper = "hann"
    band: float | None = setting(None, above=0)
    rows: int = setting(64, at_least=8, at_most=2048)
    columns: int = setting(256, at_least=8, at_most=8192)
    range_db: float = setting(30.0, above=0, at_most=200)
    black: float = setting(0.0, at_least=0, below=1)
    colour: bool = False

    def apply(self, batch: Batch) -> Array:
        batch.require(Window, self.name)
        backend, first = batch.backend, batch.examples[0]
        length = self.frame_length(first)
        kernel = PowerSTFT(length, self.hop or length, length if self.band else max(length, self.rows), self.window)
        cells = batch.derive(kernel)
        if self.band is None:
            power = _there(cells.power, backend)
        elif 8 <= (height := round(self.band / first.rate * length)) <= length:
            power = _around_signal(cells, height, kernel, backend)
        else:
            raise JamscopeError(f"stft.band must be from 8 bins up to the sample rate, {first.rate:g} Hz")
        return compiled(_picture, backend, self)(power, backend.asarray(cells.floor[:, None, None]))


def _picture(backend: Backend, stft: STFT, power: Array, floor: Array) -> Array:
    """From power (N, bins, frames), whose bins are in FFT order where they span the whole band."""
    xp = backend.xp
    power = power if stft.band else xp.fft.fftshift(power, axes=1)
    if power.shape[1] != stft.rows:
        power = backend.asarray(_resampling(power.shape[1], stft.rows)) @ power
    if power.shape[2] != stft.columns:
        power = power @ backend.asarray(_resampling(power.shape[2], stft.columns)).T
    peak = xp.max(power, axis=(1, 2), keepdims=True) + 1e-12
    bottom = floor + peak * 10 ** (-stft.range_db / 10)
    picture = power * (1 / bottom)
    picture += 1
    picture = xp.log(picture)[:, None]
    picture *= 1 / xp.log1p(peak / bottom)[:, None]
    if stft.black:
        picture = ((picture - stft.black) / (1 - stft.black)).clip(0, 1)
    if stft.colour:  # the "jet" scale, from blue through green to red
        picture = xp.concat([(1.5 - xp.abs(4 * picture - at)).clip(0, 1) for at in (3, 2, 1)], axis=1)
    return xp.astype(picture, xp.float16)


def _around_signal(cells: Spectrogram, height: int, kernel: PowerSTFT, backend: Backend) -> Array:
    """Power (N, height, frames), without the receiver's spurs and DC offset.

    A line in the very middle stays, even at DC, because it may be the signal's carrier.
    """
    bins, band = kernel.bins, Occupancy.of(cells)
    centres = _centres(band, height)
    shown = (centres[:, None] + np.arange(height) - height // 2) % bins
    clean = np.take_along_axis(band.spurs, shown, axis=1)
    spur = clean != shown
    middle = slice(height // 2 - 3, height // 2 + 4)
    spur[spur[:, middle].sum(axis=1) >= 5, middle] = False
    # Where a cell is no stronger than the spur explains, a neighbour stands in; a pulse that crosses it stays.
    explained = spur * (np.sqrt(np.take_along_axis(cells.median, shown, 1)) + 2.5 * np.sqrt(cells.floor[:, None])) ** 2
    at_dc = cells.dc * (np.abs(centres - bins // 2) <= 1)
    carrier = np.fft.fftshift(np.abs(np.fft.fft(kernel.taper)) ** 2)[shown] * at_dc[:, None]
    windows = np.arange(len(shown))[:, None]
    own, beside = (_there(cells.power[windows, (each - bins // 2) % bins], backend) for each in (shown, clean))
    limits = (backend.asarray(each[..., None].astype(np.float32)) for each in (explained, carrier))
    return compiled(_patched, backend)(own, beside, *limits)


def _patched(backend: Backend, own: Array, beside: Array, explained: Array, carrier: Array) -> Array:
    return backend.xp.where(own < explained, beside, own) + carrier


def _there(power: Array, backend: Backend) -> Array:
    return backend.asarray(power) if isinstance(power, np.ndarray) else power


def _centres(band: Occupancy, height: int) -> np.ndarray:
    """The bin in the middle of whatever lies within a picture's height of the strongest signal."""
    bins = band.mean.shape[1]
    peak = smooth(band.activity, 3).argmax(axis=1)
    reach = min(height * 7 // 8, (bins - 1) // 2)
    steps = np.arange(-reach, reach + 1)
    near = np.take_along_axis(band.occupied(band.ceiling), (peak[:, None] + steps) % bins, axis=1) * steps
    return (peak + (near.min(axis=1) + near.max(axis=1)) // 2) % bins


@lru_cache(16)
def _resampling(old: int, new: int) -> np.ndarray:
    """(new, old): linear interpolation, widened to an average when shrinking."""
    distance = np.abs((np.arange(new)[:, None] + 0.5) * old / new - 0.5 - np.arange(old))
    weights = np.maximum(1 - distance / max(old / new, 1), 0)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)

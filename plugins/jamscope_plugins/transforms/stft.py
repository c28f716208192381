"""A window as a time-frequency picture that does not depend on the rate, the tuning or the gain."""

import attrs
import numpy as np

from jamscope import Array, Backend, Batch, JamscopeError, Window, setting
from jamscope_plugins.spectra.occupancy import Occupancy, smooth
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
        backend, xp, first = batch.backend, batch.backend.xp, batch.examples[0]
        length = self.frame_length(first)
        kernel = PowerSTFT(length, self.hop or length, length if self.band else max(length, self.rows), self.window)
        cells = batch.derive(kernel)
        if self.band is None:
            power = xp.matrix_transpose(xp.fft.fftshift(cells.power, axes=2))
        elif 8 <= (height := round(self.band / first.rate * length)) <= length:
            power = _around_signal(cells, height, kernel, backend)
        else:
            raise JamscopeError(f"stft.band must be from 8 bins up to the sample rate, {first.rate:g} Hz")
        if power.shape[1] != self.rows:
            power = backend.asarray(_resampling(power.shape[1], self.rows)) @ power
        if power.shape[2] != self.columns:
            power = power @ backend.asarray(_resampling(power.shape[2], self.columns).T)
        peak = xp.max(power, axis=(1, 2), keepdims=True) + 1e-12
        bottom = backend.asarray(cells.floor[:, None, None]) + peak * 10 ** (-self.range_db / 10)
        picture = (xp.log(1 + power / bottom) / xp.log1p(peak / bottom))[:, None]
        if self.black:
            picture = xp.clip((picture - self.black) / (1 - self.black), 0, 1)
        if self.colour:  # the "jet" scale, from blue through green to red
            picture = xp.concat([xp.clip(1.5 - xp.abs(4 * picture - at), 0, 1) for at in (3, 2, 1)], axis=1)
        return xp.astype(picture, xp.float16)


def _around_signal(cells: Spectrogram, height: int, kernel: PowerSTFT, backend: Backend) -> Array:
    """Power (N, height, frames), without the receiver's spurs and DC offset.

    A line in the very middle stays, even at DC, because it may be the signal's carrier.
    """
    xp, bins, band = backend.xp, kernel.bins, Occupancy.of(cells)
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

    def rows(numbers: np.ndarray) -> Array:
        in_fft_order = backend.asarray((numbers - bins // 2) % bins)
        return xp.stack([each[:, at].T for each, at in zip(cells.power, in_fft_order, strict=True)])

    power = rows(shown)
    if spur.any():
        power = xp.where(power < backend.asarray(explained[..., None]), rows(clean), power)
    return power + backend.asarray(carrier[..., None].astype(np.float32))


def _centres(band: Occupancy, height: int) -> np.ndarray:
    """The bin in the middle of whatever lies within a picture's height of the strongest signal."""
    bins = band.mean.shape[1]
    peak = smooth(band.activity, 3).argmax(axis=1)
    reach = min(height * 7 // 8, (bins - 1) // 2)
    steps = np.arange(-reach, reach + 1)
    near = np.take_along_axis(band.occupied(band.ceiling), (peak[:, None] + steps) % bins, axis=1) * steps
    return (peak + (near.min(axis=1) + near.max(axis=1)) // 2) % bins


def _resampling(old: int, new: int) -> np.ndarray:
    """(new, old): linear interpolation, widened to an average when shrinking."""
    distance = np.abs((np.arange(new)[:, None] + 0.5) * old / new - 0.5 - np.arange(old))
    weights = np.maximum(1 - distance / max(old / new, 1), 0)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)

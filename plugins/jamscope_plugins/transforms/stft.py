"""A window as a time-frequency picture that does not depend on the rate, the tuning or the gain."""

from functools import lru_cache

import attrs
import numpy as np

from jamscope.plugin import Array, Backend, Batch, JamscopeError, Window, setting
from jamscope_plugins.spectra.crop import crop_around_signal
from jamscope_plugins.spectra.device import jitted, on_backend
from jamscope_plugins.spectra.spectrogram import TINY_POWER, Framing, PowerSTFT, Taper

FEWEST_BINS = 8  # in a `band`; it is also the fewest `rows`
JET_PEAKS = (3, 2, 1)  # where red, green and blue are brightest, in quarters of the scale


@attrs.frozen
class STFT(Framing):
    """A spectrogram, `rows` frequencies by `columns` times, with values from 0 to 1.

    It shows `band` Hz around the strongest signal, or else the whole band. A cell of power P
    becomes log(1 + P/b) / log(1 + peak/b), where b is the noise floor plus the level `range_db`
    under the peak. Frames are `hop` samples apart, or else end to end. `colour` gives three
    channels, as a plot would. The lowest share `black` of the scale is cut off, so that a loud
    signal looks the same however faint its noise.
    """

    name = "stft"
    backends = ()
    hop: int | None = setting(None, at_least=1)
    window: Taper = "hann"
    band: float | None = setting(None, above=0)
    rows: int = setting(64, at_least=8, at_most=2048)
    columns: int = setting(256, at_least=8, at_most=8192)
    range_db: float = setting(30.0, above=0, at_most=200)
    black: float = setting(0.0, at_least=0, below=1)
    colour: bool = False

    def apply(self, batch: Batch) -> Array:
        """float16 (windows, 1 or 3, rows, columns), with the lowest frequency in row 0."""
        batch.require(Window, self.name)
        backend = batch.backend
        first = batch.examples[0]
        kernel = self._kernel(first)
        spectrogram = batch.derive(kernel)
        if self.band is None:
            power = on_backend(spectrogram.power, backend)
        else:
            height = _bins_in_band(self.band, first.rate, kernel.bins)
            power = crop_around_signal(spectrogram, height, kernel.taper, backend)
        floor = backend.asarray(spectrogram.floor[:, None, None])
        draw = jitted(_picture, backend, self)
        return draw(power, floor)

    def _kernel(self, window: Window) -> PowerSTFT:
        """For the whole band, a short frame is padded with zeros so that each row has a bin."""
        length = self.frame_length(window)
        hop = self.hop or length
        bins = length if self.band else max(length, self.rows)
        return PowerSTFT(length, hop, bins, self.window)


def _bins_in_band(band: float, rate: float, bins: int) -> int:
    count = round(band / rate * bins)
    if not FEWEST_BINS <= count <= bins:
        raise JamscopeError(
            f"stft.band must be from {FEWEST_BINS} bins up to the sample rate, {rate:g} Hz"
        )
    return count


def _picture(backend: Backend, stft: STFT, power: Array, floor: Array) -> Array:
    """Pictures of `power` (windows, bins, frames), over the noise's `floor` (windows, 1, 1).

    The bins are in FFT order where they span the whole band.
    """
    xp = backend.xp
    if stft.band is None:
        power = xp.fft.fftshift(power, axes=1)
    power = _resized(backend, power, stft.rows, stft.columns)

    peak = xp.max(power, axis=(1, 2), keepdims=True) + TINY_POWER
    bottom = floor + peak * 10 ** (-stft.range_db / 10)
    # These steps work in place where the backend can, which spares copies of the whole picture.
    picture = power * (1 / bottom)
    picture += 1
    picture = xp.log(picture)[:, None]
    picture *= 1 / xp.log1p(peak / bottom)[:, None]

    if stft.black:
        picture = (picture - stft.black) / (1 - stft.black)
        picture = picture.clip(0, 1)
    if stft.colour:
        picture = _jet(backend, picture)
    return xp.astype(picture, xp.float16)


def _jet(backend: Backend, picture: Array) -> Array:
    """From one channel to three, on the "jet" scale: each colour is a trapezium around its peak."""
    xp = backend.xp
    channels = []
    for peak in JET_PEAKS:
        quarters_away = xp.abs(4 * picture - peak)
        channels.append((1.5 - quarters_away).clip(0, 1))
    return xp.concat(channels, axis=1)


def _resized(backend: Backend, power: Array, rows: int, columns: int) -> Array:
    """From (windows, bins, frames) to (windows, rows, columns)."""
    _, bins, frames = power.shape
    if bins != rows:
        power = backend.asarray(_resampling_matrix(bins, rows)) @ power
    if frames != columns:
        power = power @ backend.asarray(_resampling_matrix(frames, columns)).T
    return power


@lru_cache(16)
def _resampling_matrix(old: int, new: int) -> np.ndarray:
    """float32 (new, old): linear interpolation, widened to an average when shrinking."""
    centres = (np.arange(new)[:, None] + 0.5) * old / new - 0.5  # of the new cells, among the old
    distance = np.abs(centres - np.arange(old))
    reach = max(old / new, 1)
    weights = np.maximum(1 - distance / reach, 0)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)

"""The power STFT of a batch of windows, computed once for whoever needs it."""

from typing import Any, Literal

import attrs
import numpy as np

from jamscope.plugin import Array, Backend, Batch, JamscopeError, Window, setting
from jamscope_plugins.spectra.device import compiled, standardised, upload

Taper = Literal["hann", "hamming"]
FLOOR_CELLS = 1 << 15  # about as many cells as the floor and the medians are estimated from


@attrs.frozen(eq=False)
class Spectrogram:
    """Each window has lost its mean and is scaled to unit power, so white noise alone is 1 in every cell.

    `power` (N, bins, frames) stays where it was made, with its bins in FFT order. The rest is NumPy, with
    bins from the lowest frequency up: over time, each bin's `mean`, mean `square` and `median`
    (N, bins); the noise's power in a cell, `floor` (N,); the power of the removed mean, `dc` (N,);
    and the window's power in the recording's own units, `scale_db` (N,).
    """

    power: Array
    mean: np.ndarray
    square: np.ndarray
    median: np.ndarray
    floor: np.ndarray
    dc: np.ndarray
    scale_db: np.ndarray

    def __getitem__(self, rows: list[int]) -> "Spectrogram":
        return Spectrogram(*(each[np.asarray(rows)] for each in attrs.astuple(self, recurse=False)))


@attrs.frozen
class Framing:
    """How to cut a window into frames: `frame` samples each, or `frame_s` seconds at any rate."""

    frame: int = setting(64, at_least=8)
    frame_s: float | None = setting(None, above=0)

    def frame_length(self, window: Window) -> int:
        frames = round(len(window) / window.rate / self.frame_s) if self.frame_s else 0
        length = len(window) // max(frames, 1) if self.frame_s else self.frame
        if not 8 <= length <= len(window) // 8:
            raise JamscopeError(
                f"a frame of {length} samples does not suit a window of {len(window):,}: "
                "set frame or frame_s for 8 samples or more, and 8 frames or more"
            )
        return length


@attrs.frozen
class PowerSTFT:
    """The kernel. Frames of `length` samples, `hop` apart, are tapered and padded with zeros to `bins`."""

    length: int
    hop: int
    bins: int
    window: Taper = "hann"

    @property
    def taper(self) -> np.ndarray:
        """Periodic, with unit energy."""
        level = 0.5 if self.window == "hann" else 0.54
        taper = level - (1 - level) * np.cos(2 * np.pi * np.arange(self.length) / self.length)
        return taper / np.linalg.norm(taper)

    def __call__(self, batch: Batch) -> Spectrogram:
        power, moments, (scale_db, dc) = self.cells(batch)
        if isinstance(power, np.ndarray):
            median, tenth = _ranks(np, power)
        else:
            median, tenth = map(batch.backend.numpy, compiled(_ranks_there, batch.backend)(power))
        # Noise cells are exponential, so the lowest tenth ends at −ln 0.9 of their mean, whatever fills the rest.
        floor = tenth / np.float32(-np.log(0.9)) + 1e-9
        mean, square, median = np.fft.fftshift([*moments, median], axes=2)
        return Spectrogram(power, mean, square, median, floor, dc, scale_db)

    def cells(self, batch: Batch) -> tuple[Array, np.ndarray, np.ndarray]:
        """The `power`; its two moments (2, N, bins); and `scale_db` and `dc` (2, N)."""
        backend, real, taper = batch.backend, batch.examples[0].real, self.taper.astype(np.float32)
        if backend.device == "cpu" and 30**15 % self.bins == 0:  # no prime factor over 5
            from jamscope_plugins.spectra import fused

            return fused.transform([each.iq for each in batch.examples], taper, self.hop, self.bins, real)
        run = compiled(_cells, backend, self, real)
        power, moments, scales = run(upload(batch.examples, backend), backend.asarray(taper))
        return power, backend.numpy(moments), backend.numpy(scales)


def _cells(backend: Backend, kernel: PowerSTFT, real: bool, rails: Array, taper: Array) -> tuple[Array, Array, Array]:
    xp, (samples, scale_db, dc) = backend.xp, standardised(backend, rails, real)
    power = backend.power(xp.fft.fft(backend.frames(samples, kernel.length, kernel.hop) * taper, n=kernel.bins))
    moments = xp.stack([xp.mean(power, axis=1), xp.mean(power * power, axis=1)])
    return xp.matrix_transpose(power), moments, xp.stack([scale_db, dc])


def _ranks(xp: Any, power: Array) -> tuple[Array, Array]:
    """In a sample of the frames: each bin's median, and the end of the lowest tenth of all cells.

    The tenth leaves out the band's edges, since receivers roll off there.
    """
    count, bins, frames = power.shape
    sample, side = xp.sort(power[..., :: max(frames * bins // FLOOR_CELLS, 1)], axis=2), bins * 3 // 8
    inner = xp.reshape(xp.concat([sample[:, 1:side], sample[:, -side:]], axis=1), (count, -1))
    tenth = inner.shape[1] // 10
    return sample[..., sample.shape[2] // 2], (np.partition(inner, tenth) if xp is np else xp.sort(inner))[:, tenth]


def _ranks_there(backend: Backend, power: Array) -> tuple[Array, Array]:
    return _ranks(backend.xp, power)

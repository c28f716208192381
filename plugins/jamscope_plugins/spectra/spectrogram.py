"""The power STFT of a batch of windows, computed once for whoever needs it."""

from typing import Any, Literal

import attrs
import numpy as np

from jamscope.plugin import Array, Backend, Batch, JamscopeError, Window, setting
from jamscope_plugins.kernels.fourier import FEWEST_BINS, SHORTEST_FRAME, is_fast
from jamscope_plugins.spectra.cells import Cells, cells_on_cpu
from jamscope_plugins.spectra.device import jitted, standardised, upload

Taper = Literal["hann", "hamming"]
TAPER_MEANS = {"hann": 0.5, "hamming": 0.54}  # the a of a − (1 − a) cos(2πn / length)

FEWEST_FRAMES = 8
FLOOR_CELLS = 1 << 15  # about as many cells as the floor and the medians are estimated from

# Against a window's power of 1, these only keep divisions and logarithms finite.
TINY_POWER = 1e-12
LEAST_FLOOR = 1e-9

# The power of a noise cell is exponential, so a share 1 − exp(−x) of the cells lie under x times
# their mean. The lowest tenth thus ends at −ln 0.9 of the mean, and a signal hardly moves it.
DECILE_OVER_MEAN = np.float32(-np.log(0.9))


@attrs.frozen(eq=False)
class Spectrogram:
    """Each window has lost its mean and has unit power, so white noise alone is 1 in every cell.

    `power` stays where it was made, with its bins in FFT order. The rest is NumPy, with bins from
    the lowest frequency up.

    Attributes:
        power: (windows, bins, frames) The power in each cell.
        mean, square, median: (windows, bins) Each bin's mean, mean square and median over time.
        floor: (windows,) The noise's mean power in a cell.
        dc: (windows,) The power of the removed mean.
        scale_db: (windows,) The window's power in the recording's own units.
    """

    power: Array
    mean: np.ndarray
    square: np.ndarray
    median: np.ndarray
    floor: np.ndarray
    dc: np.ndarray
    scale_db: np.ndarray

    def __getitem__(self, rows: list[int]) -> "Spectrogram":
        index = np.asarray(rows)
        fields = attrs.astuple(self, recurse=False)
        return Spectrogram(*(field[index] for field in fields))


@attrs.frozen
class Framing:
    """How to cut a window into frames: `frame` samples each, or `frame_s` seconds at any rate."""

    frame: int = setting(64, at_least=SHORTEST_FRAME)
    frame_s: float | None = setting(None, above=0)

    def frame_length(self, window: Window) -> int:
        """The samples in a frame. `frame_s` gives way so that the window holds whole frames."""
        length = self.frame
        if self.frame_s:
            frames = round(len(window) / window.rate / self.frame_s)
            length = len(window) // max(frames, 1)
        if not SHORTEST_FRAME <= length <= len(window) // FEWEST_FRAMES:
            raise JamscopeError(
                f"a frame of {length} samples does not suit a window of {len(window):,}: "
                f"set frame or frame_s for {SHORTEST_FRAME} samples or more, "
                f"and {FEWEST_FRAMES} frames or more"
            )
        return length


@attrs.frozen
class PowerSTFT:
    """The kernel for `Batch.derive`.

    Frames of `length` samples, `hop` apart, are tapered and padded with zeros to `bins`.
    """

    length: int
    hop: int
    bins: int
    window: Taper = "hann"

    @property
    def taper(self) -> np.ndarray:
        """The periodic window function (length,), with unit energy."""
        mean = TAPER_MEANS[self.window]
        cosine = np.cos(2 * np.pi * np.arange(self.length) / self.length)
        taper = mean - (1 - mean) * cosine
        return taper / np.linalg.norm(taper)

    def __call__(self, batch: Batch) -> Spectrogram:
        cells = self.cells(batch)
        median, decile = _median_and_decile(cells.power, batch.backend)
        floor = decile / DECILE_OVER_MEAN + LEAST_FLOOR
        mean, square, median = np.fft.fftshift([cells.mean, cells.square, median], axes=2)
        return Spectrogram(cells.power, mean, square, median, floor, cells.dc, cells.scale_db)

    def cells(self, batch: Batch) -> Cells:
        """The transform itself, by the Numba kernel where that can run, or else on the backend."""
        backend = batch.backend
        real = batch.examples[0].real
        taper = self.taper.astype(np.float32)
        if backend.device == "cpu" and self.bins >= FEWEST_BINS and is_fast(self.bins):
            return cells_on_cpu(batch.examples, taper, self.hop, self.bins)

        transform = jitted(_transform, backend, self, real)
        power, moments, scales = transform(upload(batch.examples, backend), backend.asarray(taper))
        mean, square = backend.numpy(moments)
        scale_db, dc = backend.numpy(scales)
        return Cells(power, mean, square, scale_db, dc)


def _transform(
    backend: Backend, kernel: PowerSTFT, real: bool, iq: Array, taper: Array
) -> tuple[Array, Array, Array]:
    """The fields of `Cells`. The small ones are stacked in pairs, for fewer copies to the host."""
    xp = backend.xp
    windows = standardised(backend, iq, real)
    frames = backend.frames(windows.samples, kernel.length, kernel.hop)
    power = backend.power(xp.fft.fft(frames * taper, n=kernel.bins))
    moments = xp.stack([xp.mean(power, axis=1), xp.mean(power * power, axis=1)])
    scales = xp.stack([windows.scale_db, windows.dc])
    return xp.matrix_transpose(power), moments, scales


def _median_and_decile(power: Array, backend: Backend) -> tuple[np.ndarray, np.ndarray]:
    """Each bin's median (windows, bins), and the end of the lowest tenth of the cells (windows,).

    They are found wherever `power` (windows, bins, frames) is, and only they are copied back.
    """
    if isinstance(power, np.ndarray):
        return _order_statistics(np, power)
    median, decile = jitted(_order_statistics_on_backend, backend)(power)
    return backend.numpy(median), backend.numpy(decile)


def _order_statistics_on_backend(backend: Backend, power: Array) -> tuple[Array, Array]:
    return _order_statistics(backend.xp, power)


def _order_statistics(xp: Any, power: Array) -> tuple[Array, Array]:
    count, bins, frames = power.shape
    stride = max(frames * bins // FLOOR_CELLS, 1)
    ordered = xp.sort(power[..., ::stride], axis=2)
    median = ordered[..., ordered.shape[2] // 2]

    # The decile leaves out an eighth of the band at each edge, since receivers roll off there,
    # and bin 0, from which the mean was removed.
    side = bins * 3 // 8
    inner = xp.concat([ordered[:, 1:side], ordered[:, -side:]], axis=1)
    inner = xp.reshape(inner, (count, -1))
    rank = inner.shape[1] // 10
    # Partitioning is quicker than sorting, but the array API standard lacks it.
    ranked = np.partition(inner, rank) if xp is np else xp.sort(inner)
    return median, ranked[:, rank]

"""The power STFT of a batch of windows, computed once for whoever needs it."""

from collections.abc import Sequence
from typing import Literal

import attrs
import numpy as np

from jamscope import Array, Batch, JamscopeError, Window, setting

Taper = Literal["hann", "hamming"]
BLOCK = 1 << 18  # values transformed at once: more would fall out of the processor's cache
FLOOR_CELLS = 1 << 15  # about as many cells as the floor and the medians are estimated from


@attrs.frozen(eq=False)
class Spectrogram:
    """Each window has lost its mean and is scaled to unit power, so white noise alone is 1 in every cell.

    `power` (N, frames, bins) stays on the backend, with its bins in FFT order. The rest is NumPy, with
    bins from the lowest frequency up: over time, each bin's `mean`, mean `square` and `median`
    (N, bins); the noise's power in a cell, `floor` (N,); and the power of the removed mean, `dc` (N,).
    """

    power: Array
    mean: np.ndarray
    square: np.ndarray
    median: np.ndarray
    floor: np.ndarray
    dc: np.ndarray

    def __getitem__(self, rows: list[int]) -> "Spectrogram":
        return Spectrogram(*(each[rows] for each in attrs.astuple(self, recurse=False)))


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
        backend, xp = batch.backend, batch.backend.xp
        taper = backend.asarray(self.taper.astype(np.complex64))
        step = max(BLOCK * self.hop // (len(batch.examples[0]) * self.bins), 1)
        blocks = []
        for start in range(0, len(batch.examples), step):
            samples, dc = standardise(batch.examples[start : start + step])
            frames = backend.frames(backend.asarray(samples), self.length, self.hop)
            power = backend.power(xp.fft.fft(frames * taper, n=self.bins))
            moments = [backend.numpy(xp.mean(each, axis=1)) for each in (power, power * power)]
            sample = backend.numpy(power[:, :: max(power.shape[1] * self.bins // FLOOR_CELLS, 1)])
            median = np.sort(sample, axis=1)[:, sample.shape[1] // 2]
            blocks.append((power, *np.fft.fftshift([*moments, median], axes=2), self._floor(sample), dc))
        power, *rest = zip(*blocks, strict=True)
        return Spectrogram(xp.concat(power), *map(np.concatenate, rest))

    def _floor(self, power: np.ndarray) -> np.ndarray:
        """Noise cells are exponential, so the lowest tenth ends at −ln 0.9 of their mean, whatever fills the rest.

        The band's edges are left out, since receivers roll off there.
        """
        side = self.bins * 3 // 8
        cells = np.concatenate([power[..., 1:side], power[..., -side:]], axis=-1).reshape(len(power), -1)
        tenth = cells.shape[1] // 10
        return np.asarray(np.partition(cells, tenth, axis=1)[:, tenth] / -np.log(0.9) + 1e-9, np.float32)


def standardise(windows: Sequence[Window]) -> tuple[np.ndarray, np.ndarray]:
    """Samples (N, length) with zero mean and unit power, and the removed mean's power on that scale."""
    samples = np.stack([window.samples for window in windows])
    rails = samples.view(np.float32)
    # Scaled by the peak first, so that no gain can overflow the squares.
    rails *= 1 / np.maximum(np.maximum(rails.max(axis=1), -rails.min(axis=1)), 1e-37)[:, None]
    mean = samples.mean(axis=1)
    samples -= mean[:, None]
    power = np.einsum("ij,ij->i", rails, rails) / samples.shape[1] + 1e-20
    rails *= power[:, None] ** -0.5
    return samples, np.abs(mean) ** 2 / power

"""Mel-frequency cepstral coefficients, averaged over frames. For a sequence x, in MHz or µs, they are

librosa.feature.mfcc(y=x - x.mean(), n_mfcc=coefficients, n_fft=frame, hop_length=frame // 2, n_mels=mels).mean(axis=1)

The mean goes first, or 9 GHz would hide the modulation. librosa's own sizes would give one frame, and empty filters.
"""

import attrs
import numpy as np

from jamscope.plugin import Array, Batch, setting
from jamscope_plugins.pulse_features.centred import centred

RATE = 22050  # librosa's default, which sets only how the filters widen
TOP_DB = 80


@attrs.frozen
class MFCC:
    """The cepstral `coefficients` of RF, then of PRI, from frames of `frame` pulses and `mels` filters."""

    name = "mfcc"
    coefficients: int = setting(10, at_least=1)
    frame: int = setting(64, at_least=16, at_most=1024)
    mels: int = setting(12, at_least=1, at_most=128)

    def __attrs_post_init__(self) -> None:
        if self.coefficients > self.mels or not self._filters().any(axis=0).all():
            raise ValueError(
                "mels must be at least coefficients, and few enough that each filter has a bin of the frame"
            )

    def apply(self, batch: Batch) -> Array:
        backend, xp, x = batch.backend, batch.backend.xp, batch.derive(centred).deviation[:, :2]
        turns = np.arange(self.frame)[:, None] / self.frame
        waves = np.sin(np.pi * turns) ** 2 * np.exp(2j * np.pi * turns * np.arange(self.frame // 2 + 1))
        cosines = np.cos(np.pi / self.mels * np.outer(np.arange(self.mels) + 0.5, np.arange(self.coefficients)))
        # Frames this short are quicker through one product, which holds the Hann window too, than through an FFT.
        fourier, filters, dct = (
            backend.asarray(each.astype(np.float32))
            for each in (
                np.hstack([waves.real, waves.imag]),
                np.vstack([self._filters()] * 2),
                cosines / np.linalg.norm(cosines, axis=0),
            )
        )
        edge = xp.zeros((*x.shape[:2], self.frame // 2), dtype=x.dtype, device=x.device)
        frames = backend.frames(xp.concat([edge, x, edge], axis=2), self.frame, self.frame // 2)
        spectra = xp.reshape(frames, (-1, self.frame)) @ fourier
        decibels = 10 * xp.log10(xp.reshape((spectra * spectra) @ filters, (*frames.shape[:3], -1)).clip(1e-10))
        decibels = xp.maximum(decibels, xp.max(decibels, axis=(2, 3), keepdims=True) - TOP_DB)
        return xp.reshape(xp.mean(decibels, axis=2) @ dct, (-1, 2 * self.coefficients))

    def _filters(self) -> np.ndarray:
        """(bins, mels): triangles of unit area on Slaney's scale, linear up to 1 kHz and logarithmic above it."""
        pace = np.log(6.4) / 27
        mel = np.linspace(0, 15 + np.log(RATE / 2000) / pace, self.mels + 2)
        edges = np.where(mel < 15, mel * 200 / 3, 1000 * np.exp(pace * (mel - 15)))
        hertz, (low, peak, high) = np.fft.rfftfreq(self.frame, 1 / RATE)[:, None], (edges[:-2], edges[1:-1], edges[2:])
        return (
            np.maximum(np.minimum((hertz - low) / (peak - low), (high - hertz) / (high - peak)), 0) * 2 / (high - low)
        )

"""Mel-frequency cepstral coefficients, averaged over frames. For a sequence x, in MHz or µs:

    librosa.feature.mfcc(
        y=x - x.mean(), n_mfcc=coefficients, n_fft=frame, hop_length=frame // 2, n_mels=mels
    ).mean(axis=1)

The mean goes first, or 9 GHz would hide the modulation. librosa's own sizes would give one frame,
and empty filters.
"""

from functools import lru_cache

import attrs
import numpy as np

from jamscope.plugin import Array, Backend, Batch, setting
from jamscope_plugins.pulse_features.centred import centred
from jamscope_plugins.pulse_features.stacked import RF_AND_PRI

# librosa's defaults.
RATE = 22050  # in Hz; it sets only how the filters widen
LEAST_POWER = 1e-10
TOP_DB = 80  # the depth under the strongest cell at which weaker ones are cut off

# Slaney's mel scale, librosa's default, is linear up to a knee and logarithmic above it.
KNEE_HZ = 1000
KNEE_MEL = 15
LOG_STEP = np.log(6.4) / 27  # above the knee, 27 mels multiply the frequency by 6.4


@attrs.frozen
class MFCC:
    """The mel-frequency cepstral `coefficients` of RF, then of PRI.

    They come from frames of `frame` pulses, through `mels` filters.
    """

    name = "mfcc"
    backends = ()
    coefficients: int = setting(10, at_least=1)
    frame: int = setting(64, at_least=16, at_most=1024)
    mels: int = setting(12, at_least=1, at_most=128)

    def __attrs_post_init__(self) -> None:
        has_a_bin = _mel_filters(self.frame, self.mels).any(axis=0)
        if self.coefficients > self.mels or not has_a_bin.all():
            raise ValueError(
                "mels must be at least coefficients, "
                "and few enough that each filter has a bin of the frame"
            )

    def apply(self, batch: Batch) -> Array:
        """float32 (lists, 2 × coefficients)."""
        backend = batch.backend
        xp = backend.xp
        matrices = _matrices(backend, self.frame, self.mels, self.coefficients)
        deviation = batch.derive(centred).deviation[:, RF_AND_PRI]
        lists, channels, _ = deviation.shape

        # Half a frame of zeros at each end centres the first frame on the first pulse.
        hop = self.frame // 2
        zeros = xp.zeros((lists, channels, hop), dtype=deviation.dtype, device=deviation.device)
        padded = xp.concat([zeros, deviation, zeros], axis=2)
        frames = backend.frames(padded, self.frame, hop)

        spectra = xp.reshape(frames, (-1, self.frame)) @ matrices.fourier
        mel_power = (spectra * spectra) @ matrices.filters
        mel_power = xp.reshape(mel_power, (lists, channels, -1, self.mels))
        mel_db = 10 * xp.log10(mel_power.clip(LEAST_POWER))
        peak_db = xp.max(mel_db, axis=(2, 3), keepdims=True)
        mel_db = xp.maximum(mel_db, peak_db - TOP_DB)

        # The DCT is linear, so the mean over the frames can come before it.
        cepstra = xp.mean(mel_db, axis=2) @ matrices.dct
        return xp.reshape(cepstra, (-1, 2 * self.coefficients))


@attrs.frozen(eq=False)
class _Matrices:
    """The linear steps, as float32 on a backend."""

    fourier: Array  # (frame, 2 × bins)
    filters: Array  # (2 × bins, mels)
    dct: Array  # (mels, coefficients)


@lru_cache(16)
def _matrices(backend: Backend, frame: int, mels: int, coefficients: int) -> _Matrices:
    filters = _mel_filters(frame, mels)
    # Each bin's real and imaginary squares go through the same filter, which also adds them up.
    doubled_filters = np.vstack([filters, filters])
    return _Matrices(
        fourier=backend.asarray(_windowed_dft(frame).astype(np.float32)),
        filters=backend.asarray(doubled_filters.astype(np.float32)),
        dct=backend.asarray(_dct(mels, coefficients).astype(np.float32)),
    )


def _windowed_dft(frame: int) -> np.ndarray:
    """(frame, 2 × bins): a Hann window and a real DFT, with real parts and then imaginary ones.

    Frames this short are quicker through one matrix product than through an FFT.
    """
    position = np.arange(frame)[:, None] / frame
    bins = np.arange(frame // 2 + 1)
    hann = np.sin(np.pi * position) ** 2
    basis = hann * np.exp(2j * np.pi * position * bins)
    return np.hstack([basis.real, basis.imag])


def _mel_filters(frame: int, mels: int) -> np.ndarray:
    """(bins, mels): triangles of unit area, evenly spaced in mels from 0 Hz to half the rate."""
    highest_mel = KNEE_MEL + np.log(RATE / 2 / KNEE_HZ) / LOG_STEP
    corners_mel = np.linspace(0, highest_mel, mels + 2)
    linear_hz = corners_mel * 200 / 3  # which is KNEE_HZ / KNEE_MEL
    logarithmic_hz = KNEE_HZ * np.exp(LOG_STEP * (corners_mel - KNEE_MEL))
    corners_hz = np.where(corners_mel < KNEE_MEL, linear_hz, logarithmic_hz)
    low = corners_hz[:-2]
    peak = corners_hz[1:-1]
    high = corners_hz[2:]

    frequency = np.fft.rfftfreq(frame, 1 / RATE)[:, None]
    rising = (frequency - low) / (peak - low)
    falling = (high - frequency) / (high - peak)
    triangles = np.maximum(np.minimum(rising, falling), 0)
    return triangles * 2 / (high - low)


def _dct(mels: int, coefficients: int) -> np.ndarray:
    """(mels, coefficients): the first columns of the orthonormal DCT-II."""
    half_cycles = np.outer(np.arange(mels) + 0.5, np.arange(coefficients))
    cosines = np.cos(np.pi / mels * half_cycles)
    return cosines / np.linalg.norm(cosines, axis=0)

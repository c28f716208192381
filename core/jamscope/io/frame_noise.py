"""Two measures of the noise under a signal, each the variance of one I or Q value."""

import numpy as np

from jamscope.types.arrays import to_float32

FRAME, MOST_FRAMES = 64, 256  # a frame is short, so that a sweep is narrow in it
KAISER_BETA = 14  # puts a signal's sidelobes 105 dB down


def in_frames(iq: np.ndarray) -> np.ndarray:
    """(frames, FRAME) from all over the samples, which are complex unless they are real."""
    frames = iq[: len(iq) // FRAME * FRAME].reshape(-1, FRAME, iq.shape[1])
    values = to_float32(frames[:: len(frames) // MOST_FRAMES + 1]).astype(float)
    return values[..., 0] if iq.shape[1] == 1 else values[..., 0] + 1j * values[..., 1]


def noise_in_spectrum(frames: np.ndarray) -> np.ndarray:
    """(frames,): each frame's noise power. A periodogram's median is ln 2 of its mean."""
    taper = np.kaiser(FRAME, KAISER_BETA)
    spectra = np.abs(np.fft.fft(frames * taper)) ** 2 / np.sum(taper**2)
    values_per_sample = 2 if np.iscomplexobj(frames) else 1
    return np.asarray(np.median(spectra, axis=1) / np.log(2) / values_per_sample)


def noise_in_envelope(frames: np.ndarray) -> np.ndarray:
    """(frames,), of complex ones. A second difference has 1 + 4 + 1 times the variance."""
    return np.asarray(np.mean(np.diff(np.abs(frames), 2) ** 2, axis=1) / 6)

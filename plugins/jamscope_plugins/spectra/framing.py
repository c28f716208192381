"""The steps before and after the FFT of an STFT, for complex64 arrays on a CPU."""

import numpy as np

from jamscope_plugins.spectra.compiled import compiled, uint


def tapered_frames(samples: np.ndarray, taper: np.ndarray, hop: int, bins: int) -> np.ndarray:
    """From (..., samples) to (..., frames, bins). Zeros follow the float32 `taper` in each."""
    count = (samples.shape[-1] - len(taper)) // hop + 1
    rows = np.ascontiguousarray(samples, np.complex64).reshape(-1, samples.shape[-1])
    allocate = np.empty if bins == len(taper) else np.zeros
    frames = allocate((len(rows), count, bins), np.complex64)
    _fill_frames(rows.view(np.float32), taper.repeat(2), 2 * hop, frames.view(np.float32))
    return frames.reshape(*samples.shape[:-1], count, bins)


def power(values: np.ndarray) -> np.ndarray:
    """The squared magnitudes, as float32."""
    powers = np.empty(values.shape, np.float32)
    iq = np.ascontiguousarray(values, np.complex64).view(np.float32)
    _fill_power(iq.ravel(), powers.ravel())
    return powers


@compiled
def _fill_frames(rows: np.ndarray, taper: np.ndarray, hop: int, frames: np.ndarray) -> None:
    """All of them count I and Q as two values."""
    for row in range(len(rows)):
        for frame in range(frames.shape[1]):
            for index in range(len(taper)):
                frames[row, frame, index] = rows[row, uint(frame * hop + index)] * taper[index]


@compiled
def _fill_power(iq: np.ndarray, powers: np.ndarray) -> None:
    for index in range(len(powers)):
        i = iq[uint(2 * index)]
        q = iq[uint(2 * index + 1)]
        powers[index] = i * i + q * q

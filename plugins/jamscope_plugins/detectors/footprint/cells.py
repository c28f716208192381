"""A spectrogram that suits a window of any length."""

import math
from functools import lru_cache

import numpy as np
import scipy.fft

from jamscope_plugins.spectra.framing import power, tapered_frames

FEWEST_BINS = 32
# There are about this many times √n bins. Then the narrowest chirp fills a few of them, and the
# shortest pulse about a frame.
BINS_PER_ROOT = 1.75
OVERLAPPED = 100_000  # with fewer samples a pulse could hide between two frames, so those overlap


def spectrogram(samples: np.ndarray) -> np.ndarray:
    """(frames, bins), in the FFT's order. White noise has its own power in every cell."""
    bins = max(2 ** round(math.log2(BINS_PER_ROOT * math.sqrt(len(samples)))), FEWEST_BINS)
    hop = bins // 2 if len(samples) < OVERLAPPED else bins
    frames = tapered_frames(samples, _unit_hann(bins), hop, bins)
    return power(scipy.fft.fft(frames, overwrite_x=True))


@lru_cache(16)
def _unit_hann(length: int) -> np.ndarray:
    taper = np.hanning(length + 2)[1:-1]
    return (taper / np.sqrt(np.sum(taper**2))).astype(np.float32)

"""A signal's frequency through one window: the ridge of its spectrogram."""

import numpy as np

from jamscope_plugins.kernels.fourier import fft, next_fast_len
from jamscope_plugins.spectra.isolation import Cut
from jamscope_plugins.timing.repetition import vertex

MOST_STEPS = 128  # in a window: enough to follow a slow sweep, and small to keep
SHORTEST_FRAME = 8  # samples of the cut
PADDING = 2  # points of the spectrum to a bin
MAIN_LOBE = np.arange(-3, 4)  # in those points: a bin and a half to each side of a peak
# A frame counts if its peak has this many times the power of all that is outside its main lobe.
# That needs no noise level, and is seldom true of noise of any colour, or of two carriers at once.
DOMINANCE = 2.5
FAINTEST = 0.02  # of the strongest frame's power. Under it lies the ringing of the cut's filter


def trace_hz(cut: Cut) -> np.ndarray:
    """Float32 (steps,), in hertz from the recording's centre, and NaN where the signal is off."""
    count = len(cut.samples)
    steps = min(count // SHORTEST_FRAME, MOST_STEPS)
    length = count // steps
    starts = np.arange(steps) * count // steps
    frames = cut.samples.take(starts[:, None] + np.arange(length))
    size = next_fast_len(PADDING * length)
    magnitudes = np.abs(fft(frames, size))

    rows = np.arange(steps)[:, None]
    peaks = magnitudes.argmax(axis=1)
    lobes = (peaks[:, None] + MAIN_LOBE) % size
    middle = len(MAIN_LOBE) // 2
    before, top, after = magnitudes[rows, lobes[:, middle - 1 : middle + 2]].T
    magnitudes[rows, lobes] = 0
    power = top**2
    is_on = (power > DOMINANCE * magnitudes.max(axis=1) ** 2) & (power > FAINTEST * power.max())

    cycles = ((peaks + vertex(before, top, after)) / size + 0.5) % 1 - 0.5
    return np.where(is_on, cut.middle_hz + cycles * cut.rate, np.nan).astype(np.float32)

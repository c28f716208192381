"""One signal's samples, without the rest of its window."""

from typing import NamedTuple

import numpy as np
import scipy.fft

from jamscope.plugin import Signal, Window

ROOM = 1.5  # the cut's rate over the signal's width, so that its skirts and some noise show
FEWEST_SAMPLES = 128  # in a cut; a carrier's shows this many bins of the window's spectrum
# A carrier between two bins leaks into all the others, and a notch leaves that leak as a click at
# each end of the window. So where there is a notch, this share of each end is faded out first.
FADED_SHARE = 1 / 16


class Cut(NamedTuple):
    """Complex `samples` at `rate` Hz, around `middle_hz` from the recording's centre.

    They last as long as the window does.
    """

    samples: np.ndarray
    rate: float
    middle_hz: float


def isolate(window: Window, signal: Signal) -> Cut:
    """The signal's band, moved to 0 Hz and resampled, without `signal.others`."""
    count = len(window)
    bin_hz = window.rate / count
    low_hz, high_hz = _band(window, signal)
    wanted = max(round(ROOM * (high_hz - low_hz) / bin_hz), FEWEST_SAMPLES)
    kept = min(scipy.fft.next_fast_len(wanted), count)
    middle_bin = round(((low_hz + high_hz) / 2 - window.middle) / bin_hz)

    samples = window.samples
    if not (window.real or _holds_the_offset(signal, bin_hz)):
        samples = samples - samples.mean()
    if signal.others:
        samples = samples * _fade(count)
    spectrum = scipy.fft.fft(samples, norm="forward")
    for other_low, other_high in signal.others:
        first = round((other_low - window.middle) / bin_hz)
        last = round((other_high - window.middle) / bin_hz)
        spectrum[np.arange(first, last + 1) % count] = 0
    bins = middle_bin + scipy.fft.ifftshift(np.arange(kept) - kept // 2)
    cut = scipy.fft.ifft(spectrum[bins % count], norm="forward")
    return Cut(cut, kept * bin_hz, window.middle + middle_bin * bin_hz)


def _band(window: Window, signal: Signal) -> tuple[float, float]:
    if signal.low_hz is None or signal.high_hz is None:
        return window.middle - window.rate / 2, window.middle + window.rate / 2
    return signal.low_hz, signal.high_hz


def _holds_the_offset(signal: Signal, bin_hz: float) -> bool:
    """A carrier this near the centre is a part of the samples' mean."""
    return any(abs(carrier.hz) < 2 * bin_hz for carrier in signal.carriers)


def _fade(count: int) -> np.ndarray:
    """A Tukey window, float32 (count,)."""
    position = (np.arange(count, dtype=np.float32) + 0.5) / count
    rise = np.minimum(np.minimum(position, 1 - position) / FADED_SHARE, 1)
    return np.sin(np.float32(np.pi / 2) * rise) ** 2

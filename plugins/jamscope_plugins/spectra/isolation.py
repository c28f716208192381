"""One signal's samples, without the rest of its window."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from jamscope.plugin import Signal, Window, phasor
from jamscope_plugins.kernels.fourier import fft, ifft, next_fast_len
from jamscope_plugins.spectra.band import around_bin
from jamscope_plugins.spectra.scaling import moments, scaled

ROOM = 1.5  # the cut's rate over the signal's width, so that its skirts and some noise show
FEWEST_SAMPLES = 128  # in a cut; a carrier's shows this many bins of the window's spectrum
# A carrier between two bins leaks into all the others, and a notch leaves that leak as a click at
# each end of the window. So where there is a notch, this share of each end is faded out first.
FADED_SHARE = 1 / 16
OFFSET_BINS = 2  # a carrier within so many of 0 Hz is a large part of the samples' mean
RIDGE = 0.003  # a carrier that makes under 0.03 turns in the window cannot be told from an offset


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
    kept = min(next_fast_len(wanted), count)
    middle_bin = round(((low_hz + high_hz) / 2 - window.middle) / bin_hz)

    cut = ifft(around_bin(_own_spectrum(window, signal), middle_bin, kept), norm="forward")
    return Cut(cut, kept * bin_hz, window.middle + middle_bin * bin_hz)


def _own_spectrum(window: Window, signal: Signal) -> np.ndarray:
    """The window's FFT, without the receiver's offset and the other signals."""
    count = len(window)
    bin_hz = window.rate / count
    samples = scaled(window.stored, 0j if window.real else _offset(window, signal), 1)
    if signal.others:
        samples *= _fade(count)
    spectrum: np.ndarray = fft(samples, norm="forward")
    for low_hz, high_hz in signal.others:
        first = round((low_hz - window.middle) / bin_hz)
        last = round((high_hz - window.middle) / bin_hz)
        spectrum.put(np.arange(first, last + 1), 0, mode="wrap")
    return spectrum


def _band(window: Window, signal: Signal) -> tuple[float, float]:
    if signal.low_hz is None or signal.high_hz is None:
        return window.middle - window.rate / 2, window.middle + window.rate / 2
    return signal.core or (signal.low_hz, signal.high_hz)


def _offset(window: Window, signal: Signal) -> complex:
    """The receiver's own. Beside a carrier near 0 Hz, it would look like amplitude modulation.

    The samples x are then fitted as offset + a·c, with the carrier c, by least squares.
    """
    [mean] = moments(window.stored).means.tolist()
    nearest_hz = min((carrier.hz for carrier in signal.carriers), key=abs, default=np.inf)
    if abs(nearest_hz) >= OFFSET_BINS * window.rate / len(window):
        return mean
    carrier = phasor(nearest_hz / window.rate * np.arange(len(window)))
    carrier_mean = carrier.mean()
    along_carrier = np.mean(window.samples * carrier.conj())
    distinctness = 1 - abs(carrier_mean) ** 2
    return complex((mean - along_carrier * carrier_mean) / (distinctness + RIDGE))


@lru_cache(4)
def _fade(count: int) -> np.ndarray:
    """A Tukey window, float32 (count,)."""
    position = (np.arange(count, dtype=np.float32) + 0.5) / count
    rise = np.minimum(np.minimum(position, 1 - position) / FADED_SHARE, 1)
    return np.sin(np.float32(np.pi / 2) * rise) ** 2

"""One pulse at its own scale, whatever the radar, the rate, the tuning and the gain."""

import cmath
from functools import lru_cache
from math import log1p, sqrt

import attrs
import numpy as np

from jamscope.plugin import Array, Batch, Signal, Window, setting
from jamscope_plugins.kernels.fourier import (
    SHORTEST_FRAME,
    fft,
    frame_powers,
    ifft,
    next_fast_len,
    rfft,
)
from jamscope_plugins.spectra.drawing import draw_curve, draw_points, draw_sums
from jamscope_plugins.spectra.framing import hann, lowest_first, padded, power
from jamscope_plugins.spectra.mixing import line_frequency, shifted
from jamscope_plugins.spectra.order import ranked
from jamscope_plugins.spectra.pulse_cuts import cut_pulses

# In √samples: one frame follows a short slice, and the other parts lines that lie close.
SHORT_FRAME, LONG_FRAME = 0.45, 1.6
RANGE_DB = 20  # of the spectrograms, under their peak: a weak signal shows little more than that
SPECTRUM_RANGE_DB = 40
PEAK_QUANTILE = 0.99
HEADROOM = 1.5  # the brightest shade over that peak, in power
# The power while it is on is Σp² / Σp over this, which is 1 for a steady envelope and 2 for noise.
PEAKEDNESS = 1.5
HIGHEST_AMPLITUDE = 2.5  # of the curves and the constellation, over the RMS
OVERVIEW_FRAMES = 4  # are averaged for each column of the whole window's picture
MOST_AVERAGED = 4  # frames for a column of any picture; more would cost time, and show no more
SHORTEST_TAPER = 4  # samples; fewer show no frequency
CHANNELS = 6
TINY = np.float32(1e-12)  # keeps ratios and logs finite, beside a cut's power of 1


@attrs.frozen
class CloseUp:
    """Pictures of one pulse, or of a short stretch of a steady signal, at its own band and length.

    The channels are two spectrograms of that pulse, with short and with long frames; one of the
    window's first pulse, from which a pull-off differs; one of the whole window; the envelope and
    the spectrum, drawn as filled areas; and the constellation, with the autocorrelation and the
    envelope's spectrum. All are mirrored in frequency if that makes the lines rise.
    """

    name = "close_up"
    backends = ()
    fits_half = True
    rows: int = setting(40, at_least=16, at_most=128)
    columns: int = setting(96, at_least=48, at_most=256)

    def __attrs_post_init__(self) -> None:
        if self.columns <= self.rows:
            raise ValueError("needs more columns than rows")

    def apply(self, batch: Batch) -> Array:
        """float32 (signals, 6, rows, columns), from 0 to 1."""
        batch.require(Window, self.name)
        pictures = np.zeros((len(batch.examples), CHANNELS, self.rows, self.columns), np.float32)
        for row in range(batch.size):
            self._draw(batch.examples[row], batch.signals[row], pictures[row])
        pictures[batch.size :] = pictures[batch.size - 1]
        return batch.backend.asarray(pictures)

    def _draw(self, window: Window, signal: Signal, channels: np.ndarray) -> None:
        cuts = cut_pulses(window, signal)
        channels[0] = self._spectrogram(cuts.main, _frame(cuts.main, SHORT_FRAME))
        channels[1] = self._spectrogram(cuts.main, _frame(cuts.main, LONG_FRAME))
        if np.array_equal(cuts.first, cuts.main):
            channels[2] = channels[1]
        else:
            channels[2] = self._spectrogram(cuts.first, _frame(cuts.first, LONG_FRAME))
        overview_frame = min(_frame(cuts.main, LONG_FRAME), self.rows)
        channels[3] = self._spectrogram(cuts.whole, overview_frame, OVERVIEW_FRAMES)
        main = cuts.main
        if _orientation(channels[0] + channels[1]) < 0:
            channels[:4] = channels[:4, ::-1].copy()
            main = main.conj()
        self._draw_curves(main, channels[4], channels[5])

    def _spectrogram(self, samples: np.ndarray, frame: int, averaged: int = 1) -> np.ndarray:
        """(rows, columns), from the lowest frequency up."""
        half_overlapping = round(2 * len(samples) / frame / self.columns)  # frames in a column
        averaged = max(averaged, min(half_overlapping, MOST_AVERAGED))
        frame_count = averaged * self.columns
        merged = -(-frame // self.rows)  # bins in a row
        bins = merged * self.rows
        taper = padded(hann(frame), 0, max(SHORTEST_FRAME - frame, 0))
        centred = shifted(samples, (bins - 1) / 2 / bins)  # 0 Hz lies between the two middle bins
        starts = (np.arange(frame_count) + 0.5) * len(samples) / frame_count + 1
        margins = frame // 2 + 1, len(taper)
        cells = frame_powers(padded(centred, *margins), starts.astype(int), taper, bins)
        picture = np.empty((self.rows, self.columns), np.float32)
        draw_sums(cells, picture)
        return _in_shades(picture)

    def _draw_curves(self, samples: np.ndarray, over_time: np.ndarray, rest: np.ndarray) -> None:
        half = self.rows // 2
        envelope = power(samples)
        rms = sqrt(np.sum(envelope**2) / (np.sum(envelope) + TINY) / PEAKEDNESS) + TINY
        draw_curve(np.sqrt(envelope) / (HIGHEST_AMPLITUDE * rms), over_time[:half])
        size = next_fast_len(2 * len(samples))
        spectrum = power(fft(samples, size))
        draw_curve(_levels(lowest_first(spectrum)), over_time[half:])

        # About its strongest line, AM lies along the real axis, and FM on a circle.
        turned = _about_line(samples, int(spectrum.argmax()) / size)
        turned /= HIGHEST_AMPLITUDE * rms
        constellation = np.zeros((self.rows, self.rows), np.float32)
        draw_points(turned, constellation)
        rest[:, : self.rows] = np.sqrt(constellation / (constellation.max() + TINY))

        correlation = np.abs(ifft(spectrum)[: len(samples)])
        draw_curve(np.sqrt(correlation / (correlation[0] + TINY)), rest[:half, self.rows :])
        ripple = power(fft(envelope, size)[: size // 4])
        draw_curve(_levels(ripple), rest[half:, self.rows :])


def _about_line(samples: np.ndarray, rough: float) -> np.ndarray:
    """Turned so that the line near this frequency stands still on the positive real axis."""
    turned = shifted(samples, -line_frequency(samples, rough))
    turned *= cmath.exp(-1j * cmath.phase(turned.sum()))
    return turned


def _frame(samples: np.ndarray, share: float) -> int:
    return max(round(share * sqrt(len(samples))), SHORTEST_TAPER)


def _in_shades(cells: np.ndarray) -> np.ndarray:
    """From 0 to 1, on a log scale."""
    peak = ranked(cells, PEAK_QUANTILE) + TINY
    top = 10 ** (RANGE_DB / 10)
    return np.minimum(np.log(1 + cells * (top / peak)) / log1p(HEADROOM * top), 1)


def _levels(spectrum: np.ndarray) -> np.ndarray:
    decibels = 10 * np.log10(spectrum / (spectrum.max() + TINY) + TINY)
    return np.asarray(1 + decibels / SPECTRUM_RANGE_DB, np.float32)


def _orientation(picture: np.ndarray) -> float:
    """Positive if its lines mostly rise: its 2-D spectrum, weighted by sin 2θ of each direction."""
    spectrum = power(fft(rfft(picture).T))
    return float(np.sum(spectrum * _rising_weights(*picture.shape)))


@lru_cache(8)
def _rising_weights(rows: int, columns: int) -> np.ndarray:
    across = np.fft.fftfreq(rows, 1 / rows)
    along = np.fft.rfftfreq(columns, 1 / columns)[:, None]
    return np.asarray(-across * along / (across**2 + along**2 + 1), np.float32)

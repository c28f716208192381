"""Each signal drawn at its own scale, so that the rate, the tuning and the gain do not matter."""

from functools import lru_cache
from math import log1p, sqrt

import attrs
import numpy as np

from jamscope.plugin import Array, Batch, Unfit, Window, setting
from jamscope_plugins.kernels.fourier import fft, frame_powers, rfft
from jamscope_plugins.spectra.drawing import draw_cells, draw_curve
from jamscope_plugins.spectra.framing import hann, lowest_first, power
from jamscope_plugins.spectra.isolation import FEWEST_SAMPLES, isolate
from jamscope_plugins.spectra.scaling import scaled, unit_of

# (frame, hop), in the cut's samples. The shortest frames show a sweep that repeats every 16
# samples, and a dwell of 7.
CLOSE_UPS = ((8, 1), (20, 6))
SPECTROGRAMS = 1 + len(CLOSE_UPS)
CHANNELS = SPECTROGRAMS + 3  # each of the others has a pair of curves
RANGE_DB = 25  # of the spectrograms, under their peak
SPECTRUM_RANGE_DB = 40  # of the curves that are spectra, under the power of the whole cut
TINY = np.float32(1e-12)  # keeps ratios and logs finite, beside a cut's power of 1


@attrs.frozen
class Zoom:
    """Pictures of one signal, cut out of its window and resampled to its own width.

    The channels are a spectrogram of the whole window; two of its strongest moment, with shorter
    frames; and three pairs of curves, drawn as filled areas. Those are the envelope over the window
    and at that moment; the spectra of the samples and of their squares, where binary phase keying
    has a line; and the autocorrelation and the envelope's spectrum, which show what repeats.
    """

    name = "zoom"
    backends = ()
    fits_half = True
    rows: int = setting(32, at_least=24, at_most=256)
    columns: int = setting(96, at_least=16, at_most=128)

    def apply(self, batch: Batch) -> Array:
        """float32 (signals, 6, rows, columns), from 0 to 1."""
        batch.require(Window, self.name)
        if len(batch.examples[0]) < FEWEST_SAMPLES:
            raise Unfit(f"zoom needs windows of {FEWEST_SAMPLES} samples or more")
        pictures = np.zeros((len(batch.examples), CHANNELS, self.rows, self.columns), np.float32)
        for row in range(batch.size):
            cut = isolate(batch.examples[row], batch.signals[row])
            self._draw(scaled(cut.samples, 0j, unit_of(cut.samples)), pictures[row])
        pictures[batch.size :] = pictures[batch.size - 1]
        return batch.backend.asarray(pictures)

    def _draw(self, samples: np.ndarray, channels: np.ndarray) -> None:
        envelope = power(samples)
        moment = _strongest_moment(envelope, self.columns)
        self._draw_spectrograms(samples, moment, channels[:SPECTROGRAMS])
        pairs = [self._amplitudes(envelope, moment), *self._spectra(samples, envelope)]
        height = self.rows // 2
        for channel, (lower, upper) in zip(channels[SPECTROGRAMS:], pairs, strict=True):
            draw_curve(lower, channel[:height])
            draw_curve(upper, channel[height : 2 * height])

    def _draw_spectrograms(self, samples: np.ndarray, moment: int, channels: np.ndarray) -> None:
        # Frames of √n samples resolve time and frequency equally well.
        frame = min(round(sqrt(len(samples))), 2 * self.rows)
        hop = max(min(frame // 2, len(samples) // self.columns), 1)
        draw_cells(self._cells(samples, frame, hop), channels[0])
        for channel, (frame, hop) in zip(channels[1:], CLOSE_UPS, strict=True):
            part = _around(samples, moment, frame + hop * (self.columns - 1))
            draw_cells(self._cells(part, frame, hop), channel)

        top = 10 ** (RANGE_DB / 10)
        channels *= top / (channels.max(axis=(1, 2), keepdims=True) + TINY)
        channels[:] = np.log(1 + channels) / log1p(top)

    def _cells(self, samples: np.ndarray, frame: int, hop: int) -> np.ndarray:
        bins = self.rows if frame <= self.rows else 2 * self.rows
        return frame_powers(samples, np.arange(0, len(samples) - frame + 1, hop), hann(frame), bins)

    def _amplitudes(self, envelope: np.ndarray, moment: int) -> tuple[np.ndarray, np.ndarray]:
        """Over the whole window and around that moment, each as a share of its own peak."""
        whole = np.sqrt(envelope)
        close_up = _around(whole, moment, self.columns)
        return whole / (whole.max() + TINY), close_up / (close_up.max() + TINY)

    def _spectra(
        self, samples: np.ndarray, envelope: np.ndarray
    ) -> list[tuple[np.ndarray, np.ndarray]]:
        """The two pairs of curves that come from FFTs of the whole cut."""
        count = len(samples)
        # One FFT takes them all. The last is for the autocorrelation, and so has no taper.
        series = np.array([samples, samples * samples, envelope - 1, samples], np.complex64)
        series[:-1] *= hann(count) * (2 / count)  # so that a carrier's line has its power
        spectra = power(fft(series))
        tapered, untapered = spectra[:-1], spectra[-1]
        levels = 1 + np.log(tapered + TINY) * float(10 / np.log(10) / SPECTRUM_RANGE_DB)
        of_samples, of_squares, of_envelope = levels
        # The inverse FFT of a real spectrum has the magnitudes of its forward one.
        correlation = np.abs(rfft(untapered)) / count**2
        first_half = slice(count // 2)
        return [
            (lowest_first(of_samples), lowest_first(of_squares)),
            (
                np.sqrt(self._by_octaves(correlation[first_half])),
                self._by_octaves(of_envelope[first_half]),
            ),
        ]

    def _by_octaves(self, curve: np.ndarray) -> np.ndarray:
        """Its peaks, on a log scale from its second value on."""
        return np.maximum.reduceat(curve, _octave_starts(len(curve), self.columns))


def _strongest_moment(envelope: np.ndarray, length: int) -> int:
    """The middle of the stretch that has the most energy, with its peaks weighted up."""
    sums = np.square(envelope).cumsum()
    half = length // 2
    return int((sums[half:] - sums[:-half]).argmax()) + half // 2


def _around(values: np.ndarray, middle: int, length: int) -> np.ndarray:
    first = max(min(middle - length // 2, len(values) - length), 0)
    return values[first : first + length]


@lru_cache(256)
def _octave_starts(length: int, count: int) -> np.ndarray:
    return np.geomspace(1, length, count, endpoint=False).astype(int)

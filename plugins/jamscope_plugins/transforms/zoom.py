"""Each signal drawn at its own scale, so that the rate, the tuning and the gain do not matter."""

from functools import lru_cache

import attrs
import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from jamscope.plugin import Array, Batch, Window, setting
from jamscope_plugins.spectra.isolation import isolate

# (frame, hop), in the cut's samples. The shortest frames show a sweep that repeats every 16 samples,
# and a dwell of 7.
CLOSE_UPS = ((8, 1), (20, 6))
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
    rows: int = setting(32, at_least=24, at_most=256)
    columns: int = setting(96, at_least=16, at_most=128)

    def apply(self, batch: Batch) -> Array:
        """float16 (signals, 6, rows, columns), from 0 to 1."""
        batch.require(Window, self.name)
        pictures = np.empty((len(batch.examples), 6, self.rows, self.columns), np.float32)
        for row in range(batch.size):
            cut = isolate(batch.examples[row], batch.signals[row])
            pictures[row] = self._draw(_standardised(cut.samples))
        pictures[batch.size :] = pictures[batch.size - 1]
        backend = batch.backend
        return backend.xp.astype(backend.asarray(pictures), backend.xp.float16)

    def _draw(self, samples: np.ndarray) -> list[np.ndarray]:
        count = len(samples)
        envelope = _power(samples)
        moment = _strongest_moment(envelope, self.columns)
        frame = min(round(np.sqrt(count)), 2 * self.rows)
        channels = [
            self._spectrogram(samples, frame, max(min(frame // 2, count // self.columns), 1))
        ]
        for frame, hop in CLOSE_UPS:
            part = _around(samples, moment, frame + hop * (self.columns - 1))
            channels.append(self._spectrogram(part, frame, hop))

        amplitude = np.sqrt(envelope)
        close_up = _around(amplitude, moment, self.columns)
        channels.append(
            self._curves(amplitude / (amplitude.max() + TINY), close_up / (close_up.max() + TINY))
        )
        tapered = _hann(count) * np.float32(2 / count)
        spectra = _power(
            scipy.fft.fft([samples * tapered, samples**2 * tapered, (envelope - 1) * tapered])
        )
        levels = 1 + np.log10(spectra + TINY) * (10 / SPECTRUM_RANGE_DB)
        channels.append(self._curves(*scipy.fft.fftshift(levels[:2], axes=1)))
        correlation = np.sqrt(np.abs(scipy.fft.ifft(_power(scipy.fft.fft(samples)))) / count)
        channels.append(self._curves(self._by_octaves(correlation), self._by_octaves(levels[2])))
        return channels

    def _spectrogram(self, samples: np.ndarray, frame: int, hop: int) -> np.ndarray:
        frames = sliding_window_view(samples, frame)[::hop] * _hann(frame)
        bins = self.rows if frame <= self.rows else 2 * self.rows
        cells = scipy.fft.fftshift(_power(scipy.fft.fft(frames, bins)), axes=1)
        if bins > self.rows:
            cells = cells[:, ::2] + cells[:, 1::2]
        cells = _pooled(cells, self.columns, np.maximum).T
        cells *= 10 ** (RANGE_DB / 10) / (cells.max() + TINY)
        return np.log1p(cells) * np.float32(1 / np.log1p(10 ** (RANGE_DB / 10)))

    def _curves(self, *curves: np.ndarray) -> np.ndarray:
        """One over the other. Each is bright up to its mean in a column, and dim up to its peak."""
        height = self.rows // len(curves)
        steps = np.arange(height, dtype=np.float32)[:, None]
        picture = np.zeros((self.rows, self.columns), np.float32)
        for index, curve in enumerate(curves):
            peaks = _pooled(curve, self.columns, np.maximum)
            dips = _pooled(curve, self.columns, np.minimum)
            filled = (peaks * height - steps).clip(0, 1) + (dips * height - steps).clip(0, 1)
            picture[index * height : (index + 1) * height] = filled / 2
        return picture

    def _by_octaves(self, curve: np.ndarray) -> np.ndarray:
        """The peaks of its first half, on a log scale from its second value on."""
        half = curve[: len(curve) // 2]
        return np.maximum.reduceat(half, _octave_starts(len(half), self.columns))


def _standardised(samples: np.ndarray) -> np.ndarray:
    scaled = samples.astype(np.complex128)
    scaled /= np.sqrt(_power(scaled).mean()) + np.finfo(float).tiny
    return scaled.astype(np.complex64)


def _power(values: np.ndarray) -> np.ndarray:
    return values.real**2 + values.imag**2


def _strongest_moment(envelope: np.ndarray, length: int) -> int:
    """The middle of the stretch that has the most energy, with its peaks weighted up."""
    sums = np.cumsum(envelope**2)
    half = length // 2
    return int(np.argmax(sums[half:] - sums[:-half])) + half // 2


def _around(values: np.ndarray, middle: int, length: int) -> np.ndarray:
    first = max(min(middle - length // 2, len(values) - length), 0)
    return values[first : first + length]


def _pooled(values: np.ndarray, count: int, reduce: np.ufunc) -> np.ndarray:
    """To so many along the first axis. Where there are fewer, they repeat."""
    return reduce.reduceat(values, np.arange(count) * len(values) // count)


@lru_cache(256)
def _octave_starts(length: int, count: int) -> np.ndarray:
    return np.geomspace(1, length, count, endpoint=False).astype(int)


@lru_cache(256)
def _hann(length: int) -> np.ndarray:
    return np.hanning(length + 2)[1:-1].astype(np.float32)

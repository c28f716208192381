"""A baseline, as the detector uses it: which bins hold the site's own signals, and how strongly."""

import attrs
import numpy as np
from scipy import ndimage

from jamscope.plugin import Baseline, Window
from jamscope_plugins.detectors.cfar.background import receiver_shape, smoothed
from jamscope_plugins.detectors.cfar.frames import BINS, CENTRE, TINY

OCCUPIED = 1.6  # a bin over the receiver's shape by this factor holds one of the site's signals
SKIRT_BINS = 2  # to each side of those
WIDEST_SIGNAL = 0.5  # of the band; leaving out a wider one would leave nothing to look at
TOLERANCE = 2.5  # by this factor, or 4 dB, the site's signal may be stronger than it was
COMPARED_BINS = 5  # are averaged for that


@attrs.frozen(eq=False)
class Normal:
    """The baseline's `spectrum` and its `noise`, both (bins,) in the file's units."""

    spectrum: np.ndarray
    noise: np.ndarray
    is_occupied: np.ndarray

    @classmethod
    def of(cls, baseline: Baseline, window: Window) -> "Normal":
        """For windows of this one's layout."""
        spectrum = _as_frames_see_it(baseline.spectrum)
        scale = spectrum.mean() + np.finfo(float).tiny
        relative = (spectrum / scale)[None]
        shape = receiver_shape(smoothed(relative, np.zeros(relative.shape, bool)), window.real)
        is_occupied = (relative > OCCUPIED * shape)[0]
        bins_hz = window.middle + (np.arange(BINS) - CENTRE) * window.rate / BINS
        for signal in baseline.signals:
            if signal.low_hz is None or signal.high_hz is None or signal.carriers:
                continue
            if signal.high_hz - signal.low_hz < WIDEST_SIGNAL * window.rate:
                is_occupied |= (signal.low_hz <= bins_hz) & (bins_hz <= signal.high_hz)
        is_occupied = ndimage.maximum_filter1d(is_occupied, 2 * SKIRT_BINS + 1, mode="wrap")
        noise = smoothed(relative, is_occupied[None])[0] * scale
        return cls(spectrum, noise, is_occupied)

    def explains(self, spectra: np.ndarray) -> np.ndarray:
        """A mask (windows, bins), whatever the gain is now."""
        normal = self.spectrum / self.spectrum.mean() + TINY
        ratios = ndimage.uniform_filter1d(spectra / normal, COMPARED_BINS, mode="wrap")
        gains = np.median(ratios, axis=1, keepdims=True)
        return self.is_occupied & (ratios < TOLERANCE * gains)


def _as_frames_see_it(fine: np.ndarray) -> np.ndarray:
    """From a bin for each sample of a window, to what short Hann frames would measure."""
    count = len(fine)
    leakage = np.abs(np.fft.fft(np.hanning(BINS + 1)[:-1], count)) ** 2
    blurred = np.fft.irfft(np.fft.rfft(fine) * np.fft.rfft(leakage / leakage.sum()), count)
    picked = count // 2 + np.round((np.arange(BINS) - CENTRE) * count / BINS).astype(int)
    return np.maximum(blurred[picked], fine.min())

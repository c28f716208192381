"""A baseline, as the detector uses it: which bins hold the site's own signals, and how strongly."""

import attrs
import numpy as np

from jamscope.plugin import Baseline, Window
from jamscope_plugins.detectors.cfar.background import receiver_shape, smoothed
from jamscope_plugins.detectors.cfar.bins import BINS, FREQUENCIES, TINY
from jamscope_plugins.spectra.circular import running_mean, widened

OCCUPIED = 1.6  # a bin over the receiver's shape by this factor holds one of the site's signals
SKIRT_BINS = 2  # to each side of those
WIDEST_SIGNAL = 0.5  # of the band; leaving out a wider one would leave nothing to look at
TOLERANCE = 2.5  # by this factor, or 4 dB, the site's signal may be stronger than it was
COMPARED_BINS = 5  # are averaged for that
SHAPE_ROOM = 1.25  # for the scatter of one window's spectrum
FLOOR_QUANTILE = 0.35  # of the bins: over the roll-off, and under a signal that fills half of them


@attrs.frozen(eq=False)
class Normal:
    """The baseline's `spectrum` (bins,) has a mean of 1. Its `noise` is in the file's units.

    A site's signal may have the shape of a passband, and so count as noise. Whatever is new is
    therefore judged against the floor beside that: as if it had `sensitivity` times its power.
    """

    spectrum: np.ndarray
    noise: np.ndarray
    is_occupied: np.ndarray
    sensitivity: float

    @classmethod
    def of(cls, baseline: Baseline, window: Window) -> "Normal":
        """For windows of this one's layout."""
        measured = _as_frames_see_it(baseline.spectrum.astype(float))
        scale = measured.mean() + np.finfo(float).tiny
        spectra = measured[None] / scale
        shapes = receiver_shape(smoothed(spectra, np.zeros(spectra.shape, bool)), window.real)
        is_occupied = (spectra > OCCUPIED * shapes) | _bins_of_signals(baseline, window)
        is_occupied = widened(is_occupied, SKIRT_BINS)
        noise = smoothed(spectra, is_occupied) * scale
        sensitivity = max(float(noise.mean() / np.quantile(noise, FLOOR_QUANTILE)), 1)
        return cls(spectra[0], noise[0], is_occupied[0], sensitivity)

    def explains(self, spectra: np.ndarray) -> np.ndarray:
        """A mask (windows, bins), whatever the gain is now."""
        ratios = running_mean(spectra / (self.spectrum + TINY), COMPARED_BINS)
        gains = np.median(ratios, axis=1, keepdims=True)
        return self.is_occupied & (ratios < TOLERANCE * gains)

    def highest_shapes(self, smooth: np.ndarray) -> np.ndarray:
        """(windows, bins): the baseline's noise at each window's gain. More is no passband."""
        shape = self.noise / self.noise.mean()
        gains = np.median(smooth / shape, axis=1, keepdims=True)
        return np.asarray(SHAPE_ROOM * gains * shape, np.float32)


def _bins_of_signals(baseline: Baseline, window: Window) -> np.ndarray:
    """A mask of the bands in which the model found a signal, but for carriers and the widest."""
    bins_hz = window.middle + FREQUENCIES * window.rate
    mask = np.zeros(BINS, bool)
    for signal in baseline.signals:
        if signal.low_hz is None or signal.high_hz is None or signal.carriers:
            continue
        if signal.high_hz - signal.low_hz < WIDEST_SIGNAL * window.rate:
            mask |= (signal.low_hz <= bins_hz) & (bins_hz <= signal.high_hz)
    return mask


def _as_frames_see_it(fine: np.ndarray) -> np.ndarray:
    """From a bin for each sample of a window, to what short Hann frames would measure."""
    count = len(fine)
    leakage = np.abs(np.fft.fft(np.hanning(BINS + 1)[:-1], count)) ** 2
    blurred = np.fft.irfft(np.fft.rfft(fine) * np.fft.rfft(leakage / leakage.sum()), count)
    picked = count // 2 + np.round(FREQUENCIES * count).astype(int)
    return np.maximum(blurred[picked], fine.min())

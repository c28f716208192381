"""The noise under a signal that has passed for the receiver's own spectrum.

Where a signal comes and goes, or is a comb, the noise shows in the weakest cells of some STFT.
"""

from math import log

import numpy as np

from jamscope_plugins.detectors.cfar.bins import BINS
from jamscope_plugins.detectors.cfar.frames import BLACKMAN_HARRIS, HANN, stft_power

BANDS = 16  # as many as the shortest frame has bins
# (bins, taper): for the gaps in a fast sweep, between pulses, and between a comb's lines
FRAMES = ((16, HANN), (64, BLACKMAN_HARRIS), (2048, BLACKMAN_HARRIS))
QUIET_SHARE = 0.2  # of the cells
QUIET_QUANTILE = -log(1 - QUIET_SHARE)  # of an exponential value of mean 1
HIDDEN_BELOW = 0.55  # of the mean; noise alone scatters by 15%, so it stays over this


def uncovered(shape: np.ndarray, samples: np.ndarray, lowest: float) -> np.ndarray:
    """One window's `shape` (bins,), lowered to the noise under any signal, down to `lowest`."""
    noise = np.full(BANDS, np.inf)
    for bins, taper in FRAMES:
        if bins <= len(samples):
            noise = np.minimum(noise, _quiet_levels(stft_power(samples, bins, taper)))
    by_band = shape.reshape(BANDS, -1)
    # Where the shape slopes within a band, its weakest cells follow the harmonic mean.
    expected = BINS / BANDS / (1 / by_band).sum(axis=1)
    ceiling = np.where(noise < HIDDEN_BELOW * expected, np.maximum(noise, lowest), np.inf)
    return np.asarray(np.minimum(by_band, ceiling[:, None]).ravel())


def cut_down(spectrum: np.ndarray, power: float) -> np.ndarray:
    """With its top cut off, so that its mean is `power` at most."""
    ordered = np.sort(spectrum)
    bins_above = np.arange(BINS)[::-1]
    means_if_cut = (ordered.cumsum() + ordered * bins_above) / BINS  # at each bin's level
    ceiling = np.interp(power, np.r_[0, means_if_cut], np.r_[0, ordered])
    return np.minimum(spectrum, np.float32(ceiling))


def _quiet_levels(cells: np.ndarray) -> np.ndarray:
    """The noise (bands,) that would give the weakest of these cells (frames, bins)."""
    by_band = cells.reshape(len(cells), BANDS, -1).swapaxes(0, 1).copy().reshape(BANDS, -1)
    rank = round(QUIET_SHARE * by_band.shape[1])
    by_band.partition(rank)
    return by_band[:, rank] / QUIET_QUANTILE

"""The receiver's own spectrum, told from one window.

It is whatever has the shape that a receiver can give: one wide passband near the centre, ripple and
tilt, and a 1/f skirt around 0 Hz. Noise in just that shape cannot be told from it.
"""

import numpy as np
from scipy import ndimage

from jamscope_plugins.detectors.cfar.frames import (
    BINS,
    BLACKMAN_HARRIS,
    CENTRE,
    FREQUENCIES,
    HANN,
    TINY,
    decibels,
    power,
    stft,
)

SMOOTHING = 5  # bins; over 31 frames their mean scatters by 0.5 dB
# A passband is at least 0.18 of the rate wide, within 0.15 of the centre and up to 18 dB high.
# Each limit has some room for what one window's scatter and the satellites add.
NARROWEST_PASSBAND, FURTHEST_PASSBAND, HIGHEST_PASSBAND_DB = 41, 0.175, 23.5
# A hump that is this wide is the passband however high it is: outside it is only the roll-off.
WIDE_PASSBAND = 141  # bins
TILT_DB = 10  # the most that the spectrum may rise away from the passband, over a whole band
OPENING_BIAS_DB = 0.5  # an opening follows the dips of a noisy spectrum
SKIRT_KNEE = 0.002  # of the rate; half a bin, within which a skirt shows no more rise

# Where a signal comes and goes, or is a comb, the noise shows in the weakest cells of some STFT.
HIDDEN_BANDS = 16
HIDDEN_FRAMES = ((16, HANN), (64, BLACKMAN_HARRIS), (2048, BLACKMAN_HARRIS))
QUIET_SHARE = 0.2  # of the cells
QUIET_QUANTILE = -np.log(1 - QUIET_SHARE)  # of an exponential value of mean 1
HIDDEN_BELOW = 0.55  # of the mean; noise alone scatters by 15%, so it stays over this


def smoothed(spectra: np.ndarray, left_out: np.ndarray) -> np.ndarray:
    """(windows, bins), with a straight line across the bins that are `left_out`."""
    bridged = spectra.copy()
    bins = np.arange(BINS)
    for row in np.flatnonzero(left_out.any(axis=1) & ~left_out.all(axis=1)):
        kept = ~left_out[row]
        bridged[row] = np.interp(bins, bins[kept], spectra[row, kept], period=BINS)
    kernel = np.full(SMOOTHING, 1 / SMOOTHING)
    return ndimage.convolve1d(bridged, kernel, mode="wrap") + TINY


def receiver_shape(smooth: np.ndarray, real: bool) -> np.ndarray:
    """The most of each spectrum (windows, bins) that the receiver explains."""
    levels_db = decibels(smooth)
    eroded = ndimage.minimum_filter1d(levels_db, NARROWEST_PASSBAND, mode="wrap")
    wide_parts = ndimage.maximum_filter1d(eroded, NARROWEST_PASSBAND, mode="wrap")
    is_central = np.abs(FREQUENCIES) <= FURTHEST_PASSBAND
    tops = np.where(is_central, eroded, -np.inf).argmax(axis=1)
    hump = _falling_from(tops, wide_parts)
    without_hump = ndimage.grey_opening(hump, (1, WIDE_PASSBAND), mode="wrap")
    shape_db = np.where(_is_passband(hump, without_hump)[:, None], hump, without_hump)
    shape, wide = 10 ** ((np.array([shape_db, wide_parts]) + OPENING_BIAS_DB) / 10)
    return np.maximum(shape, _skirt(smooth, wide if real else shape, real), dtype=np.float32)


def uncovered(shape: np.ndarray, samples: np.ndarray, lowest: float) -> np.ndarray:
    """One window's `shape` (bins,), lowered to the noise where a signal has passed for it."""
    noise = np.full(HIDDEN_BANDS, np.inf)
    for bins, taper in HIDDEN_FRAMES:
        if bins <= len(samples):
            cells = power(stft(samples, bins, taper)).T.reshape(HIDDEN_BANDS, -1)
            rank = round(QUIET_SHARE * cells.shape[1])
            noise = np.minimum(noise, np.partition(cells, rank)[:, rank] / QUIET_QUANTILE)
    # Where the shape slopes within a band, its weakest cells follow the harmonic mean.
    expected = 1 / np.mean(1 / shape.reshape(HIDDEN_BANDS, -1), axis=1)
    ceiling = np.where(noise < HIDDEN_BELOW * expected, np.maximum(noise, lowest), np.inf)
    return np.minimum(shape, np.repeat(ceiling, BINS // HIDDEN_BANDS))


def _falling_from(tops: np.ndarray, levels_db: np.ndarray) -> np.ndarray:
    """The highest curve under each that only falls away from its top bin, but for a tilt."""
    from_top = np.arange(BINS) - tops[:, None]
    tilt_db = TILT_DB * np.abs(from_top) / BINS
    level = levels_db - tilt_db
    upward = np.minimum.accumulate(np.where(from_top >= 0, level, np.inf), axis=1)
    downward = np.minimum.accumulate(np.where(from_top <= 0, level, np.inf)[:, ::-1], axis=1)
    return np.minimum(upward, downward[:, ::-1]) + tilt_db


def _is_passband(hump_db: np.ndarray, without_hump_db: np.ndarray) -> np.ndarray:
    excess = np.maximum(10 ** (hump_db / 10) - 10 ** (without_hump_db / 10), TINY)
    is_inside = excess >= excess.max(axis=1, keepdims=True) / 2
    middle = is_inside @ FREQUENCIES / is_inside.sum(axis=1)
    height_db = hump_db.max(axis=1) - without_hump_db.max(axis=1)
    return (np.abs(middle) <= FURTHEST_PASSBAND) & (height_db <= HIGHEST_PASSBAND_DB)


def _skirt(smooth: np.ndarray, wide_parts: np.ndarray, real: bool) -> np.ndarray:
    """From its foot, which is among the wide parts, it rises towards DC no faster than 1/f."""
    dc_bin = 0 if real else CENTRE
    distance = np.abs(np.roll(FREQUENCIES, dc_bin - CENTRE))
    rise = (NARROWEST_PASSBAND / 2 / BINS + SKIRT_KNEE) / (distance + SKIRT_KNEE)
    skirt = np.minimum(smooth, wide_parts[:, dc_bin + 1, None] * rise)
    if not real:  # it is the same to both sides
        skirt = np.minimum(skirt, np.roll(smooth[:, ::-1], 1, axis=1))
    return np.asarray(skirt * (rise > 1))

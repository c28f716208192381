"""The receiver's own spectrum, told from one window.

It is whatever has the shape that a receiver can give: one wide passband near the centre, ripple and
tilt, and a 1/f skirt around 0 Hz. Noise in just that shape cannot be told from it.
"""

from math import log

import numpy as np

from jamscope_plugins.detectors.cfar.bins import BINS, CENTRE, FREQUENCIES, MIRRORED, TINY, decibels
from jamscope_plugins.spectra.circular import opening, running_max, running_mean, running_min

SMOOTHING = 5  # bins; over 31 frames their mean scatters by 0.5 dB
# A passband is at least 0.18 of the rate wide, within 0.15 of the centre and up to 18 dB high.
# Each limit has some room for what one window's scatter and the satellites add.
NARROWEST_PASSBAND, FURTHEST_PASSBAND, HIGHEST_PASSBAND_DB = 41, 0.175, 23.5
# A hump that is this wide is the passband however high it is: outside it is only the roll-off.
WIDE_PASSBAND = 141  # bins
# A hump under this share of the rate wide is measured from its foot, however soft its skirts are.
# The foot lies before the roll-off, which starts so far from the centre or further.
NARROW_HUMP, ROLL_OFF = 0.32, 0.36
TILT_DB = 10  # the most that the spectrum may rise away from the passband, over a whole band
OPENING_BIAS_DB = 0.5  # an opening follows the dips of a noisy spectrum
SKIRT_KNEE = 0.002  # of the rate; half a bin, within which a skirt shows no more rise
INSIDE_SHARE = 0.5  # of a hump's height; its middle is that of the bins which are higher


def smoothed(spectra: np.ndarray, left_out: np.ndarray) -> np.ndarray:
    """(windows, bins), with a straight line across the bins that are `left_out`."""
    bridged = spectra.copy()
    bins = np.arange(BINS)
    for row in np.flatnonzero(left_out.any(axis=1) & ~left_out.all(axis=1)):
        kept = bins[~left_out[row]]
        around = np.concatenate([kept[-1:] - BINS, kept, kept[:1] + BINS])
        bridged[row] = np.interp(bins, around, spectra[row].take(around, mode="wrap"))
    return running_mean(bridged, SMOOTHING) + TINY


def receiver_shape(smooth: np.ndarray, real: bool) -> np.ndarray:
    """The most of each spectrum (windows, bins) that the receiver explains."""
    levels_db = decibels(smooth)
    eroded_db = running_min(levels_db, NARROWEST_PASSBAND)
    wide_db = running_max(eroded_db, NARROWEST_PASSBAND)
    is_central = np.abs(FREQUENCIES) <= FURTHEST_PASSBAND
    tops = np.where(is_central, eroded_db, -np.inf).argmax(axis=1)
    hump_db = _falling_from(tops, wide_db)
    without_hump_db = opening(hump_db, WIDE_PASSBAND)
    is_passband = _is_passband(hump_db, without_hump_db)
    shape_db = np.where(is_passband[:, None], hump_db, without_hump_db)
    shape = _powers(shape_db + OPENING_BIAS_DB)
    under_skirt = _powers(wide_db + OPENING_BIAS_DB) if real else shape
    return np.maximum(shape, _skirt(smooth, under_skirt, real), dtype=np.float32)


def _powers(levels_db: np.ndarray) -> np.ndarray:
    """10^(dB / 10), by way of exp, which is several times faster."""
    return np.asarray(np.exp(levels_db * (log(10) / 10)))


def _falling_from(tops: np.ndarray, levels_db: np.ndarray) -> np.ndarray:
    """The highest curve under each that only falls away from its top bin, but for a tilt."""
    from_top = np.arange(BINS) - tops[:, None]
    tilt_db = TILT_DB * np.abs(from_top) / BINS
    level = levels_db - tilt_db
    upward = np.minimum.accumulate(np.where(from_top >= 0, level, np.inf), axis=1)
    downward = np.minimum.accumulate(np.where(from_top <= 0, level, np.inf)[:, ::-1], axis=1)
    return np.minimum(upward, downward[:, ::-1]) + tilt_db


def _is_passband(hump_db: np.ndarray, without_hump_db: np.ndarray) -> np.ndarray:
    excess = np.maximum(_powers(hump_db) - _powers(without_hump_db), TINY)
    is_inside = excess >= INSIDE_SHARE * excess.max(axis=1, keepdims=True)
    middle = (is_inside * FREQUENCIES).sum(axis=1) / is_inside.sum(axis=1)
    floor_db = hump_db[:, np.abs(FREQUENCIES) <= ROLL_OFF].min(axis=1)
    is_narrow = is_inside.mean(axis=1) < NARROW_HUMP
    height_db = hump_db.max(axis=1) - np.where(is_narrow, floor_db, without_hump_db.max(axis=1))
    return (np.abs(middle) <= FURTHEST_PASSBAND) & (height_db <= HIGHEST_PASSBAND_DB)


def _skirt(smooth: np.ndarray, wide_parts: np.ndarray, real: bool) -> np.ndarray:
    """From its foot, which is among the wide parts, it rises towards DC no faster than 1/f."""
    dc_bin = 0 if real else CENTRE
    distance = np.abs(FREQUENCIES[np.arange(BINS) + dc_bin - CENTRE])
    foot = NARROWEST_PASSBAND / 2 / BINS
    rise = (foot + SKIRT_KNEE) / (distance + SKIRT_KNEE)
    skirt = np.minimum(smooth, wide_parts[:, dc_bin + 1, None] * rise)
    if not real:  # it is the same to both sides
        skirt = np.minimum(skirt, smooth[:, MIRRORED])
    return np.asarray(skirt * (rise > 1))

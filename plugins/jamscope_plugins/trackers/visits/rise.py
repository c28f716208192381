"""What has been added to a background, judged from its spectrum before and after."""

from typing import NamedTuple

import numpy as np

from jamscope_plugins.spectra.order import quantile
from jamscope_plugins.trackers.floor import STEP_DB, WOBBLE_DB

# Automatic gain keeps the whole power, and so lowers the noise beside a jammer. This share of the
# bands, which fell the most, shows by how much.
UNJAMMED_SHARE = 0.15
HUMP_DB = 6  # a band that rose so far over those has a signal in it
WIDEST_HUMP = 0.6  # of the band
WEAKEST_HUMP = 1  # its power over the noise's
# Noise is over the whole band if this share of the passband has risen, and evenly: either by about
# as many dB as the most, or by about as much power.
WHOLE_SHARE, EVEN_RISE_DB, EVEN_POWER_DB = 0.75, 4, 6


class Rise(NamedTuple):
    """It lies in the `bands` (a mask), and its power is `level_db` over the noise's."""

    is_whole: bool
    bands: np.ndarray
    level_db: float


def find_rise(before: np.ndarray, after: np.ndarray) -> Rise | None:
    """Both are power (bands,)."""
    step_db = _decibels(after.sum() / before.sum())
    if step_db < -WOBBLE_DB:
        return None  # the gain is still down after a jammer
    rises = after / before
    if step_db >= STEP_DB and _is_even(before, after):
        return Rise(True, np.ones(len(before), bool), step_db)
    if rises.max() < rises.min() * 10 ** (HUMP_DB / 10):
        return None
    gain = min(quantile(rises, UNJAMMED_SHARE), 1)
    added = np.maximum(after - gain * before, 0)
    bands = (rises > gain * 10 ** (HUMP_DB / 10)) & (added > added.max() / 10)
    level = added[bands].sum() / (gain * before.sum())
    # When a hump ends under automatic gain, all beside it rises, and the spectrum grows flatter.
    is_flatter = _flatness(after) > _flatness(before)
    if level < WEAKEST_HUMP or bands.mean() > WIDEST_HUMP or (is_flatter and step_db < WOBBLE_DB):
        return None
    return Rise(False, bands, _decibels(level))


def _is_even(before: np.ndarray, after: np.ndarray) -> bool:
    rises, added = after / before, after - before
    by_ratio = rises > rises.max() * 10 ** (-EVEN_RISE_DB / 10)
    by_power = added > added.max() * 10 ** (-EVEN_POWER_DB / 10)
    return bool(before[by_ratio | by_power].sum() >= WHOLE_SHARE * before.sum())


def _flatness(spectrum: np.ndarray) -> float:
    """The share of the band that a flat spectrum of the same power and mean square would fill."""
    return float(spectrum.sum() ** 2 / (len(spectrum) * (spectrum @ spectrum)))


def _decibels(ratio: float) -> float:
    return float(10 * np.log10(ratio))

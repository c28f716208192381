"""What the converter does to a window, judged by the values that it gave."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from jamscope.plugin import Window

PROBE_SIZE = 256  # values of I, and of Q, are enough to judge by
# (the share of values at full scale, or else the number of levels, dB). A hard limiter's third
# harmonic is 9.5 dB down. The milder the limiting, the further down are its products.
DYNAMIC_RANGES = ((0.7, 2, 8.0), (0.12, 4, 12.0), (0.015, 16, 19.0))
COARSE_RANGE_DB, CLEAN_RANGE_DB = 12.0, 40.0
STUCK_SHARE = 0.7  # of I or Q have the middle value, where the noise is under half a step
# With an offset, the noise has one threshold to cross. Where 84% of Q have one value, the powers of
# I and Q differ as a keyed carrier's do. This is that share, less the probe's scatter.
LOPSIDED_SHARE = 0.75


class Converter(NamedTuple):
    """Its products of a signal lie `range_db` under that signal.

    If it `is_starved`, the noise is too weak to move it, and what it gives is no Gaussian noise.
    """

    range_db: float
    is_starved: bool
    has_one_bit: bool

    @property
    def clips(self) -> bool:
        return self.range_db < CLEAN_RANGE_DB

    @property
    def is_coarse(self) -> bool:
        """One or two bits, or heavy clipping: signals mix, and a strong one hides a weak one."""
        return self.range_db <= COARSE_RANGE_DB


def judge_converters(values: np.ndarray) -> list[Converter]:
    """From `converted_values`."""
    step = values.shape[1] // PROBE_SIZE | 1  # odd, so that it keeps in step with few signals
    probes = np.array(values[:, ::step].swapaxes(1, 2), np.float32, order="C")
    probes.sort()  # (windows, I and Q, values)
    is_extreme = (probes == probes[..., :1]) | (probes == probes[..., -1:])
    at_full_scale = is_extreme.mean(axis=(1, 2))
    levels = 1 + (probes[..., 1:] != probes[..., :-1]).sum(axis=2).max(axis=1)
    ranges_db = map(_range_db, at_full_scale.tolist(), levels.tolist())
    return list(map(Converter, ranges_db, _are_starved(probes).tolist(), (levels <= 2).tolist()))


def _are_starved(probes: np.ndarray) -> np.ndarray:
    """(windows,), from sorted `probes`."""
    tail = round((1 - STUCK_SHARE) / 2 * probes.shape[2])
    is_stuck = probes[..., tail] == probes[..., -tail]
    most = round(LOPSIDED_SHARE * probes.shape[2])
    is_lopsided = (probes[..., :-most] == probes[..., most:]).any(axis=2)
    return np.asarray((is_stuck | is_lopsided).any(axis=1))


def _range_db(at_full_scale: float, levels: int) -> float:
    for least_share, most_levels, range_db in DYNAMIC_RANGES:
        if at_full_scale > least_share or levels <= most_levels:
            return range_db
    return CLEAN_RANGE_DB


def converted_values(windows: Sequence[Window], stored: np.ndarray) -> np.ndarray:
    """(windows, samples, 2): the `stored` I and Q, or each two values of a real recording."""
    if all(window.values is not None for window in windows):
        reals = [np.asarray(window.values)[: 2 * len(window)] for window in windows]
        return np.stack(reals).reshape(len(windows), -1, 2)
    return stored if stored.ndim == 3 else stored[..., None].view(stored.real.dtype)

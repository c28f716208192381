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
STUCK_SHARE = 0.7  # of I or Q have one value, where the noise is under half a step


class Converter(NamedTuple):
    """Its products of a signal lie `range_db` under that signal.

    If it `is_starved`, the noise is too weak to move it, and what it gives is no Gaussian noise.
    """

    range_db: float
    is_starved: bool

    @property
    def is_coarse(self) -> bool:
        """One or two bits, or heavy clipping: signals mix, and a strong one hides a weak one."""
        return self.range_db <= COARSE_RANGE_DB


def judge_converters(windows: Sequence[Window]) -> list[Converter]:
    probes = np.sort([_probe(window) for window in windows])  # (windows, I and Q, values)
    is_extreme = (probes == probes[..., :1]) | (probes == probes[..., -1:])
    at_full_scale = is_extreme.mean(axis=(1, 2))
    levels = 1 + np.count_nonzero(np.diff(probes), axis=2).max(axis=1)
    is_limited = [(at_full_scale > share) | (levels <= most) for share, most, _ in DYNAMIC_RANGES]
    ranges_db = np.select(is_limited, [row[2] for row in DYNAMIC_RANGES], CLEAN_RANGE_DB)
    tail = round((1 - STUCK_SHARE) / 2 * probes.shape[2])
    is_starved = (probes[..., tail] == probes[..., -tail]).any(axis=1)
    return list(map(Converter, ranges_db.tolist(), is_starved.tolist()))


def _probe(window: Window) -> np.ndarray:
    values = window.iq if window.values is None else window.values.reshape(-1, 2)
    step = len(values) // PROBE_SIZE | 1  # odd, so that it keeps in step with few signals
    return values[::step].T

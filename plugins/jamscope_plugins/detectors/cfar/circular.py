"""Running filters along the last axis, whose ends join. Each is centred, and `width` bins wide.

They give what scipy.ndimage's do with mode="wrap", in a fraction of the time for so few bins.
"""

import numpy as np


def running_max(values: np.ndarray, width: int) -> np.ndarray:
    """Of a mask, this widens each run by `width // 2` to each side."""
    return _running(np.maximum, values, width)


def running_min(values: np.ndarray, width: int) -> np.ndarray:
    return _running(np.minimum, values, width)


def running_mean(values: np.ndarray, width: int) -> np.ndarray:
    count = values.shape[-1]
    wrapped = _wrapped(values, width)
    total = wrapped[..., :count].copy()
    for shift in range(1, width):
        total += wrapped[..., shift : shift + count]
    return total / width


def opening(values: np.ndarray, width: int) -> np.ndarray:
    """Without the peaks that are narrower than an odd `width`."""
    return running_max(running_min(values, width), width)


def closing(values: np.ndarray, width: int) -> np.ndarray:
    """Without the dips that are narrower than an odd `width`."""
    return running_min(running_max(values, width), width)


def _running(extreme: np.ufunc, values: np.ndarray, width: int) -> np.ndarray:
    """Each pass joins two runs, so it doubles the width that is covered."""
    runs = _wrapped(values, width)
    covered = 1
    while covered < width:
        shift = min(covered, width - covered)
        runs = extreme(runs[..., :-shift], runs[..., shift:])
        covered += shift
    return runs


def _wrapped(values: np.ndarray, width: int) -> np.ndarray:
    before = values[..., values.shape[-1] - width // 2 :]
    after = values[..., : (width - 1) // 2]
    return np.concatenate([before, values, after], axis=-1)

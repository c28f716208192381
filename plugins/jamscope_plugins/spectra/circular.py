"""Running filters along the last axis, whose ends join. Each is centred, and `width` bins wide.

They give what scipy.ndimage's do with mode="wrap", in a fraction of the time for so few bins.
"""

import numpy as np

from jamscope_plugins.kernels.compiled import compiled, uint


def running_max(values: np.ndarray, width: int) -> np.ndarray:
    """float32."""
    return _extremes(values, width, 1)


def running_min(values: np.ndarray, width: int) -> np.ndarray:
    return _extremes(values, width, -1)


def widened(mask: np.ndarray, reach: int) -> np.ndarray:
    """Each run of true values, by so many bins to each side."""
    return running_max(mask, 2 * reach + 1) > 0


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


def _extremes(values: np.ndarray, width: int, sign: int) -> np.ndarray:
    extremes = values.astype(np.float32, order="C")
    _spread(extremes.reshape(-1, values.shape[-1]), width, sign)
    return extremes


def _wrapped(values: np.ndarray, width: int) -> np.ndarray:
    before = values[..., values.shape[-1] - width // 2 :]
    after = values[..., : (width - 1) // 2]
    return np.concatenate([before, values, after], axis=-1)


@compiled
def _spread(rows: np.ndarray, width: int, sign: int) -> None:
    """The highest of `sign` × the values, in place. Each pass doubles the width that is covered."""
    count = rows.shape[1]
    runs, joined = np.empty((2, count + width), np.float32)
    for row in range(len(rows)):
        source = -(width // 2) % count
        for index in range(count + width):
            runs[index] = rows[row, uint(source)] * np.float32(sign)
            source = source + 1 if source + 1 < count else 0
        covered = 1
        while covered < width:
            shift = min(covered, width - covered)
            covered += shift
            for index in range(count + width - covered):
                early, late = runs[index], runs[uint(index + shift)]
                joined[index] = early if early > late else late
            runs, joined = joined, runs
        for index in range(count):
            rows[row, index] = runs[index] * np.float32(sign)

"""Arithmetic along the last axis that passes over NaN, which marks what a receiver missed."""

import numpy as np


def quantiles(values: np.ndarray, *shares: float) -> list[np.ndarray]:
    """The nearest values. This is far faster than NumPy's nanquantile."""
    ordered, last = np.sort(values, axis=-1), np.maximum(np.sum(~np.isnan(values), axis=-1, keepdims=True) - 1, 0)
    return [np.take_along_axis(ordered, np.rint(share * last).astype(int), axis=-1)[..., 0] for share in shares]


def mean(values: np.ndarray) -> np.ndarray:
    """0 where there is nothing but NaN."""
    return np.nansum(values, axis=-1) / np.maximum(np.sum(~np.isnan(values), axis=-1), 1)


def steps(values: np.ndarray, lag: int) -> np.ndarray:
    return values[..., lag:] - values[..., :-lag]

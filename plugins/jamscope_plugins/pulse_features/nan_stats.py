"""Statistics along the last axis that pass over NaN, which marks what a receiver missed."""

import numpy as np


def nan_quantiles(values: np.ndarray, *shares: float) -> list[np.ndarray]:
    """For each share, the value nearest to that quantile. It is far faster than NumPy's own."""
    ordered = np.sort(values, axis=-1)  # NaN sorts last
    known = np.sum(~np.isnan(values), axis=-1, keepdims=True)
    last_rank = np.maximum(known - 1, 0)
    quantiles = []
    for share in shares:
        rank = np.rint(share * last_rank).astype(int)
        quantiles.append(np.take_along_axis(ordered, rank, axis=-1)[..., 0])
    return quantiles


def nan_quantile(values: np.ndarray, share: float) -> np.ndarray:
    """The value nearest to one quantile."""
    (quantile,) = nan_quantiles(values, share)
    return quantile


def nan_mean(values: np.ndarray) -> np.ndarray:
    """The mean, or 0 where there is nothing but NaN."""
    known = np.sum(~np.isnan(values), axis=-1)
    return np.nansum(values, axis=-1) / np.maximum(known, 1)


def differences(values: np.ndarray, lag: int) -> np.ndarray:
    """x[i + lag] − x[i], which is NaN where either is."""
    return values[..., lag:] - values[..., :-lag]

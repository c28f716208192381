"""Measuring embeddings in units of their own spread."""

import numpy as np

from jamscope.types.activations import Activations
from jamscope.types.arrays import Arrays

# A value that hardly varies gets this share of the median spread, so that it cannot drown the rest.
SPREAD_FLOOR = 0.01
# Directions are whitened only in part: a new type varies in ways that the known ones did not.
DIRECTION_RIDGE = 0.3


def whitener(covariance: np.ndarray, ridge: float) -> np.ndarray:
    """W (..., D, D), such that |Wx| is the Mahalanobis length under covariance + ridge × I."""
    regularised = covariance + ridge * np.eye(covariance.shape[-1])
    return np.linalg.inv(np.linalg.cholesky(regularised))


def within_class_spread(known: Activations) -> np.ndarray:
    """(D,): each value's RMS deviation from its label's mean, with the labels weighted alike."""
    classes = [known.embedding[known.labels == label] for label in set(known.labels)]
    variances = [embedding.var(axis=0, dtype=np.float64) for embedding in classes]
    return _with_floor(np.sqrt(np.mean(variances, axis=0)))


def within_class_residuals(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each row of `values` (N, D), less the mean of those with its label."""
    residuals = values.astype(np.float64)
    for label in np.unique(labels):
        rows = labels == label
        residuals[rows] -= residuals[rows].mean(axis=0)
    return residuals


def fit_directions(known: Activations) -> Arrays:
    """Whitens by what varies within the known labels: the same things vary within a new one."""
    residuals = within_class_residuals(known.traits, known.labels)
    unit = _with_floor(residuals.std(axis=0))
    correlation = np.cov((residuals / unit).T)
    matrix = whitener(correlation, DIRECTION_RIDGE).T / unit[:, None]
    return {"centre": known.traits.mean(axis=0), "whitener": matrix.astype(np.float32)}


def directions(metric: Arrays, traits: np.ndarray) -> np.ndarray:
    """(N, D), each of length 1. One type's examples lie together, whatever their level."""
    centred = traits - metric["centre"]
    # Row by row, so that BLAS starts no threads beside the backend's.
    white = (centred[:, None] @ metric["whitener"])[:, 0]
    return white / (np.linalg.norm(white, axis=1, keepdims=True) + 1e-12)


def _with_floor(spread: np.ndarray) -> np.ndarray:
    return spread + SPREAD_FLOOR * np.median(spread) + 1e-9

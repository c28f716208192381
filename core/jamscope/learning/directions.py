"""Embeddings as directions, in which examples of one type lie together whatever their level or their receiver."""

import numpy as np

from jamscope.learning.activations import Activations
from jamscope.protocols import Arrays

RIDGE = 0.3


def fit_directions(known: Activations) -> Arrays:
    """Whitens by what varies within the known labels, since the same things vary within a new one."""
    within = known.embedding.astype(np.float64)
    for label in np.unique(known.labels):
        within[known.labels == label] -= within[known.labels == label].mean(axis=0)
    unit = within.std(axis=0) + 0.01 * np.median(within.std(axis=0)) + 1e-9
    factor = np.linalg.cholesky(np.cov((within / unit).T) + RIDGE * np.eye(len(unit)))
    return {"centre": known.embedding.mean(axis=0), "whitener": (np.linalg.inv(factor).T / unit[:, None]).astype("f")}


def directions(metric: Arrays, embedding: np.ndarray) -> np.ndarray:
    """(N, D), each of length 1."""
    white = ((embedding - metric["centre"])[:, None] @ metric["whitener"])[:, 0]  # row by row: BLAS starts no threads
    return white / (np.linalg.norm(white, axis=1, keepdims=True) + 1e-12)

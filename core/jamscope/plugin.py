"""What a plugin's author needs."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from jamscope import *  # noqa: F403
from jamscope import GENERATOR, Activations, Array, Weights
from jamscope import __all__ as _names

Loss = Callable[..., tuple[Array, Weights]]
SIGMF_META, SIGMF_DATA = ".sigmf-meta", ".sigmf-data"


def is_prediction(annotation: Mapping[str, Any]) -> bool:
    """Whether jamscope wrote this SigMF annotation."""
    return annotation.get("core:generator", "").startswith(GENERATOR)


def whitener(covariance: np.ndarray, ridge: float) -> np.ndarray:
    """W (..., D, D), the inverse Cholesky factor of covariance + ridge × I: |Wx| is Mahalanobis."""
    return np.linalg.inv(np.linalg.cholesky(covariance + ridge * np.eye(covariance.shape[-1])))


def within_class_spread(known: Activations) -> np.ndarray:
    """(D,): each value's RMS deviation from its label's mean. One that hardly varies gets a floor."""
    variances = [known.embedding[known.labels == label].var(axis=0, dtype=np.float64) for label in set(known.labels)]
    deviation = np.sqrt(np.mean(variances, axis=0))
    return deviation + 0.01 * np.median(deviation) + 1e-9


__all__ = [*_names, "Loss", "SIGMF_META", "SIGMF_DATA", "is_prediction", "whitener", "within_class_spread"]

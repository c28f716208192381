"""Mahalanobis distance (Lee et al., 2018), with a covariance for each label.

    d²(x; μ, Σ) = (x − μ)ᵀ Σ⁻¹ (x − μ)
    score = log d²(x; μ_k, Σ_k) − relative × log d²(x; μ, Σ)

k is the likeliest label, and μ and Σ are those of all labels together. The second term (Ren et al.,
2021) forgives what is odd for every label alike, such as a receiver's fault. Each Σ gets `ridge`
added to its diagonal, in units of each value's spread within a label.
"""

import attrs
import numpy as np

from jamscope.plugin import Activations, Arrays, Calibrated, setting
from jamscope_plugins.deciders.spread import within_labels


@attrs.frozen(kw_only=True)
class Mahalanobis(Calibrated):
    """How far the embedding is from the likeliest label's examples, in units of their own spread."""

    name = "mahalanobis"
    ridge: float = setting(0.03, at_least=1e-9)
    relative: float = setting(0.5, at_least=0, at_most=1)

    def learn(self, fitting: Activations) -> Arrays:
        """A mean and the inverse of a Cholesky factor for each label, and last for all of them."""
        unit = within_labels(fitting)
        z = fitting.embedding / unit
        groups = [*(z[fitting.labels == label] for label in range(fitting.logits.shape[1])), z]
        factors = [np.linalg.cholesky(np.cov(each.T, bias=True) + self.ridge * np.eye(len(unit))) for each in groups]
        whiteners = np.linalg.inv(np.array(factors))
        return {"unit": unit, "means": np.array([each.mean(axis=0) for each in groups]), "whiteners": whiteners}

    def score(self, state: Arrays, activations: Activations) -> np.ndarray:
        z, nearest = activations.embedding / state["unit"], activations.nearest
        scores = -self.relative * _log_distance(state, -1, z)
        for label in np.unique(nearest):
            scores[nearest == label] += _log_distance(state, label, z[nearest == label])
        return scores


def _log_distance(state: Arrays, group: int, z: np.ndarray) -> np.ndarray:
    # A product for each example is too small for BLAS to start threads, which would spin beside the backend's.
    white = state["whiteners"][group] @ (z - state["means"][group])[..., None]
    return np.log(np.sum(white**2, axis=(1, 2)) + 1e-12)

"""Mahalanobis distance (Lee et al., 2018), with a covariance for each label.

    d²(x; μ, Σ) = (x − μ)ᵀ Σ⁻¹ (x − μ)
    score = log d²(x; μ_k, Σ_k) − relative × log d²(x; μ, Σ) + evenness × K min p

k is the likeliest label, and μ and Σ are those of all labels together. The second term (Ren et al.,
2021) forgives what is odd for every label alike, such as a receiver's fault. Each Σ gets `ridge`
added to its diagonal, in units of each value's spread within a label.

p are the probabilities of the K labels. Outlier exposure (Hendrycks et al., 2019) teaches a network
to make them even for what is unknown, and K min p is then 1. Doubt between two labels leaves it 0.

With `names_by = "distance"`, k is the label with the least d², whatever the logits say. That suits
a frozen embedding, under a head that had few examples to learn from.
"""

from typing import Literal

import attrs
import numpy as np

from jamscope.plugin import Activations, Arrays, Calibrated, setting, whitener, within_class_spread

ALL_LABELS = -1  # the group that follows those of the labels
LARGEST_BATCH = 128  # examples; more come only while the decider is fitted
LOG_GUARD = 1e-12  # keeps the log finite for an example that lies on a mean


@attrs.frozen(kw_only=True)
class Mahalanobis(Calibrated):
    """How far the embedding is from the likeliest label's examples, in units of their spread."""

    name = "mahalanobis"
    ridge: float = setting(0.03, at_least=1e-9)
    relative: float = setting(0.5, at_least=0, at_most=1)
    evenness: float = setting(0.0, at_least=0)
    names_by: Literal["logits", "distance"] = "logits"

    def learn(self, fitting: Activations) -> Arrays:
        """A mean (D,) and a whitener (D, D) for each label, and last for all labels together."""
        unit = within_class_spread(fitting)
        z = fitting.embedding / unit
        label_count = fitting.logits.shape[1]
        groups = [z[fitting.labels == label] for label in range(label_count)]
        groups.append(z)
        means = np.array([group.mean(axis=0) for group in groups])
        # For an embedding of one value, np.cov gives a scalar.
        covariances = np.array([np.atleast_2d(np.cov(group.T, bias=True)) for group in groups])
        return {"unit": unit, "means": means, "whiteners": whitener(covariances, self.ridge)}

    def likeliest(self, state: Arrays, activations: Activations) -> np.ndarray:
        if self.names_by == "logits":
            return activations.nearest
        z = activations.embedding / state["unit"]
        labels = range(activations.logits.shape[1])
        return np.argmin([_log_squared_distance(state, label, z) for label in labels], axis=0)

    def score(self, state: Arrays, activations: Activations) -> np.ndarray:
        z = activations.embedding / state["unit"]
        nearest = self.likeliest(state, activations)
        scores = -self.relative * _log_squared_distance(state, ALL_LABELS, z)
        for label in np.unique(nearest):
            rows = nearest == label
            scores[rows] += _log_squared_distance(state, label, z[rows])
        odds = np.exp(activations.logits - activations.logits.max(axis=1, keepdims=True))
        return scores + self.evenness * odds.min(axis=1) / odds.mean(axis=1)


def _log_squared_distance(state: Arrays, group: int, z: np.ndarray) -> np.ndarray:
    """(N,): log d² from one group's mean, for `z` (N, D)."""
    offsets = z - state["means"][group]
    whitener = state["whiteners"][group].T
    if len(offsets) > LARGEST_BATCH:
        whitened = offsets @ whitener
    else:  # one by one, or BLAS would start threads, which spin beside the backend's
        whitened = (offsets[:, None] @ whitener)[:, 0]
    return np.log(np.sum(whitened**2, axis=1) + LOG_GUARD)

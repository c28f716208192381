"""Mahalanobis distance (Lee et al., 2018), with a covariance for each label.

score = log (x − μ_k)ᵀ Σ_k⁻¹ (x − μ_k),  where k is the likeliest label
"""

import attrs
import numpy as np

from jamscope import Activations, Arrays, Calibrated, setting


@attrs.frozen(kw_only=True)
class Mahalanobis(Calibrated):
    """How far the embedding is from the likeliest label's examples, in units of their own spread."""

    name = "mahalanobis"
    ridge: float = setting(0.003, above=0)

    def learn(self, fitting: Activations) -> Arrays:
        x = fitting.embedding.astype(np.float64)
        groups = [x[fitting.labels == label] for label in range(fitting.logits.shape[1])]
        sd = np.sqrt(np.mean([g.var(0) for g in groups], axis=0)) + 1e-6
        W = [
            np.linalg.inv(np.linalg.cholesky(np.cov((g / sd).T) + self.ridge * np.eye(len(sd)))).T / sd[:, None]
            for g in groups
        ]
        return {"mean": np.stack([g.mean(0) for g in groups]), "W": np.stack(W)}

    def score(self, state: Arrays, a: Activations) -> np.ndarray:
        o = np.zeros(len(a))
        for c in np.unique(a.nearest):
            m = a.nearest == c
            o[m] = np.log((((a.embedding[m] - state["mean"][c]) @ state["W"][c]) ** 2).sum(1))
        return o

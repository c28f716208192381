"""Nearest neighbours (Sun et al., 2022).

    score = log ‖z − z_(k)‖²,  where z_(k) is the k-th nearest stored example

z is the embedding in units of its spread within a label, so that no stage of the network drowns the rest.
"""

import attrs
import numpy as np

from jamscope.plugin import Activations, Arrays, Calibrated, setting
from jamscope_plugins.deciders.spread import within_labels

BLOCK = 512  # examples compared at once, which bounds the memory


@attrs.frozen(kw_only=True)
class KNN(Calibrated):
    """How far the embedding is from its k-th nearest stored example."""

    name = "knn"
    k: int = setting(1, at_least=1)

    def learn(self, fitting: Activations) -> Arrays:
        origin, unit = fitting.embedding.mean(axis=0), within_labels(fitting)
        return {"origin": origin, "unit": unit, "stored": (fitting.embedding - origin) / unit}

    def score(self, state: Arrays, activations: Activations) -> np.ndarray:
        stored, z = state["stored"], (activations.embedding - state["origin"]) / state["unit"]
        rank, lengths = min(self.k, len(stored)) - 1, np.sum(stored**2, axis=1)
        blocks = np.array_split(z, len(z) // BLOCK + 1)
        nearest = np.concatenate([np.partition(lengths - 2 * each @ stored.T, rank)[:, rank] for each in blocks])
        return np.log(np.maximum(nearest + np.sum(z**2, axis=1), 1e-12))

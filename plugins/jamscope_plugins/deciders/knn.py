"""Nearest neighbours (Sun et al., 2022).

    score = log ‖z − z_(k)‖²,  where z_(k) is the k-th nearest stored example

z is the embedding in units of its spread within a label, so that no stage of the network drowns
the rest.
"""

import attrs
import numpy as np

from jamscope.plugin import Activations, Arrays, Calibrated, setting, within_class_spread

BLOCK = 512  # examples compared at once, which bounds the memory
# The log stays finite for a stored example, whose distance is 0 or, by rounding, just under it.
MIN_SQUARED_DISTANCE = 1e-12


@attrs.frozen(kw_only=True)
class KNN(Calibrated):
    """How far the embedding is from its k-th nearest stored example."""

    name = "knn"
    k: int = setting(1, at_least=1)

    def learn(self, fitting: Activations) -> Arrays:
        origin = fitting.embedding.mean(axis=0)
        unit = within_class_spread(fitting)
        stored = (fitting.embedding - origin) / unit
        return {"origin": origin, "unit": unit, "stored": stored}

    def score(self, state: Arrays, activations: Activations) -> np.ndarray:
        z = (activations.embedding - state["origin"]) / state["unit"]
        squared_distance = _kth_squared_distance(z, state["stored"], self.k)
        return np.log(np.maximum(squared_distance, MIN_SQUARED_DISTANCE))


def _kth_squared_distance(z: np.ndarray, stored: np.ndarray, k: int) -> np.ndarray:
    """(N,): from each row of `z` (N, D) to its k-th nearest in `stored`, or else to the furthest.

    ‖z − s‖² = ‖s‖² − 2 z·s + ‖z‖². The last term is the same for every s, so it is added after
    the neighbour is chosen.
    """
    # scikit-learn's NearestNeighbors gives the same distances, but importing it would add over a
    # second to every run of `pulses`.
    rank = min(k, len(stored)) - 1
    stored_squares = np.sum(stored**2, axis=1)
    chosen = []
    for block in np.array_split(z, len(z) // BLOCK + 1):
        partial_distances = stored_squares - 2 * block @ stored.T
        partial_distances.partition(rank)
        chosen.append(partial_distances[:, rank].copy())  # a view would keep the whole block
    return np.concatenate(chosen) + np.sum(z**2, axis=1)

"""Is an embedding within the spread of a class's examples? The score is that of the decider `mahalanobis`."""

import numpy as np

from jamscope.plugin import Arrays

RIDGE, SHARED, RELATIVE = 0.003, 0.2, 0.5
LOST = 0.015  # the share of a class's own examples that fall outside


def fit_envelopes(z: np.ndarray, classes: np.ndarray) -> Arrays:
    """A mean and a whitener for each class, and last for all. Every fifth example is kept back to set the limits."""
    held, count = np.arange(len(z)) % 5 == 4, classes.max() + 1
    groups = [z[~held & (classes == each)] for each in range(count)]
    groups = [*(each if len(each) > 1 else z for each in groups), z]
    own = np.array([np.cov(each.T) for each in groups])
    own[:-1] += SHARED * (own[:-1].mean(axis=0) - own[:-1])
    whiteners = np.linalg.inv(np.linalg.cholesky(own + RIDGE * np.eye(z.shape[1])))
    state = {
        "means": np.array([each.mean(axis=0) for each in groups]),
        "triangles": whiteners[:, *np.tril_indices(z.shape[1])].astype(np.float16),  # which keeps a model small
        "limits": np.zeros(count),
    }
    envelopes = Envelopes(state)
    scores = np.array([envelopes.excess(*each) for each in zip(z[held], classes[held], strict=True)])
    centres = np.array([np.median(s if len(s := scores[classes[held] == each]) else scores) for each in range(count)])
    return state | {"limits": centres + np.quantile(scores - centres[classes[held]], 1 - LOST)}


class Envelopes:
    def __init__(self, state: Arrays) -> None:
        self._means, self._limits = state["means"], state["limits"]
        self._whiteners = np.zeros((*self._means.shape, self._means.shape[1]), np.float32)
        self._whiteners[:, *np.tril_indices(self._means.shape[1])] = state["triangles"]

    def excess(self, z: np.ndarray, number: int) -> float:
        """Above 0 outside."""
        own, overall = (np.sum((self._whiteners[at] @ (z - self._means[at])) ** 2) + 1e-12 for at in (number, -1))
        return float(np.log(own) - RELATIVE * np.log(overall) - self._limits[number])

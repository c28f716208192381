"""Whether an embedding lies within the spread of a class's examples.

The score is that of the decider `mahalanobis`, and each class has a limit on it:

    score = log d²(z; the class) − RELATIVE × log d²(z; all classes)
"""

import numpy as np

from jamscope.plugin import Arrays, whitener

# The ridge and the shrinkage are empirical. They steady the covariance of a class that has few
# examples for the size of the embedding.
RIDGE = 0.003
SHRINKAGE = 0.2  # how far each class's covariance is moved towards the mean of all classes'
RELATIVE = 0.5  # the default of `mahalanobis`
FALSE_REJECT = 0.04  # the share of a class's own examples that may fall outside
# One example in so many sets the limits and is not fitted on, since those fitted on score too low.
HOLD_OUT_EVERY = 5
LOG_GUARD = 1e-12  # keeps the log finite for an example that lies on a mean
ALL_CLASSES = -1  # the group that follows those of the classes


class Envelopes:
    """The envelopes that `fit_envelopes` stored, unpacked for use."""

    def __init__(self, state: Arrays) -> None:
        self._means = state["means"]
        self._limits = state["limits"]
        group_count, size = self._means.shape
        rows, columns = np.tril_indices(size)
        self._whiteners = np.zeros((group_count, size, size), np.float32)
        self._whiteners[:, rows, columns] = state["triangles"]

    def excess(self, z: np.ndarray, class_index: int) -> float:
        """How far the score of `z` (D,) is over the class's limit. It is above 0 outside."""
        own = self._log_squared_distance(z, class_index)
        overall = self._log_squared_distance(z, ALL_CLASSES)
        return float(own - RELATIVE * overall - self._limits[class_index])

    def _log_squared_distance(self, z: np.ndarray, group: int) -> float:
        whitened = self._whiteners[group] @ (z - self._means[group])
        return np.log(np.sum(whitened**2) + LOG_GUARD)


def fit_envelopes(z: np.ndarray, classes: np.ndarray) -> Arrays:
    """The envelopes of embeddings `z` (N, D), whose `classes` (N,) run from 0 to C − 1.

    `means` (C + 1, D) and `triangles` (C + 1, D(D + 1) / 2) describe each class, and last all
    classes together. `limits` is (C,).
    """
    class_count = classes.max() + 1
    held_out = np.arange(len(z)) % HOLD_OUT_EVERY == HOLD_OUT_EVERY - 1
    groups = []
    for class_index in range(class_count):
        members = z[~held_out & (classes == class_index)]
        groups.append(members if len(members) > 1 else z)  # a covariance takes two examples
    groups.append(z)
    state = _fit_gaussians(groups)

    # Under limits of zero, the excess is the score itself.
    unlimited = Envelopes(state | {"limits": np.zeros(class_count)})
    held_classes = classes[held_out]
    held_examples = zip(z[held_out], held_classes, strict=True)
    scores = np.array([unlimited.excess(row, class_index) for row, class_index in held_examples])
    return state | {"limits": _limits(scores, held_classes, class_count)}


def _fit_gaussians(groups: list[np.ndarray]) -> Arrays:
    means = np.array([group.mean(axis=0) for group in groups])
    covariances = np.array([np.cov(group.T) for group in groups])
    of_classes = covariances[:ALL_CLASSES]
    covariances[:ALL_CLASSES] += SHRINKAGE * (of_classes.mean(axis=0) - of_classes)
    whiteners = whitener(covariances, RIDGE)
    # A whitener is lower triangular. Storing just that half, as float16, keeps a model small.
    rows, columns = np.tril_indices(means.shape[1])
    return {"means": means, "triangles": whiteners[:, rows, columns].astype(np.float16)}


def _limits(scores: np.ndarray, classes: np.ndarray, class_count: int) -> np.ndarray:
    """(C,): each class's median score, plus a margin.

    The classes share the margin, because one alone has too few scores for so high a quantile.
    """
    medians = np.empty(class_count)
    for class_index in range(class_count):
        own_scores = scores[classes == class_index]
        medians[class_index] = np.median(own_scores if len(own_scores) else scores)
    margin = np.quantile(scores - medians[classes], 1 - FALSE_REJECT)
    return medians + margin

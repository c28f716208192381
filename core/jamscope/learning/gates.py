"""Classes that the backbone never learnt. Each has a gate: a shallow head that tells it from all other classes.

Where no gate opens, the backbone's logits stand, so old types are judged as before. Where one does, the logits are
those of a typical example, with that class on top. Either way a decider has the last word.
"""

import attrs
import numpy as np

from jamscope.learning.activations import Activations
from jamscope.learning.dataset import HIDDEN
from jamscope.learning.directions import directions, fit_directions
from jamscope.learning.head import fit_head
from jamscope.protocols import Arrays

OWN = HIDDEN + "backbone"  # the head under which the backbone's logits are kept
PENALTY, FOLDS, MOST_OTHERS = 0.05, 4, 2000
TAKEN = 0.004  # the share of the other classes' examples for which a gate may open
SIGMAS = 2.3  # and how far under its own examples' mean it opens at most


def own_logits(activations: Activations) -> np.ndarray:
    return activations.heads.get(OWN, activations.logits)


def fit_gates(known: Activations) -> Arrays:
    """For each of `known.labels` that is past the backbone's own."""
    logits = own_logits(known)
    old = known.labels < logits.shape[1]
    metric = fit_directions(known[old])
    z = directions(metric, known.embedding)
    gates = np.array(
        [_gate(z[known.labels == each], z[known.labels != each]) for each in np.unique(known.labels[~old])]
    )
    ranked = np.sort(logits[old], axis=1)
    typical = np.array([np.median(ranked[:, :-1]), np.median(ranked[:, -1])])
    return metric | {
        "kernel": gates[:, :-1].T.astype("f"),
        "bias": gates[:, -1].astype("f"),
        "typical": typical.astype("f"),
    }


def through(gates: Arrays, activations: Activations) -> Activations:
    if not gates:
        return activations
    logits, (low, high) = own_logits(activations), gates["typical"]
    margins = directions(gates, activations.embedding) @ gates["kernel"] + gates["bias"]
    revised = np.hstack([logits, np.tile(logits.mean(axis=1, keepdims=True), len(gates["bias"]))])
    opened = np.flatnonzero(margins.max(axis=1) > 0)
    revised[opened] = low
    revised[opened, logits.shape[1] + margins[opened].argmax(axis=1)] = high
    return attrs.evolve(activations, heads=activations.heads | {OWN: logits, "label": revised})


def _gate(own: np.ndarray, others: np.ndarray) -> np.ndarray:
    """A kernel, and last a bias. The bias comes from examples that the kernel has not seen."""
    shown = np.arange(len(others)) % max(len(others) // MOST_OTHERS, 2) == 0

    def kernel(examples: np.ndarray) -> np.ndarray:
        repeated = np.tile(examples, (max(shown.sum() // len(examples), 1), 1))
        labels = np.repeat([0, 1], [shown.sum(), len(repeated)])
        return np.diff(fit_head(np.vstack([others[shown], repeated]), labels, PENALTY)["kernel"])[:, 0]

    def ranks(examples: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Scores over the level that only `TAKEN` of the others pass."""
        return examples @ weights - np.quantile(others[~shown] @ weights, 1 - TAKEN)

    folds = np.array_split(np.arange(len(own)), FOLDS)
    crossed = np.concatenate([ranks(own[held], kernel(np.delete(own, held, axis=0))) for held in folds])
    weights = kernel(own)
    room = max(crossed.mean() - SIGMAS * crossed.std(), 0)
    return np.append(weights, ranks(np.zeros(len(weights)), weights) - min(room, max(crossed.min(), 0)))

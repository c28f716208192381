"""Enrolled classes, which the backbone never learnt.

Each has a gate: a linear head that tells it from the backbone's own classes, whatever else has been
enrolled. Where no gate opens, the backbone's logits stand, so old types are judged as before. Where
any does, one more head chooses among the enrolled classes, and the logits are those of a typical
example with that class on top. Either way a decider has the last word.
"""

import attrs
import numpy as np

from jamscope.model.head import fit_head
from jamscope.model.whitening import directions, fit_directions
from jamscope.types.activations import Activations
from jamscope.types.arrays import Arrays
from jamscope.types.dataset import HIDDEN

BACKBONE_HEAD = HIDDEN + "backbone"  # keeps the backbone's own logits
PENALTY = 0.05  # is strong, since about 20 examples must set hundreds of weights
CHOICE_PENALTY = 0.003  # is weaker, so that two types that are much alike stay apart
FOLDS = 4
MOST_OTHERS = 2000  # examples of the backbone's classes to fit on, which keeps enrolling to seconds
FALSE_OPENINGS = 0.004  # the share of those classes' examples for which a gate may open
SIGMAS = 2.3  # under its own examples' mean, a gate still opens: for 99% of a Gaussian


def backbone_logits(activations: Activations) -> np.ndarray:
    return activations.heads.get(BACKBONE_HEAD, activations.logits)


def without_gates(activations: Activations) -> Activations:
    """As the backbone gave them."""
    heads = {name: logits for name, logits in activations.heads.items() if name != BACKBONE_HEAD}
    return attrs.evolve(activations, heads=heads | {"label": backbone_logits(activations)})


def fit_gates(known: Activations) -> Arrays:
    """A gate for each of `known.labels` that is past the backbone's own."""
    logits = backbone_logits(known)
    is_old = known.labels < logits.shape[1]
    metric = fit_directions(known[is_old])
    points = directions(metric, known.traits)
    kernels, biases = [], []
    for label in np.unique(known.labels[~is_old]):
        kernel, bias = _fit_gate(points[known.labels == label], points[is_old])
        kernels.append(kernel)
        biases.append(bias)
    ranked = np.sort(logits[is_old], axis=1)
    typical_low = np.median(ranked[:, :-1])
    typical_high = np.median(ranked[:, -1])
    return {
        **metric,
        **_fit_choice(points[~is_old], known.labels[~is_old]),
        "kernel": np.array(kernels, np.float32).T,
        "bias": np.array(biases, np.float32),
        "typical": np.array([typical_low, typical_high], np.float32),
    }


def apply_gates(gates: Arrays, activations: Activations) -> Activations:
    """With a logit added for each enrolled class."""
    if not gates:
        return activations
    logits = backbone_logits(activations)
    points = directions(gates, activations.traits)
    margins = points @ gates["kernel"] + gates["bias"]
    preferences = margins
    if "choice_kernel" in gates:  # one class has no rival, and release 0.2 stored none
        preferences = points @ gates["choice_kernel"] + gates["choice_bias"]
    neutral = np.tile(logits.mean(axis=1, keepdims=True), len(gates["bias"]))
    revised = np.hstack([logits, neutral])
    opened = np.flatnonzero(margins.max(axis=1) > 0)
    winners = logits.shape[1] + preferences[opened].argmax(axis=1)
    typical_low, typical_high = gates["typical"]
    revised[opened] = typical_low
    revised[opened, winners] = typical_high
    heads = activations.heads | {BACKBONE_HEAD: logits, "label": revised}
    return attrs.evolve(activations, heads=heads)


def _fit_choice(points: np.ndarray, labels: np.ndarray) -> Arrays:
    """Each class's examples are repeated until all weigh about the same."""
    _, classes, counts = np.unique(labels, return_inverse=True, return_counts=True)
    if len(counts) == 1:
        return {}
    rows = np.repeat(np.arange(len(points)), counts.max() // counts[classes])
    head = fit_head(points[rows], classes[rows], CHOICE_PENALTY)
    return {f"choice_{name}": array.astype(np.float32) for name, array in head.items()}


def _fit_gate(own: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, float]:
    """A kernel (D,) and a bias. The bias comes from examples that the kernel has not seen."""
    is_fitted_on = np.arange(len(others)) % max(len(others) // MOST_OTHERS, 2) == 0
    negatives = others[is_fitted_on]
    unseen = others[~is_fitted_on]

    def lowest_threshold(kernel: np.ndarray) -> float:
        return float(np.quantile(unseen @ kernel, 1 - FALSE_OPENINGS))

    fold_margins = []
    for held_out in np.array_split(np.arange(len(own)), FOLDS):
        kernel = _fit_kernel(np.delete(own, held_out, axis=0), negatives)
        fold_margins.append(own[held_out] @ kernel - lowest_threshold(kernel))
    margins = np.concatenate(fold_margins)
    # The threshold rises as far as its own examples allow, to keep other unknown types out.
    room = min(margins.mean() - SIGMAS * margins.std(), margins.min())
    kernel = _fit_kernel(own, negatives)
    return kernel, -(lowest_threshold(kernel) + max(room, 0))


def _fit_kernel(positives: np.ndarray, negatives: np.ndarray) -> np.ndarray:
    """The positives are repeated until the two sides weigh about the same."""
    repeats = max(len(negatives) // len(positives), 1)
    repeated = np.tile(positives, (repeats, 1))
    labels = np.repeat([0, 1], [len(negatives), len(repeated)])
    kernel = fit_head(np.vstack([negatives, repeated]), labels, PENALTY)["kernel"]
    return kernel[:, 1] - kernel[:, 0]

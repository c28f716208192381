"""The confidence score of "Intelligent Radar Jamming Recognition in Open Set Environment".

From section 3.2:

    C = 1 − H / log₂ N,  where H = −Σ p log₂ p over the N known labels         (Eq. 3)
    T = argmin ω₁ Σ_known sign(T − c) + ω₂ Σ_unknown sign(c − T)               (Eq. 5)

An example is unknown when C < T. To find T, half of the known labels play unknown: an initial
classifier learns the other half from the fitting set, and the calibration set is the validation
set. The score is 1 − C, so that higher means more unknown.

The paper leaves ω₁ and ω₂ open. By default they are as 8 to 3, like its known and unknown types, so
that Eq. 5 counts errors in the mix that its accuracy does. It divides the labels once, and T then
depends much on which play unknown. Eq. 5 is summed here over several `divisions`, drawn by `seed`.

The initial classifier is not as sure of itself as the network, so its T means something else
there. With `carry = "rank"` the network gets the T that rejects the same share of known examples;
`"value"` keeps T as it is. That share is at most `most_rejected`: where labels overlap, those that
play unknown look known, and Eq. 5 gives up on many known examples. The paper has no such limit.
"""

from typing import Literal, NamedTuple

import attrs
import numpy as np

from jamscope.plugin import (
    Activations,
    Arrays,
    Decision,
    JamscopeError,
    fit_head,
    require_examples,
    setting,
)
from jamscope_plugins.deciders.genetic import evolve

MIN_LABELS = 3  # two for the initial classifier to tell apart, and one to play unknown
MIN_EXAMPLES = 2  # of each label, the fewest that have any spread


class Threshold(NamedTuple):
    """Eq. 5's T, and the penalty that it reaches."""

    value: float
    penalty: float


class Rehearsal(NamedTuple):
    """An initial classifier's confidences in the labels that it knows, and in the others."""

    known: np.ndarray
    unknown: np.ndarray


@attrs.frozen
class Confidence:
    """Rejects flat softmax outputs, at a threshold learnt by letting known labels play unknown."""

    name = "confidence"
    known_weight: float = setting(8 / 3, above=0)
    unknown_weight: float = setting(1.0, above=0)
    search: Literal["exact", "genetic"] = "exact"
    carry: Literal["rank", "value"] = "rank"
    seed: int = setting(0, at_least=0)
    most_rejected: float = setting(0.2, above=0, at_most=1)
    divisions: int = setting(8, at_least=1, at_most=1000)

    def fit(self, fitting: Activations, calibration: Activations) -> Arrays:
        label_count = fitting.logits.shape[1]
        if label_count < MIN_LABELS:
            raise JamscopeError(
                f"confidence needs {MIN_LABELS} labels or more, so that some can play unknown, "
                f'and there are {label_count}: choose another decider, such as "mahalanobis"'
            )
        require_examples(fitting, MIN_EXAMPLES, self.name)

        rng = np.random.default_rng(self.seed)
        rehearsals = [_rehearse(fitting, calibration, rng) for _ in range(self.divisions)]
        known = np.concatenate([rehearsal.known for rehearsal in rehearsals])
        unknown = np.concatenate([rehearsal.unknown for rehearsal in rehearsals])

        threshold, penalty = self.threshold(known, unknown, rng)
        if self.carry == "rank":
            rejected_share = min(float(np.mean(known <= threshold)), self.most_rejected)
            threshold = float(np.quantile(confidence(calibration.logits), rejected_share))
        return {"threshold": np.asarray(threshold), "penalty": np.asarray(penalty)}

    def apply(self, state: Arrays, activations: Activations) -> Decision:
        confidences = confidence(activations.logits)
        unknown = confidences < state["threshold"]
        return Decision(1 - confidences, unknown, activations.nearest)

    def threshold(
        self, known: np.ndarray, unknown: np.ndarray, rng: np.random.Generator
    ) -> Threshold:
        """Solves Eq. 5 for the confidences of known and of unknown examples.

        The penalty changes only at one of those, so one T in each gap between them covers all.
        """
        edges = np.unique(np.concatenate([known, unknown, [0, 1]]))
        candidates = (edges[1:] + edges[:-1]) / 2
        sorted_known = np.sort(known)
        sorted_unknown = np.sort(unknown)

        def penalty(thresholds: np.ndarray) -> np.ndarray:
            known_term = self.known_weight * _sum_of_signs(thresholds, sorted_known)
            unknown_term = self.unknown_weight * _sum_of_signs(thresholds, sorted_unknown)
            return known_term - unknown_term

        if self.search == "genetic":
            candidates = evolve(penalty, candidates, rng)
        penalties = penalty(candidates)
        best = penalties.argmin()
        return Threshold(float(candidates[best]), float(penalties[best]))


def confidence(logits: np.ndarray) -> np.ndarray:
    """Eq. 3 for logits (examples, N). The logarithms' base cancels, so these are natural ones."""
    from scipy.special import entr, softmax

    probabilities = softmax(logits.astype(np.float64), axis=1)
    entropy = entr(probabilities).sum(axis=1)
    return 1 - entropy / np.log(logits.shape[1])


def _rehearse(
    fitting: Activations, calibration: Activations, rng: np.random.Generator
) -> Rehearsal:
    """Teaches an initial classifier a random half of the labels, and shows it all of them."""
    label_count = fitting.logits.shape[1]
    kept_labels = np.sort(rng.permutation(label_count)[: (label_count + 1) // 2])
    kept = fitting[np.isin(fitting.labels, kept_labels)]
    renumbered_labels = np.searchsorted(kept_labels, kept.labels)
    head = fit_head(kept.embedding, renumbered_labels)
    confidences = confidence(calibration.embedding @ head["kernel"] + head["bias"])
    plays_known = np.isin(calibration.labels, kept_labels)
    return Rehearsal(confidences[plays_known], confidences[~plays_known])


def _sum_of_signs(thresholds: np.ndarray, sorted_confidences: np.ndarray) -> np.ndarray:
    """Σ sign(T − c) for each T, which is the number of c below it less the number above."""
    below = np.searchsorted(sorted_confidences, thresholds, "left")
    above = len(sorted_confidences) - np.searchsorted(sorted_confidences, thresholds, "right")
    return below - above

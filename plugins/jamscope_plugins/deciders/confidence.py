"""The confidence score of "Intelligent Radar Jamming Recognition in Open Set Environment", section 3.2.

    C = 1 − H / log₂ N,  where H = −Σ p log₂ p over the N known labels         (Eq. 3)
    T = argmin ω₁ Σ_known sign(T − c) + ω₂ Σ_unknown sign(c − T)               (Eq. 5)

An example is unknown when C < T. To find T, half of the known labels play unknown: an initial
classifier learns the other half from the fitting set, and the calibration set is the validation set.
The score is 1 − C, so that higher means more unknown.

The initial classifier is not as sure of itself as the network, so its T means something else there. With
`carry = "rank"` the network gets the T that rejects the same share of known examples; `"value"` keeps T as it is.
"""

from collections.abc import Callable
from typing import Literal

import attrs
import numpy as np

from jamscope.plugin import Activations, Arrays, Decision, JamscopeError, fit_head, require_examples, setting

Penalty = Callable[[np.ndarray], np.ndarray]
POPULATION, GENERATIONS = 64, 60


@attrs.frozen
class Confidence:
    """Rejects flat softmax outputs, at a threshold learnt by letting known labels play unknown."""

    name = "confidence"
    known_weight: float = setting(1.0, above=0)
    unknown_weight: float = setting(1.0, above=0)
    search: Literal["exact", "genetic"] = "exact"
    carry: Literal["rank", "value"] = "rank"
    seed: int = setting(0, at_least=0)

    def fit(self, fitting: Activations, calibration: Activations) -> Arrays:
        count, rng = fitting.logits.shape[1], np.random.default_rng(self.seed)
        if count < 3:
            raise JamscopeError(
                f"confidence needs 3 labels or more, so that some can play unknown, and there are {count}: "
                'choose another decider, such as "mahalanobis"'
            )
        require_examples(fitting, 2, self.name)
        kept = np.sort(rng.permutation(count)[: (count + 1) // 2])
        shown = fitting[np.isin(fitting.labels, kept)]
        head = fit_head(shown.embedding, np.searchsorted(kept, shown.labels))
        scores = confidence(calibration.embedding @ head["kernel"] + head["bias"])
        known = np.isin(calibration.labels, kept)
        threshold, penalty = self.threshold(scores[known], scores[~known], rng)
        if self.carry == "rank":
            threshold = float(np.quantile(confidence(calibration.logits), np.mean(scores[known] <= threshold)))
        return {"threshold": np.asarray(threshold), "penalty": np.asarray(penalty)}

    def apply(self, state: Arrays, activations: Activations) -> Decision:
        scores = confidence(activations.logits)
        return Decision(1 - scores, scores < state["threshold"], activations.nearest)

    def threshold(self, known: np.ndarray, unknown: np.ndarray, rng: np.random.Generator) -> tuple[float, float]:
        """Eq. 5's T, and its penalty. The penalty changes only at a score, so one T in each gap covers them all."""
        edges = np.unique(np.concatenate([known, unknown, [0, 1]]))
        candidates, known, unknown = (edges[1:] + edges[:-1]) / 2, np.sort(known), np.sort(unknown)

        def penalty(at: np.ndarray) -> np.ndarray:
            return self.known_weight * _signs(at, known) - self.unknown_weight * _signs(at, unknown)

        if self.search == "genetic":
            candidates = _evolve(penalty, candidates, rng)
        best = candidates[[penalty(candidates).argmin()]]
        return float(best[0]), float(penalty(best)[0])


def confidence(logits: np.ndarray) -> np.ndarray:
    from scipy.special import entr, softmax

    return 1 - entr(softmax(logits.astype(np.float64), axis=1)).sum(axis=1) / np.log(logits.shape[1])


def _signs(thresholds: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Σ sign(T − c) over sorted scores c, for each T."""
    return np.searchsorted(scores, thresholds, "left") + np.searchsorted(scores, thresholds, "right") - len(scores)


def _evolve(penalty: Penalty, candidates: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The last generation of a genetic search: tournaments, blending, mutation at every scale, and an elite.

    A gene is a threshold's rank, because scores crowd against 1, where a search over T itself would be blind.
    """
    genes = rng.integers(len(candidates), size=POPULATION)
    for _ in range(GENERATIONS):
        genes = genes[np.argsort(penalty(candidates[genes]), kind="stable")]
        mother, father = genes[rng.integers(POPULATION, size=(2, 2, POPULATION)).min(axis=0)]
        mutation = rng.standard_normal(POPULATION) * len(candidates) ** rng.random(POPULATION)
        children = np.rint(mother + rng.random(POPULATION) * (father - mother) + mutation).astype(int)
        genes = np.concatenate([genes[:2], children[2:] % len(candidates)])
    return candidates[genes]

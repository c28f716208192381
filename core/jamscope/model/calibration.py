"""Turning any score into a decision that wrongly rejects no more than the user asked for."""

import math
from typing import NamedTuple

import attrs
import numpy as np

from jamscope.contracts.settings import setting
from jamscope.contracts.stages import DeciderState
from jamscope.types.activations import Activations, Decision
from jamscope.types.arrays import Arrays
from jamscope.types.errors import JamscopeError

FEWEST_EXAMPLES = 3  # of a label: a fold may hold one out, and a spread takes two
# Where the cross-validated scores set the threshold too, each fold must be more like the whole.
FOLDS, FOLDS_WHEN_FEW = 3, 10
UPPER_QUANTILE = 0.9  # a label's spread is from its median up to here, since only that side rejects
PRIOR_EXAMPLES = 30  # a label with so many has half its own spread, and half that of all labels
ROUNDING = 1e-9  # keeps a product such as 0.02 × 50 on the right side of a whole number
THRESHOLD, CENTRE, SPREAD = "calibrated.threshold", "calibrated.centre", "calibrated.spread"


class Scored(NamedTuple):
    """The raw `scores` (N,), and the number (N,) of each example's likeliest label."""

    scores: np.ndarray
    nearest: np.ndarray


@attrs.frozen(kw_only=True)
class Calibrated:
    """A decider that supplies `learn` and `score`, and gets a threshold for `false_reject` (α).

    Scores are standardised for each label, by cross-validation within the fitting set. An example
    is unknown when its conformal p-value, (1 + #{calibration scores ≥ its own}) / (n + 1), is α or
    less. That needs n ≥ 1/α − 1; with fewer, every stored example calibrates, by cross-validation.
    """

    false_reject: float = setting(0.02, above=0, below=1)

    def learn(self, fitting: Activations) -> DeciderState:
        """Fits the decider, and returns the `state` that `score` is given."""
        return {}

    def score(self, state: DeciderState, activations: Activations) -> np.ndarray:
        """(N,): a score for each example, which is higher for the more unknown."""
        raise NotImplementedError

    def likeliest(self, state: DeciderState, activations: Activations) -> np.ndarray:
        """(N,): the number of the label that an example gets unless it is unknown."""
        return activations.nearest

    def fit(self, fitting: Activations, calibration: Activations) -> DeciderState:
        needed = math.ceil(1 / self.false_reject - 1 - ROUNDING)
        has_few = len(calibration) < needed
        if has_few:
            fitting = Activations.join([fitting, calibration])
            self._require(needed, len(fitting))
        require_examples(fitting, FEWEST_EXAMPLES, "the decider")
        state = self.learn(fitting)
        cross_validated = self._cross_validate(fitting, FOLDS_WHEN_FEW if has_few else FOLDS)
        state |= _score_scales(cross_validated.scores, fitting)
        held_out = cross_validated if has_few else self._scored(state, calibration)
        scores = _standardise(state, held_out)
        rank_from_top = int(self.false_reject * (len(scores) + 1) + ROUNDING)
        return state | {THRESHOLD: np.asarray(np.sort(scores)[-rank_from_top])}

    def apply(self, state: DeciderState, activations: Activations) -> Decision:
        scored = self._scored(state, activations)
        scores = _standardise(state, scored)
        return Decision(scores, scores > state[THRESHOLD], scored.nearest)

    def _scored(self, state: DeciderState, activations: Activations) -> Scored:
        return Scored(self.score(state, activations), self.likeliest(state, activations))

    def _require(self, needed: int, count: int) -> None:
        if count < needed:
            lowest = math.ceil(1e4 / (count + 1)) / 1e4  # rounded up to four decimals
            raise JamscopeError(
                f"false_reject = {self.false_reject:g} needs {needed} examples to calibrate on, "
                f"and there are {count}: train on more, or give the decider "
                f"false_reject = {lowest:g} or more"
            )

    def _cross_validate(self, known: Activations, fold_count: int) -> Scored:
        """A fold is a run of each label's examples, so a recording's windows stay together."""
        folds = np.zeros(len(known), int)
        for label in np.unique(known.labels):
            rows = known.labels == label
            folds[rows] = np.arange(rows.sum()) * fold_count // rows.sum()
        scores = np.zeros(len(known))
        nearest = np.zeros(len(known), int)
        for fold in np.unique(folds):
            held_out = folds == fold
            state = self.learn(known[~held_out])
            scores[held_out], nearest[held_out] = self._scored(state, known[held_out])
        return Scored(scores, nearest)


def require_examples(known: Activations, fewest: int, component: str) -> None:
    """Raises JamscopeError unless every label has the `fewest` examples or more."""
    least = int(np.bincount(known.labels, minlength=known.logits.shape[1]).min())
    if least < fewest:
        raise JamscopeError(
            f"{component} needs {fewest} examples of each label to fit on, and one label has "
            f'{least}: train on more examples, or choose another decider, such as "closed"'
        )


def _score_scales(scores: np.ndarray, known: Activations) -> Arrays:
    """Each label's median and upper spread (labels,)."""
    by_label = [scores[known.labels == label] for label in range(known.logits.shape[1])]
    median, upper = np.array([np.quantile(own, [0.5, UPPER_QUANTILE]) for own in by_label]).T
    spread = upper - median
    own_weight = np.array([len(own) / (len(own) + PRIOR_EXAMPLES) for own in by_label])
    shrunk = own_weight * spread + (1 - own_weight) * np.mean(spread)
    return {CENTRE: median, SPREAD: shrunk + 1e-12}


def _standardise(state: DeciderState, scored: Scored) -> np.ndarray:
    return (scored.scores - state[CENTRE][scored.nearest]) / state[SPREAD][scored.nearest]

"""Turning any score into a decision that wrongly rejects no more than the user asked for."""

import math

import attrs
import numpy as np

from jamscope.config.settings import setting
from jamscope.errors import JamscopeError
from jamscope.learning.activations import Activations, Decision
from jamscope.protocols import Arrays

FEWEST = 3  # examples of a label to fit on


@attrs.frozen(kw_only=True)
class Calibrated:
    """A decider that supplies `learn` and `score`, and gets a threshold for `false_reject` (α).

    Scores are standardised for each label, by cross-validation within the fitting set. An example is
    unknown when p = (1 + #{calibration scores ≥ its own}) / (n + 1) ≤ α. That needs n ≥ 1/α − 1; with
    fewer, every stored example calibrates, by cross-validation.
    """

    false_reject: float = setting(0.02, above=0, below=1)

    def learn(self, fitting: Activations) -> Arrays:
        return {}

    def score(self, state: Arrays, activations: Activations) -> np.ndarray:
        """(N,), higher for the more unknown."""
        raise NotImplementedError

    def fit(self, fitting: Activations, calibration: Activations) -> Arrays:
        needed = math.ceil(1 / self.false_reject - 1 - 1e-9)
        if few := len(calibration) < needed:
            fitting = Activations.join([fitting, calibration])
            if len(fitting) < needed:
                raise JamscopeError(
                    f"false_reject = {self.false_reject:g} needs {needed} examples to calibrate on, and there are "
                    f"{len(fitting)}: train on more, or give the decider false_reject = "
                    f"{math.ceil(1e4 / (len(fitting) + 1)) / 1e4:g} or more"
                )
        require_examples(fitting, FEWEST, "the decider")
        state, crossed = self.learn(fitting), self._cross_validated(fitting, 10 if few else 3)
        state |= _standards(crossed, fitting)
        held = _standardise(state, crossed, fitting) if few else self._standard_score(state, calibration)
        rank = int(self.false_reject * (len(held) + 1) + 1e-9)
        return state | {"calibrated.threshold": np.asarray(np.sort(held)[-rank])}

    def apply(self, state: Arrays, activations: Activations) -> Decision:
        score = self._standard_score(state, activations)
        return Decision(score, score > state["calibrated.threshold"], activations.nearest)

    def _standard_score(self, state: Arrays, activations: Activations) -> np.ndarray:
        return _standardise(state, self.score(state, activations), activations)

    def _cross_validated(self, known: Activations, folds: int) -> np.ndarray:
        # A fold is a run of each label's examples, so that windows of one recording mostly stay together.
        fold, scores = np.zeros(len(known), int), np.zeros(len(known))
        for label in np.unique(known.labels):
            rows = known.labels == label
            fold[rows] = np.arange(rows.sum()) * folds // rows.sum()
        for held in (fold == each for each in np.unique(fold)):
            scores[held] = self.score(self.learn(known[~held]), known[held])
        return scores


def require_examples(known: Activations, fewest: int, user: str) -> None:
    if (least := int(np.bincount(known.labels, minlength=known.logits.shape[1]).min())) < fewest:
        raise JamscopeError(
            f"{user} needs {fewest} examples of each label to fit on, and one label has {least}: "
            'train on more examples, or choose another decider, such as "closed"'
        )


def _standards(scores: np.ndarray, known: Activations) -> Arrays:
    """Each label's median and upper spread. With few examples the spread leans on that of all labels."""
    groups = [scores[known.labels == label] for label in range(known.logits.shape[1])]
    centre, top = np.array([np.quantile(group, [0.5, 0.9]) for group in groups]).T
    trust = np.array([len(group) / (len(group) + 30) for group in groups])
    return {
        "calibrated.centre": centre,
        "calibrated.spread": trust * (top - centre) + (1 - trust) * np.mean(top - centre) + 1e-12,
    }


def _standardise(state: Arrays, scores: np.ndarray, activations: Activations) -> np.ndarray:
    return (scores - state["calibrated.centre"][activations.nearest]) / state["calibrated.spread"][activations.nearest]

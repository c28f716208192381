"""The closed-set baseline:  score = 1 − max softmax(logits)."""

import attrs
import numpy as np

from jamscope.plugin import Activations, Arrays, Decision


@attrs.frozen
class Closed:
    """Never says unknown. Its score is 1 − the highest softmax probability."""

    name = "closed"

    def fit(self, fitting: Activations, calibration: Activations) -> Arrays:
        return {}

    def apply(self, state: Arrays, activations: Activations) -> Decision:
        from scipy.special import softmax

        probabilities = softmax(activations.logits.astype(np.float64), axis=1)
        score = 1 - probabilities.max(axis=1)
        unknown = np.zeros(len(score), bool)
        return Decision(score, unknown, activations.nearest)

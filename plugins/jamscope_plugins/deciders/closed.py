"""The closed-set baseline."""

import attrs
import numpy as np
from scipy.special import softmax

from jamscope.plugin import Activations, Arrays, Decision


@attrs.frozen
class Closed:
    """Never says unknown. Its score is 1 − the highest softmax probability."""

    name = "closed"

    def fit(self, fitting: Activations, calibration: Activations) -> Arrays:
        return {}

    def apply(self, state: Arrays, activations: Activations) -> Decision:
        score = 1 - softmax(activations.logits.astype(np.float64), axis=1).max(axis=1)
        return Decision(score, np.zeros(len(score), bool), activations.nearest)

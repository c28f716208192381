"""The energy score (Liu et al., 2020):  score = −log Σ exp(logit)."""

import attrs
import numpy as np

from jamscope.plugin import Activations, Arrays, Calibrated


@attrs.frozen(kw_only=True)
class Energy(Calibrated):
    """How weakly the network responds, over all labels."""

    name = "energy"

    def score(self, state: Arrays, activations: Activations) -> np.ndarray:
        return -np.logaddexp.reduce(activations.logits.astype(np.float64), axis=1)

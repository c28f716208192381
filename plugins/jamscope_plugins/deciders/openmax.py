"""OpenMax, as in "Intelligent Radar Jamming Recognition in Open Set Environment", section 3.3.

The activation vector v is the logits. Label i has a mean vector μ_i, and a Weibull distribution
fitted to the `tail` largest distances of its examples from μ_i. Then (Algorithm 1):

    ω_i = 1 − CDF_i(‖v − μ_i‖)       line 2 prints the CDF itself, against the paper's own text
    v̂_i = v_i ω_i,   v̂_{N+1} = Σ v_i (1 − ω_i),   p = softmax(v̂)

An example is unknown when p_{N+1} is the highest. The score is log(p_{N+1} / the highest other p).

That is `revise = "all"`. Its verdict changes when a constant is added to every logit, which means
nothing to the network. So the default, `"top"`, centres the logits and revises only the highest, as
Bendale and Boult's OpenMax does with one rank.
"""

from typing import Literal

import attrs
import numpy as np

from jamscope.plugin import Activations, Arrays, Decision, require_examples, setting
from jamscope_plugins.deciders.weibull import Fitter, cdf, fit_tail


@attrs.frozen
class OpenMax:
    """Moves a label's activation to `unknown` as far as the example lies past that label's edge."""

    name = "openmax"
    tail: int = setting(10, at_least=2)
    fitter: Fitter = "scipy"
    revise: Literal["top", "all"] = "top"

    def fit(self, fitting: Activations, calibration: Activations) -> Arrays:
        require_examples(fitting, self.tail, f"openmax with tail = {self.tail}")
        vectors, means, tails = self._vectors(fitting), [], []
        for label in range(vectors.shape[1]):
            own = fitting.labels == label
            right = own & (fitting.nearest == label)
            examples = vectors[right if right.sum() >= self.tail else own]
            means.append(examples.mean(axis=0))
            tails.append(fit_tail(np.linalg.norm(examples - means[-1], axis=1), self.tail, self.fitter))
        return {"means": np.array(means), "weibull": np.array(tails).T}

    def apply(self, state: Arrays, activations: Activations) -> Decision:
        revised = self._revised(state, activations)
        score = revised[:, -1] - revised[:, :-1].max(axis=1)
        return Decision(score, score > 0, np.where(score > 0, activations.nearest, revised[:, :-1].argmax(axis=1)))

    def probabilities(self, state: Arrays, activations: Activations) -> np.ndarray:
        """(examples, N + 1): those of the known labels, then that of unknown."""
        from scipy.special import softmax

        return softmax(self._revised(state, activations), axis=1)

    def _revised(self, state: Arrays, activations: Activations) -> np.ndarray:
        v = self._vectors(activations)
        outside = cdf(np.linalg.norm(v[:, None] - state["means"], axis=2), *state["weibull"])
        if self.revise == "top":
            outside *= np.arange(v.shape[1]) == activations.nearest[:, None]
        return np.column_stack([v * (1 - outside), np.sum(v * outside, axis=1)])

    def _vectors(self, activations: Activations) -> np.ndarray:
        v = activations.logits.astype(np.float64)
        return v - v.mean(axis=1, keepdims=True) if self.revise == "top" else v

"""OpenMax, as in "Intelligent Radar Jamming Recognition in Open Set Environment", section 3.3.

The activation vector v is the logits. Label i has a mean vector μ_i, and a Weibull distribution
fitted to the `tail` largest distances from μ_i. Both come from all of its examples, those to fit on
and those to calibrate on, since there is no threshold to hold any out for. Then (Algorithm 1):

    ω_i = 1 − CDF_i(‖v − μ_i‖)       line 2 prints the CDF itself, against the paper's own text
    v̂_i = v_i ω_i,   v̂_{N+1} = Σ v_i (1 − ω_i),   p = softmax(v̂)

An example is unknown when p_{N+1} is the highest. The score is log(p_{N+1} / the highest other p).

That is `revise = "all"`. Every other label's ω is near 0, so v̂_{N+1} is at most the logits' sum.
That sum means nothing to a network, and if it is negative, nothing is rejected. So the default,
`"top"`, revises only the highest logit, as Bendale and Boult's OpenMax does with one rank.

Neither they nor the paper centre the logits, so a constant added to all changes the verdict. With
`centre`, `"top"` first subtracts their mean, which makes it safe on any network.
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
    centre: bool = True

    def fit(self, fitting: Activations, calibration: Activations) -> Arrays:
        """`means` is (N, N), and `weibull` (3, N) holds each label's shift, scale and shape."""
        known = Activations.join([fitting, calibration])
        require_examples(known, self.tail, f"openmax with tail = {self.tail}")
        vectors = self._activation_vectors(known)
        means = []
        tails = []
        for label in range(vectors.shape[1]):
            examples = vectors[known.labels == label]
            mean = examples.mean(axis=0)
            distances = np.linalg.norm(examples - mean, axis=1)
            means.append(mean)
            tails.append(fit_tail(distances, self.tail, self.fitter))
        return {"means": np.array(means), "weibull": np.array(tails).T}

    def apply(self, state: Arrays, activations: Activations) -> Decision:
        revised = self._revised_vectors(state, activations)
        known_logits = revised[:, :-1]
        unknown_logit = revised[:, -1]
        score = unknown_logit - known_logits.max(axis=1)
        unknown = score > 0
        nearest = np.where(unknown, activations.nearest, known_logits.argmax(axis=1))
        return Decision(score, unknown, nearest)

    def probabilities(self, state: Arrays, activations: Activations) -> np.ndarray:
        """(examples, N + 1): those of the known labels, then that of unknown."""
        from scipy.special import softmax

        return softmax(self._revised_vectors(state, activations), axis=1)

    def _activation_vectors(self, activations: Activations) -> np.ndarray:
        """(examples, N): v."""
        logits = activations.logits.astype(np.float64)
        if self.centre and self.revise == "top":
            return logits - logits.mean(axis=1, keepdims=True)
        return logits

    def _revised_vectors(self, state: Arrays, activations: Activations) -> np.ndarray:
        """(examples, N + 1): v̂."""
        vectors = self._activation_vectors(activations)
        distances = np.linalg.norm(vectors[:, None] - state["means"], axis=2)
        shift, scale, shape = state["weibull"]
        moved_share = cdf(distances, shift, scale, shape)  # 1 − ω
        if self.revise == "top":
            is_top = np.arange(vectors.shape[1]) == activations.nearest[:, None]
            moved_share *= is_top
        known_logits = vectors * (1 - moved_share)
        unknown_logit = np.sum(vectors * moved_share, axis=1)
        return np.column_stack([known_logits, unknown_logit])

"""Outlier detectors from scikit-learn and pytorch-ood, as deciders.

A model stores activations and never a decider's state, so the fitted detector is never pickled.
"""

from typing import Any

import attrs
import numpy as np

from jamscope.contracts.stages import DeciderState
from jamscope.model.calibration import Calibrated
from jamscope.model.whitening import within_class_spread
from jamscope.types.activations import Activations
from jamscope.types.errors import JamscopeError


@attrs.frozen(kw_only=True)
class SklearnDecider(Calibrated):
    """A decider that supplies `detector`: anything with scikit-learn's `fit` and `score_samples`.

    That sees the embedding in units of its spread within a label, so that no part drowns the rest.
    """

    def detector(self) -> Any:
        """Returns a new detector, not yet fitted."""
        raise NotImplementedError

    def learn(self, fitting: Activations) -> DeciderState:
        detector = self.detector()
        detector.set_params(**_needed_parameters(detector.get_params()))
        if "score_samples" not in dir(detector):
            raise JamscopeError(f"{type(detector).__name__} has no score_samples: choose another")
        state = {"origin": fitting.embedding.mean(axis=0), "unit": within_class_spread(fitting)}
        return state | {"detector": detector.fit(_standardised(state, fitting))}

    def score(self, state: DeciderState, activations: Activations) -> np.ndarray:
        """scikit-learn's scores are higher for the more normal."""
        return -state["detector"].score_samples(_standardised(state, activations))


@attrs.frozen(kw_only=True)
class OODDecider(Calibrated):
    """A decider that supplies `detector`: one of pytorch-ood's that works on logits or features.

    Its features are the embedding as it is. It needs no network, so give it None for one.
    """

    def detector(self) -> Any:
        """Returns a new detector, not yet fitted."""
        raise NotImplementedError

    def learn(self, fitting: Activations) -> DeciderState:
        import torch

        detector = self.detector()
        labels = torch.tensor(fitting.labels, dtype=torch.long)
        if _takes_logits(detector):
            detector.fit_logits(torch.tensor(fitting.logits), labels)
        else:
            detector.fit_features(torch.tensor(fitting.embedding), labels)
        return {"detector": detector}

    def score(self, state: DeciderState, activations: Activations) -> np.ndarray:
        import torch

        detector = state["detector"]
        if _takes_logits(detector):
            scores = detector.predict_logits(torch.tensor(activations.logits))
        else:
            scores = detector.predict_features(torch.tensor(activations.embedding))
        return scores.detach().cpu().double().numpy()


def _needed_parameters(parameters: dict[str, Any]) -> dict[str, Any]:
    needed: dict[str, Any] = {}
    for name, value in parameters.items():
        if name.endswith("random_state") and value is None:
            needed[name] = 0  # each run and each worker fits it anew, and all must agree
        elif name.endswith("novelty"):
            needed[name] = True  # or LocalOutlierFactor scores only what it was fitted on
    return needed


def _standardised(state: DeciderState, activations: Activations) -> np.ndarray:
    return (activations.embedding - state["origin"]) / state["unit"]


def _takes_logits(detector: Any) -> bool:
    """Or else features. One that needs the network's gradients or its maps is refused."""
    members = dir(detector)
    if "predict_logits" not in members and "predict_features" not in members:
        raise JamscopeError(
            f"{type(detector).__name__} needs more of a network than a decider sees: choose a "
            "detector with predict_logits or predict_features, from pytorch-ood 0.4 or later"
        )
    return "predict_logits" in members

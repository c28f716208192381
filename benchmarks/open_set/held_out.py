"""Judges deciders with known types alone: each in turn plays unknown."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.open_set.networks import Run
from benchmarks.shared import CONFIG
from jamscope import Activations, Model
from jamscope.plugin import Decider, fit_head

DECIDERS = {component.name: component.cls() for component in CONFIG.registry.all("decider")}


class Separation(NamedTuple):
    """The held-out type's AUROC against the rest, and the share of it that is rejected."""

    auroc: float
    rejected: float


class Fold(NamedTuple):
    """A model's two sets without one type, and that type's calibration examples."""

    fitting: Activations
    calibration: Activations
    held_out: Activations


def in_turn(models: Iterable[Model | Run]) -> dict[str, Separation]:
    """For each decider, the mean over the models and their types."""
    results = defaultdict(list)
    for model in models:
        for label in range(len(model.labels)):
            fold = _without(model, label)
            for name, decider in DECIDERS.items():
                results[name].append(_separation(decider, fold))
    return {name: Separation(*np.mean(by_fold, axis=0)) for name, by_fold in results.items()}


def _separation(decider: Decider, fold: Fold) -> Separation:
    state = decider.fit(fold.fitting, fold.calibration)
    decision = decider.apply(state, Activations.join([fold.calibration, fold.held_out]))
    is_held_out = np.repeat([False, True], [len(fold.calibration), len(fold.held_out)])
    auroc = roc_auc_score(is_held_out, decision.score)
    return Separation(auroc, decision.unknown[is_held_out].mean())


def _without(model: Model | Run, label: int) -> Fold:
    """The logits come from a new head, which has not learnt the label of this number."""
    fitting = model.fitting[model.fitting.labels != label]
    calibration = model.calibration[model.calibration.labels != label]
    held_out = model.calibration[model.calibration.labels == label]

    def renumbered(labels: np.ndarray) -> np.ndarray:
        return np.where(labels > label, labels - 1, labels)

    head = fit_head(fitting.embedding, renumbered(fitting.labels))

    def through_head(activations: Activations) -> Activations:
        logits = activations.embedding @ head["kernel"] + head["bias"]
        return Activations(activations.embedding, {"label": logits}, renumbered(activations.labels))

    return Fold(through_head(fitting), through_head(calibration), through_head(held_out))

"""Judges deciders with known types alone: each in turn plays unknown."""

from collections import defaultdict

import numpy as np
from sklearn.metrics import roc_auc_score

import jamscope
from benchmarks.shared import CONFIG

DECIDERS = {each.name: each.cls() for each in CONFIG.registry.all("decider")}


def in_turn(models, deciders=DECIDERS):
    """For each decider, the mean AUROC and the mean share of the held-out type that it rejects."""
    found = defaultdict(list)
    for model in models:
        for label in range(len(model.labels)):
            fitting, calibration, stranger = _without(model, label)
            truth = np.repeat([False, True], [len(calibration), len(stranger)])
            for name, decider in deciders.items():
                tested = jamscope.Activations.join([calibration, stranger])
                decision = decider.apply(decider.fit(fitting, calibration), tested)
                found[name].append((roc_auc_score(truth, decision.score), decision.unknown[truth].mean()))
    return {name: np.mean(each, axis=0) for name, each in found.items()}


def _without(model, label):
    fitting, calibration = (each[each.labels != label] for each in (model.fitting, model.calibration))
    head = jamscope.fit_head(fitting.embedding, fitting.labels - (fitting.labels > label))

    def relabelled(each):
        logits = each.embedding @ head["kernel"] + head["bias"]
        return jamscope.Activations(each.embedding, {"label": logits}, each.labels - (each.labels > label))

    return map(relabelled, (fitting, calibration, model.calibration[model.calibration.labels == label]))

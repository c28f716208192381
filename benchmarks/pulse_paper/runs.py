"""One method, trained and tested once. Each result is kept on disk, so a rerun resumes."""

import logging
import time

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.neighbors import KNeighborsClassifier

import jamscope
from benchmarks.shared import CONFIG, kept
from jamscope.workflows.simulate import draw
from jamscope.workflows.training.extraction import extract
from jamscope.workflows.training.sets import simulated_sets
from jamscope.workflows.training.train import activate, learn

log = logging.getLogger(__name__)


def lists(pipeline, split, seed):
    return draw(pipeline.scenario.plan(split, pipeline.taught, seed), split)


@kept
def network(pipeline, seed, *, tested=True):
    """Accuracies and times. A search that must not see the test lists passes `tested=False`."""
    log.info("%s, seed %d, %s", pipeline.name, seed, pipeline.backbone)
    backend, started = CONFIG.backend(pipeline.backbone), time.perf_counter()
    sets = simulated_sets(pipeline, backend, seed)
    extracted = time.perf_counter()
    model = learn(pipeline, sets, CONFIG, seed)
    found = {"features_s": extracted - started, "training_s": time.perf_counter() - extracted}
    if not tested:
        parts = {"training": sets.train, "validation": sets.fit}
        return {
            key: np.mean(activate(model.network, each, backend).nearest == each.labels) for key, each in parts.items()
        }
    marks = jamscope.evaluate_on(model, lists(pipeline, "test", seed)).further
    return found | {name: share.value for name, share in marks.items()}


@kept
def baselines(pipeline, seed):
    """On the features F4: the nearest stored list by mean RF, PRI and width, and gradient boosting."""
    backend = CONFIG.backend(pipeline.backbone)
    train, test = (extract(pipeline, lists(pipeline, split, seed), backend) for split in ("train", "test"))
    labels, truth = (np.array([targets["label"] for targets in each.targets]) for each in (train, test))
    seen = np.isin(test.origins, train.origins)
    methods = {
        "library look-up": (KNeighborsClassifier(1), lambda features: np.log(features[:, [0, 4, 8]]) * [3, 0.3, 1]),
        "gradient boosting": (HistGradientBoostingClassifier(random_state=seed), np.asarray),
    }
    found = {}
    for name, (method, view) in methods.items():
        right = method.fit(view(train.features), labels).predict(view(test.features)) == truth
        found[name] = {"seen_types_accuracy": right[seen].mean(), "unseen_types_accuracy": right[~seen].mean()}
    return found

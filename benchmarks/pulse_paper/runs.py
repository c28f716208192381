"""One method, trained and tested once. Each result is cached on disk, so a rerun resumes."""

import logging
import time
from collections.abc import Iterator
from typing import NamedTuple

import attrs
import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from benchmarks.shared import CONFIG, cached_on_disk
from jamscope import Model
from jamscope.plugin import Dataset, Example, Pipeline, Split, draw
from jamscope.workflows.evaluate import evaluate_on
from jamscope.workflows.training.extraction import extract
from jamscope.workflows.training.fitting import activations_of, fit_model
from jamscope.workflows.training.sets import Sets, simulated_sets

log = logging.getLogger(__name__)
MEAN_COLUMNS = [0, 4, 8]  # of RF, PRI and width, among the features of `statistics`
LOOK_UP_WEIGHTS = [3, 0.3, 1]  # of the logarithms of those means in a distance; they are empirical


class Training(NamedTuple):
    model: Model
    sets: Sets
    features_s: float  # to simulate the sets and compute their features
    training_s: float


class Validation(NamedTuple):
    """The accuracies on the training lists and on the validation lists."""

    training: float
    validation: float


@attrs.frozen
class Result:
    """The accuracies on the test lists of seen and of unseen types. Only networks have the rest."""

    seen_accuracy: float
    unseen_accuracy: float
    unseen_ceiling: float | None = None
    features_s: float | None = None
    training_s: float | None = None


@cached_on_disk
def validate(pipeline: Pipeline, seed: int) -> Validation:
    """Trains the pipeline for a search, which must not see the test lists."""
    training = _train(pipeline, seed)
    model = training.model

    def accuracy(data: Dataset) -> float:
        activations = activations_of(model.network, data, model.backend)
        return np.mean(activations.nearest == data.labels)

    return Validation(accuracy(training.sets.train), accuracy(training.sets.fit))


@cached_on_disk
def train_and_test(pipeline: Pipeline, seed: int) -> Result:
    training = _train(pipeline, seed)
    shares = evaluate_on(training.model, _lists(pipeline, "test", seed)).shares()
    return Result(
        seen_accuracy=shares["seen_types_accuracy"].value,
        unseen_accuracy=shares["unseen_types_accuracy"].value,
        unseen_ceiling=shares["unseen_types_ceiling"].value,
        features_s=training.features_s,
        training_s=training.training_s,
    )


@cached_on_disk
def baselines(pipeline: Pipeline, seed: int) -> dict[str, Result]:
    """The nearest stored list by mean RF, PRI and width, and gradient boosting on all features.

    The pipeline's first transform must be `statistics`.
    """
    backend = CONFIG.backend(pipeline)
    train = extract(pipeline, _lists(pipeline, "train", seed), backend)
    test = extract(pipeline, _lists(pipeline, "test", seed), backend)
    train_labels = np.array([targets["label"] for targets in train.targets])
    test_labels = np.array([targets["label"] for targets in test.targets])
    is_seen = np.isin(test.origins, train.origins)
    classifiers = {
        "library look-up": make_pipeline(FunctionTransformer(_log_means), KNeighborsClassifier(1)),
        "gradient boosting": HistGradientBoostingClassifier(random_state=seed),
    }
    results = {}
    for name, classifier in classifiers.items():
        classifier.fit(train.features, train_labels)
        is_right = classifier.predict(test.features) == test_labels
        results[name] = Result(is_right[is_seen].mean(), is_right[~is_seen].mean())
    return results


def _train(pipeline: Pipeline, seed: int) -> Training:
    log.info("%s, seed %d, %s", pipeline.name, seed, pipeline.backbone)
    backend = CONFIG.backend(pipeline)
    started = time.perf_counter()
    sets = simulated_sets(pipeline, backend, seed)
    extracted = time.perf_counter()
    model = fit_model(pipeline, sets, CONFIG, seed)
    trained = time.perf_counter()
    return Training(model, sets, features_s=extracted - started, training_s=trained - extracted)


def _lists(pipeline: Pipeline, split: Split, seed: int) -> Iterator[Example]:
    return draw(pipeline.scenario.plan(split, pipeline.taught, seed), split)


def _log_means(features: np.ndarray) -> np.ndarray:
    """(lists, 3): the space in which the look-up measures distance."""
    return np.log(features[:, MEAN_COLUMNS]) * LOOK_UP_WEIGHTS

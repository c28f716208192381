"""Which two known types make up an unknown window, if any do.

A small classifier reads the backbone's activations. It has a class for each pair of types, and a
last one for everything else, which it learns from stand-ins. Without that class, a distance to the
pairs' examples takes over half of the new types for sums. The distance must agree too, because a
classifier is sure of itself far from all that it has seen.
"""

import itertools
import json
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import attrs
import numpy as np

from jamscope.plugin import (
    ECHO,
    KIND,
    UNKNOWN,
    Activations,
    Arrays,
    Batch,
    Example,
    Inspector,
    SignalType,
    TrainedModel,
    Verdict,
    draw,
    setting,
)
from jamscope_plugins.generators.radar_stand_in import RadarStandIn
from jamscope_plugins.inspectors.envelopes import Envelopes, fit_envelopes

# The classifier's size and training are empirical.
HIDDEN_WIDTHS = (256, 128)
L2_PENALTY = 0.1
EPOCHS = 40
MIN_SUMS_PER_PAIR = 4  # so that even the least `effort` gives every class a few examples
LEAST_LEAD = 5.0  # of a pair's logit over that of no pair: invented parts mislead more than none
DEVIATION_GUARD = 1e-6  # keeps a constant feature from being divided by zero

Pair = tuple[SignalType, SignalType]


@attrs.frozen
class Parts(Inspector):
    """Names the two known types inside an unknown window.

    It simulates `effort` sums for each training example.
    """

    name = "parts"
    stages = ("after",)
    effort: float = setting(0.75, above=0, at_most=100)

    def study(self, model: TrainedModel, count: int | None = None) -> Arrays:
        """Learns from `count` sums of each pair, or from as many as `effort` gives.

        The state holds the classifier's layers, the features' `scale` (mean and deviation), the
        pairs' envelopes, and in `names` the JSON of each class's two types, with null for the last.
        """
        seed = model.seed
        types = model.pipeline.taught
        jamming = [signal for signal in types if signal.name != ECHO]
        pairs = list(itertools.combinations(jamming, 2))
        sums_per_pair = count or self._sums_per_pair(model, len(pairs), seed)
        activations, labels = _training_set(model, pairs, sums_per_pair, seed)

        features = _features(activations, len(types))
        mean = features.mean(axis=0)
        deviation = features.std(axis=0) + DEVIATION_GUARD
        standardised = (features - mean) / deviation

        # A pair whose sums never reached the network gets no class.
        seen_labels, classes = np.unique(labels, return_inverse=True)
        label_names = [*([first.name, second.name] for first, second in pairs), None]
        class_names = [label_names[label] for label in seen_labels]

        is_sum = labels < len(pairs)
        embedding = standardised[:, : activations.embedding.shape[1]]
        return {
            **_fit_classifier(standardised, classes, seed),
            **fit_envelopes(embedding[is_sum], classes[is_sum]),
            "scale": np.array([mean, deviation]),
            "names": np.frombuffer(json.dumps(class_names).encode(), np.uint8),
        }

    def bind(self, state: Arrays) -> "PartsFinder":
        """The state is empty for a model that was trained on recordings, which finds no parts."""
        return PartsFinder(self.name, PairClassifier.from_state(state) if state else None)

    def _sums_per_pair(self, model: TrainedModel, pair_count: int, seed: int) -> int:
        pipeline = model.pipeline
        training_size = len(pipeline.scenario.plan("train", pipeline.taught, seed))
        return max(round(self.effort * training_size / pair_count), MIN_SUMS_PER_PAIR)


@attrs.frozen(eq=False)
class PairClassifier:
    """What `Parts.study` learnt. Each of `layers` is a kernel with its bias as the last row."""

    mean: np.ndarray
    deviation: np.ndarray
    layers: list[np.ndarray]
    pairs: list[tuple[str, ...]]
    envelopes: Envelopes

    @classmethod
    def from_state(cls, state: Arrays) -> "PairClassifier":
        mean, deviation = state["scale"]
        layers = [state[f"layer{depth}"] for depth in range(len(HIDDEN_WIDTHS) + 1)]
        class_names = json.loads(state["names"].tobytes())
        pairs = [tuple(names) for names in class_names[:-1]]
        return cls(mean, deviation, layers, pairs, Envelopes(state))

    def find_pair(self, activations: Activations) -> tuple[str, ...] | None:
        """The names of the two types in one window, or None if it is no such sum."""
        embedding_size = activations.embedding.shape[1]
        kind_count = activations.heads[KIND].shape[1] if KIND in activations.heads else 0
        type_count = len(self.mean) - embedding_size - kind_count
        (features,) = _features(activations, type_count)
        standardised = (features - self.mean) / self.deviation

        logits = self._logits(standardised)
        pair_logits = logits[:-1]
        no_pair_logit = logits[-1]
        best = int(np.argmax(pair_logits))
        is_inside = self.envelopes.excess(standardised[:embedding_size], best) <= 0
        if is_inside and pair_logits[best] > no_pair_logit:
            return self.pairs[best]
        return None

    def _logits(self, x: np.ndarray) -> np.ndarray:
        """(classes,), from standardised features."""
        *hidden_layers, output_layer = self.layers
        for layer in hidden_layers:
            x = np.maximum(_dense(x, layer), 0)
        logits = _dense(x, output_layer)
        if len(logits) == 1:
            # For two classes scikit-learn has one output, the log odds of the second.
            return np.append(0, logits)
        return logits


@attrs.frozen(eq=False)
class PartsFinder(Inspector):
    """Adds `parts` to the verdicts on unknown windows that are sums."""

    name: str
    classifier: PairClassifier | None

    def inspect(self, batch: Batch, verdicts: Sequence[Verdict]) -> list[dict[str, Any]]:
        return [self._fields(verdict) for verdict in verdicts]

    def _fields(self, verdict: Verdict) -> dict[str, Any]:
        if self.classifier is None or verdict.label != UNKNOWN or not verdict.activations:
            return {}
        pair = self.classifier.find_pair(verdict.activations)
        return {"parts": pair} if pair else {}


def _training_set(
    model: TrainedModel, pairs: list[Pair], sums_per_pair: int, seed: int
) -> tuple[Activations, np.ndarray]:
    """Activations (N), and labels (N,) that are a pair's index, or len(pairs) for no pair."""
    no_pair = len(pairs)
    # The mix is empirical: half as many outliers as sums, and two pairs' worth of single types.
    outlier_count = max(sums_per_pair * len(pairs) // 2, sums_per_pair)
    max_singles = 2 * sums_per_pair

    outliers = SignalType(RadarStandIn.name, (RadarStandIn(),))
    wanted = [(first + second, sums_per_pair) for first, second in pairs]
    wanted.append((outliers, outlier_count))
    plan: list[Callable[[], Sequence[Example]]] = []
    planned_labels = []
    for label, (signal, count) in enumerate(wanted):
        plan += model.pipeline.scenario.plan("fit", [signal], seed, count)
        planned_labels += [label] * count

    activations = []
    labels = []
    verdicts = model.judge(draw(plan, "simulating sums"))
    for verdict, label in zip(verdicts, planned_labels, strict=True):
        if verdict.activations:  # a window that is found clear never reaches the network
            activations.append(verdict.activations)
            labels.append(label)

    # A known type by itself has no parts either.
    stride = len(model.fitting) // max_singles + 1
    singles = model.fitting[::stride]
    activations.append(singles)
    labels += [no_pair] * len(singles)
    return Activations.join(activations), np.array(labels)


def _features(activations: Activations, type_count: int) -> np.ndarray:
    """(N, features): the embedding, then the centred logits of the label and of any `KIND`."""
    logits = activations.logits[:, :type_count]  # any others were enrolled later
    centred = logits - logits.mean(axis=1, keepdims=True)
    likenesses = [activations.traits] if KIND in activations.heads else []
    return np.hstack([activations.embedding, centred, *likenesses])


def _fit_classifier(features: np.ndarray, classes: np.ndarray, seed: int) -> Arrays:
    """The layers of a multilayer perceptron, each (inputs + 1, outputs) with its bias last."""
    from sklearn.neural_network import MLPClassifier

    classifier = MLPClassifier(HIDDEN_WIDTHS, alpha=L2_PENALTY, max_iter=EPOCHS, random_state=seed)
    # It warns that it stopped before it converged, which is what is meant.
    with warnings.catch_warnings(action="ignore"):
        classifier.fit(features, classes)
    classifier.intercepts_[-1][-1] += LEAST_LEAD  # the last output is that of no pair
    layers = zip(classifier.coefs_, classifier.intercepts_, strict=True)
    return {
        f"layer{depth}": np.vstack([kernel, bias]).astype(np.float32)
        for depth, (kernel, bias) in enumerate(layers)
    }


def _dense(x: np.ndarray, layer: np.ndarray) -> np.ndarray:
    kernel = layer[:-1]
    bias = layer[-1]
    return x @ kernel + bias

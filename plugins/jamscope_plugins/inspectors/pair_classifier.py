"""The classifier behind `parts`.

It reads the backbone's activations. It has a class for each pair of types, and a last one for
everything else, which it learns from stand-ins. Without that class, a distance to the pairs'
examples takes over half of the new types for sums. The distance must agree too, because a
classifier is sure of itself far from all that it has seen.
"""

import json
import warnings

import attrs
import numpy as np

from jamscope.plugin import KIND, Activations, Arrays
from jamscope_plugins.inspectors.envelopes import Envelopes

# The classifier's size and training are empirical.
HIDDEN_WIDTHS = (256, 128)
L2_PENALTY = 0.1
EPOCHS = 40
LEAST_LEAD = 5.0  # of a pair's logit over that of no pair: invented parts mislead more than none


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
        (features,) = features_of(activations, type_count)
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


def features_of(activations: Activations, type_count: int) -> np.ndarray:
    """(N, features): the embedding, then the centred logits of the label and of any `KIND`."""
    logits = activations.logits[:, :type_count]  # any others were enrolled later
    features = [activations.embedding, logits - logits.mean(axis=1, keepdims=True)]
    if KIND in activations.heads:
        features.append(activations.traits)
    return np.hstack(features)


def fit_classifier(features: np.ndarray, classes: np.ndarray, seed: int) -> Arrays:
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

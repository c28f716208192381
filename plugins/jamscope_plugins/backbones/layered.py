"""How a network that is written as a pass over `Layers` is built, trained and run."""

from collections.abc import Callable
from typing import NamedTuple

import attrs
import numpy as np

from jamscope.plugin import Activations, Array, Arrays, Backend, Dataset, Descent, Weights
from jamscope_plugins.backbones.layers import Layers
from jamscope_plugins.backbones.weights import ClassCounts, count_classes

Logits = dict[str, Array]  # (N, classes) for each target


class Outputs(NamedTuple):
    """What one pass gives: `hidden` is what `embed` makes the embedding from."""

    hidden: Array
    logits: Logits


@attrs.frozen(kw_only=True)
class Layered(Descent):
    """A backbone that supplies `forward`, and gets `fit` and `bind`."""

    backends = ()

    def forward(self, layers: Layers, features: Array, class_counts: ClassCounts) -> Outputs:
        raise NotImplementedError

    def embed(self, backend: Backend, hidden: Array) -> Array:
        """The embedding (N, D). It is apart from `forward` so that training does not pay for it."""
        return hidden

    def constants(self, train: Dataset) -> Arrays:
        """Arrays that `forward` finds among the weights, and that training leaves alone."""
        return {}

    def augment(self, features: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """What the network is shown of a batch in training."""
        return features

    def fit(
        self, train: Dataset, validation: Dataset | None, backend: Backend, rng: np.random.Generator
    ) -> Arrays:
        class_counts = {target: wanted.shape[1] for target, wanted in train.targets.items()}
        constants = self.constants(train)
        fixed = {name: backend.asarray(array) for name, array in constants.items()}

        # A pass over one example makes every layer draw its first weights.
        builder = Layers(backend, dict(fixed), rng=rng)
        self.forward(builder, backend.asarray(train.features[:1]), class_counts)
        initial = {
            name: backend.numpy(array)
            for name, array in builder.weights.items()
            if name not in fixed
        }

        def network(weights: Weights, features: Array, key: Array | None) -> tuple[Logits, Weights]:
            layers = Layers(backend, weights | fixed, key)
            outputs = self.forward(layers, features, class_counts)
            return outputs.logits, layers.moments

        learnt = self.descend(network, initial, train, validation, backend, rng, self.augment)
        return learnt | constants

    def bind(self, weights: Arrays, backend: Backend) -> Callable[[Array], Activations]:
        layers = Layers.frozen(backend, weights)
        class_counts = count_classes(weights)

        @backend.jit
        def run(features: Array) -> tuple[Array, Logits]:
            outputs = self.forward(layers, features, class_counts)
            return self.embed(backend, outputs.hidden), outputs.logits

        def activate(features: Array) -> Activations:
            embedding, logits = run(features)
            heads = {target: backend.numpy(values) for target, values in logits.items()}
            return Activations(backend.numpy(embedding), heads)

        return activate

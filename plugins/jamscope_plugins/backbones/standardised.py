"""What `mlp` and `lstm` share: inputs of any scale, one hidden vector, and a head for each target."""

from collections.abc import Callable

import attrs
import numpy as np

from jamscope.plugin import Activations, Array, Arrays, Backend, Dataset, Descent, Weights, setting
from jamscope_plugins.backbones.layers import Layers, classes_of

SAMPLE = 20_000  # examples that set the inputs' scale


@attrs.frozen(kw_only=True)
class Standardised(Descent):
    """A network whose input channels are each given a mean of 0 and a deviation of 1."""

    backends = ()
    epochs: int = setting(15, at_least=1)
    batch: int = setting(200, at_least=2)
    dropout: float = setting(0.0, at_least=0, below=1)

    def hidden(self, layers: Layers, x: Array) -> tuple[Array, Array]:
        """The embedding, and the last hidden layer."""
        raise NotImplementedError

    def fit(self, train: Dataset, validation: Dataset | None, backend: Backend, rng: np.random.Generator) -> Arrays:
        sample = train.features[:: len(train) // SAMPLE + 1].astype(np.float64)
        axes = (0, *range(2, sample.ndim))
        mean, deviation = sample.mean(axis=axes, keepdims=True), sample.std(axis=axes, keepdims=True)
        scale = {"input.mean": mean, "input.deviation": np.where(deviation > 1e-6, deviation, 1)}
        scale = {name: each.astype(np.float32) for name, each in scale.items()}
        fixed = {name: backend.asarray(each) for name, each in scale.items()}
        classes = {target: wanted.shape[1] for target, wanted in train.targets.items()}
        first = Layers(backend, dict(fixed), rng=rng)
        self._forward(first, backend.asarray(train.features[:1]), classes)

        def network(weights: Weights, features: Array, key: Array | None) -> tuple[dict[str, Array], Weights]:
            layers = Layers(backend, weights | fixed, key)
            return self._forward(layers, features, classes)[1], layers.moments

        weights = {name: backend.numpy(each) for name, each in first.weights.items() if name not in fixed}
        return self.descend(network, weights, train, validation, backend, rng) | scale

    def bind(self, weights: Arrays, backend: Backend) -> Callable[[Array], Activations]:
        layers = Layers.frozen(backend, weights)
        run = backend.jit(lambda features: self._forward(layers, features, classes_of(weights)))

        def activate(features: Array) -> Activations:
            embedding, logits = run(features)
            return Activations(backend.numpy(embedding), {name: backend.numpy(each) for name, each in logits.items()})

        return activate

    def _forward(self, layers: Layers, x: Array, classes: dict[str, int]) -> tuple[Array, dict[str, Array]]:
        embedding, last = self.hidden(layers, (x - layers.weights["input.mean"]) / layers.weights["input.deviation"])
        return embedding, {name: layers.dense(f"logits.{name}", last, count) for name, count in classes.items()}

"""The gradient loop that core offers to backbones."""

import logging
import math
from collections.abc import Callable, Iterator
from typing import Literal

import attrs
import numpy as np

from jamscope.contracts.backend import Backend, Loss, Method
from jamscope.contracts.settings import setting
from jamscope.io.progress import track
from jamscope.types.arrays import Array, Arrays, Weights
from jamscope.types.dataset import Dataset
from jamscope.types.errors import JamscopeError

log = logging.getLogger(__name__)
WARM_UP = 0.05  # of the steps, the learning rate rises, while the optimiser's moments are poor

# (weights, features, key) → each target's logits, and new values for the weights that are not
# learnt. The key seeds anything random, and is None except in a training step.
Forward = Callable[[Weights, Array, Array | None], tuple[dict[str, Array], Weights]]
Augment = Callable[[np.ndarray, np.random.Generator], np.ndarray]


@attrs.frozen(kw_only=True)
class Descent:
    """Gradient descent on the cross-entropy. Of all epochs, the best by validation is kept.

    The learning rate warms up and then falls as a cosine, or else is multiplied by `decay` after
    each epoch. A small data set gets more `epochs`, until there are `min_steps`. `regularisation`
    adds `penalty` × Σ|w| or `penalty` × Σw² over the kernels. With `label_noise` q > 0 the label's
    loss is (1 − p^q) / q (Zhang and Sabuncu, 2018), which gives up on examples that contradict the
    rest.
    """

    epochs: int = setting(10, at_least=1)
    min_steps: int = setting(200, at_least=0)
    batch: int = setting(32, at_least=2)
    learning_rate: float = setting(3e-3, above=0)
    regularisation: Literal["none", "l1", "l2"] = "none"
    penalty: float = setting(1e-4, at_least=0)
    optimiser: Method = "adam"
    decay: float | None = setting(None, above=0, at_most=1)
    clip: float | None = setting(None, above=0)
    label_noise: float = setting(0.0, at_least=0, at_most=1)

    def descend(
        self,
        network: Forward,
        weights: Arrays,
        train: Dataset,
        validation: Dataset | None,
        backend: Backend,
        rng: np.random.Generator,
        augment: Augment = lambda features, _: features,
    ) -> Arrays:
        """Trains the network from these weights, and returns the best ones."""
        epoch_steps = max(len(train) // self.batch, 1)
        epochs = max(self.epochs, math.ceil(self.min_steps / epoch_steps))
        steps = epochs * epoch_steps
        steps_between_checks = epoch_steps * math.ceil(epochs / self.epochs)
        loss = self._loss(network, backend)
        optimiser = backend.optimiser(self.optimiser, loss, weights, self.clip)
        best_accuracy = -1.0
        losses = []
        batches = _shuffled(train, epochs, epoch_steps, rng)
        for step, batch in enumerate(track(batches, "training", steps), 1):
            wanted = {name: backend.asarray(array) for name, array in batch.targets.items()}
            features = backend.asarray(augment(batch.features, rng))
            key = backend.asarray(np.array([step]))
            rate = self._learning_rate(step, steps, epoch_steps)
            losses.append(optimiser.step(rate, features, wanted, key))
            if not math.isfinite(losses[-1]):
                raise JamscopeError(
                    f"training diverged at step {step}: lower the backbone's learning_rate"
                )
            if step % steps_between_checks and step < steps:
                continue
            accuracy = 0.0
            progress = f"epoch {step // epoch_steps} of {epochs}: loss {np.mean(losses):.3f}"
            if validation:
                accuracy = self._accuracy(network, optimiser.weights, validation, backend)
                progress += f", validation accuracy {accuracy:.1%}"
            log.info("%s", progress)
            losses = []
            if accuracy >= best_accuracy:
                best_accuracy = accuracy
                weights = {name: backend.numpy(w).copy() for name, w in optimiser.weights.items()}
        return weights

    def _loss(self, network: Forward, backend: Backend) -> Loss:
        xp = backend.xp

        def size(kernel: Array) -> Array:
            return xp.sum(xp.abs(kernel) if self.regularisation == "l1" else kernel * kernel)

        def loss(
            weights: Weights, features: Array, wanted: dict[str, Array], key: Array
        ) -> tuple[Array, Weights]:
            logits, moments = network(weights, features, key)
            log_p = {name: backend.log_softmax(head) for name, head in logits.items()}
            if self.label_noise:  # (p^q − 1) / q, which tends to log p as q tends to 0
                log_p["label"] = xp.expm1(self.label_noise * log_p["label"]) / self.label_noise
            total = sum(-xp.sum(wanted[name] * log_p[name]) for name in wanted) / len(features)
            if self.regularisation != "none":
                kernels = [weight for weight in weights.values() if weight.ndim > 1]
                total += self.penalty * sum(map(size, kernels))
            return total, moments

        return loss

    def _learning_rate(self, step: int, steps: int, epoch_steps: int) -> float:
        if self.decay is not None:
            return self.learning_rate * self.decay ** ((step - 1) // epoch_steps)
        warm_up = step / steps / WARM_UP
        cosine = (1 + math.cos(math.pi * (step - 1) / steps)) / 2
        return self.learning_rate * min(warm_up, cosine)

    def _accuracy(
        self, network: Forward, weights: Weights, data: Dataset, backend: Backend
    ) -> float:
        @backend.jit
        def classify(weights: Weights, features: Array) -> Array:
            logits, _ = network(weights, features, None)
            return logits["label"]

        guesses = []
        for start in range(0, len(data), self.batch):
            features = backend.asarray(data.features[start : start + self.batch])
            guesses.append(backend.numpy(classify(weights, features)).argmax(axis=1))
        return float(np.mean(np.concatenate(guesses) == data.labels))


def _shuffled(
    data: Dataset, epochs: int, epoch_steps: int, rng: np.random.Generator
) -> Iterator[Dataset]:
    for _ in range(epochs):
        for rows in np.array_split(rng.permutation(len(data)), epoch_steps):
            yield data[rows]

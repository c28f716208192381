"""The gradient loop that core offers to backbones."""

import logging
import math
from collections.abc import Callable
from typing import Literal

import attrs
import numpy as np

from jamscope.config.settings import setting
from jamscope.errors import JamscopeError
from jamscope.learning.dataset import Dataset
from jamscope.progress import track
from jamscope.protocols import Array, Arrays, Backend, Method, Weights

log = logging.getLogger(__name__)
WARM_UP = 0.05  # the share of the steps over which the learning rate rises

# (weights, features, a random key or else None) → each target's logits, and new values for the weights that are not
# learnt. It gets a key in training only.
Network = Callable[[Weights, Array, Array | None], tuple[dict[str, Array], Weights]]


@attrs.frozen(kw_only=True)
class Descent:
    """Gradient descent on the cross-entropy. Of all epochs, the best by validation is kept.

    The learning rate warms up and then falls as a cosine, or else is multiplied by `decay` after each
    epoch. A small data set gets more `epochs`, until there are `min_steps`. `regularisation` adds
    `penalty` × Σ|w| or `penalty` × Σw² over the kernels. With `doubt` q > 0 the label's loss is
    (1 − p^q) / q (Zhang and Sabuncu, 2018), which gives up on examples that contradict the rest.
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
    doubt: float = setting(0.0, at_least=0, at_most=1)

    def descend(
        self,
        network: Network,
        weights: Arrays,
        train: Dataset,
        validation: Dataset | None,
        backend: Backend,
        rng: np.random.Generator,
        augment: Callable[[np.ndarray, np.random.Generator], np.ndarray] = lambda features, _: features,
    ) -> Arrays:
        xp = backend.xp

        def loss(weights: Weights, features: Array, wanted: dict[str, Array], key: Array) -> tuple[Array, Weights]:
            logits, moments = network(weights, features, key)
            logs = {name: backend.log_softmax(each) for name, each in logits.items()}
            if self.doubt:
                logs["label"] = xp.expm1(self.doubt * logs["label"]) / self.doubt
            total = sum(-xp.sum(wanted[name] * logs[name]) for name in wanted) / len(features)
            if self.regularisation != "none":
                kernels = [weight for weight in weights.values() if weight.ndim > 1]
                total += self.penalty * sum(
                    xp.sum(xp.abs(k) if self.regularisation == "l1" else k * k) for k in kernels
                )
            return total, moments

        per_epoch = max(len(train) // self.batch, 1)
        epochs = max(self.epochs, math.ceil(self.min_steps / per_epoch))
        steps, optimiser = epochs * per_epoch, backend.optimiser(self.optimiser, loss, weights, self.clip)
        order = (rows for _ in range(epochs) for rows in np.array_split(rng.permutation(len(train)), per_epoch))
        best, losses = (-1.0, weights), []
        for step, rows in enumerate(track(order, "training", steps), 1):
            part = train[rows]
            wanted = {name: backend.asarray(each) for name, each in part.targets.items()}
            features, key = backend.asarray(augment(part.features, rng)), backend.asarray(np.array([step]))
            losses.append(optimiser.step(self._rate(step, steps, per_epoch), features, wanted, key))
            if not math.isfinite(losses[-1]):
                raise JamscopeError(f"training diverged at step {step}: lower the backbone's learning_rate")
            if step % (per_epoch * math.ceil(epochs / self.epochs)) == 0 or step == steps:
                accuracy = self._accuracy(network, optimiser.weights, validation, backend) if validation else 0.0
                measured = f", validation accuracy {accuracy:.1%}" if validation else ""
                log.info("epoch %d of %d: loss %.3f%s", step // per_epoch, epochs, np.mean(losses), measured)
                losses = []
                if accuracy >= best[0]:
                    best = accuracy, {name: backend.numpy(each).copy() for name, each in optimiser.weights.items()}
        return best[1]

    def _rate(self, step: int, steps: int, per_epoch: int) -> float:
        if self.decay is not None:
            return self.learning_rate * self.decay ** ((step - 1) // per_epoch)
        return self.learning_rate * min(step / steps / WARM_UP, (1 + math.cos(math.pi * (step - 1) / steps)) / 2)

    def _accuracy(self, network: Network, weights: Weights, data: Dataset, backend: Backend) -> float:
        classify = backend.jit(lambda weights, features: network(weights, features, None)[0]["label"])
        parts = (data.features[start : start + self.batch] for start in range(0, len(data), self.batch))
        guesses = np.concatenate([backend.numpy(classify(weights, backend.asarray(part))) for part in parts])
        return float(np.mean(guesses.argmax(axis=1) == data.labels))

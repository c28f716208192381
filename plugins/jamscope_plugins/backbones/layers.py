"""Layers over one flat dictionary of weights, written once for every backend."""

import attrs
import numpy as np

from jamscope import Array, Arrays, Backend, Weights

EPSILON = 1e-5
MOMENTUM = 0.1


@attrs.define
class Layers:
    """One pass through a network. A layer `x` has `x.kernel`, and either `x.bias` or batch norm's four arrays.

    With an `rng`, layers that have no weights yet draw them: so one pass builds the network.
    While `training`, `moments` gathers batch norm's new running means and variances.
    """

    backend: Backend
    weights: Weights
    training: bool = False
    rng: np.random.Generator | None = None
    moments: Weights = attrs.field(factory=dict)

    def conv(self, name: str, x: Array, width: int, size: int, stride: int = 1, scale: float = 1.0) -> Array:
        """A convolution with batch norm, whose scale starts at `scale`."""
        self._draw(name, (width, x.shape[1], size, size), scale=scale, shift=0, mean=0, variance=1)
        bias = self.weights.get(f"{name}.bias")
        y = self.backend.conv(x, self.weights[f"{name}.kernel"], bias, stride)
        return y if bias is not None else self._norm(name, y)

    def dense(self, name: str, x: Array, width: int) -> Array:
        self._draw(name, (width, x.shape[1]), bias=0)
        return x @ self.weights[f"{name}.kernel"].T + self.weights[f"{name}.bias"]

    def normed_dense(self, name: str, x: Array, width: int) -> Array:
        return self.conv(name, x[:, :, None, None], width, 1, scale=3.0)[:, :, 0, 0]

    def _norm(self, name: str, x: Array) -> Array:
        scale, shift, mean, variance = (self.weights[f"{name}.{key}"] for key in ("scale", "shift", "mean", "variance"))
        if not self.training:
            gain = scale / (variance + EPSILON) ** 0.5
            return x * gain[:, None, None] + (shift - mean * gain)[:, None, None]
        y, batch_mean, batch_variance = self.backend.batch_norm(x, scale, shift, EPSILON)
        self.moments[f"{name}.mean"] = mean + MOMENTUM * (batch_mean - mean)
        self.moments[f"{name}.variance"] = variance + MOMENTUM * (batch_variance - variance)
        return y

    def _draw(self, name: str, shape: tuple[int, ...], **vectors: float) -> None:
        if self.rng and f"{name}.kernel" not in self.weights:
            drawn = {key: np.full(shape[0], value) for key, value in vectors.items()}
            drawn["kernel"] = self.rng.normal(0, np.prod(shape[1:]) ** -0.5, shape)
            self.weights |= {f"{name}.{key}": self.backend.asarray(v.astype(np.float32)) for key, v in drawn.items()}


def fold(weights: Arrays) -> Arrays:
    """The same network for inference, with each batch norm folded into its kernel and a bias."""
    folded = dict(weights)
    for name in [key.removesuffix(".scale") for key in weights if key.endswith(".scale")]:
        scale, shift, mean, variance = (folded.pop(f"{name}.{key}") for key in ("scale", "shift", "mean", "variance"))
        gain = scale / np.sqrt(variance + EPSILON)
        folded[f"{name}.kernel"] = weights[f"{name}.kernel"] * gain[:, None, None, None]
        folded[f"{name}.bias"] = shift - mean * gain
    return folded

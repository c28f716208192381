"""Layers over one flat dictionary of weights, written once for every backend."""

import attrs
import numpy as np

from jamscope.plugin import Array, Arrays, Backend, Weights

EPSILON = 1e-5
MOMENTUM = 0.1


@attrs.define
class Layers:
    """One pass through a network. A layer `x` has `x.kernel`, and either `x.bias` or batch norm's four arrays.

    With an `rng`, layers that have no weights yet draw them: so one pass builds the network.
    Training gives a random `key`, and `moments` then gathers batch norm's new running means and variances.
    """

    backend: Backend
    weights: Weights
    key: Array | None = None
    rng: np.random.Generator | None = None
    moments: Weights = attrs.field(factory=dict)
    _dropouts: int = 0

    @classmethod
    def frozen(cls, backend: Backend, weights: Arrays) -> "Layers":
        def placed(array: np.ndarray) -> Array:
            if array.ndim < 4:
                return backend.asarray(array)
            # Channels last in memory, as convolutions want them, so that they are not laid out anew for each batch.
            return backend.xp.permute_dims(backend.asarray(array.transpose(0, 2, 3, 1)), (0, 3, 1, 2))

        return cls(backend, {name: placed(each) for name, each in fold(weights).items()})

    def conv(self, name: str, x: Array, width: int, size: int, stride: int = 1, scale: float = 1.0) -> Array:
        """A convolution with batch norm, whose scale starts at `scale`."""
        self._draw(name, (width, x.shape[1], size, size), scale=scale, shift=0, mean=0, variance=1)
        bias = self.weights.get(f"{name}.bias")
        y = self.backend.conv(x, self.weights[f"{name}.kernel"], bias, stride)
        return y if bias is not None else self._norm(name, y)

    def dense(self, name: str, x: Array, width: int) -> Array:
        self._draw(name, (width, x.shape[1]), bias=0)
        return x @ self.weights[f"{name}.kernel"].T + self.weights[f"{name}.bias"]

    def normed_dense(self, name: str, x: Array, width: int, scale: float = 3.0) -> Array:
        return self.conv(name, x[:, :, None, None], width, 1, scale=scale)[:, :, 0, 0]

    def lstm(self, name: str, x: Array, width: int) -> Array:
        """Forget gates start open, each unit with a memory of 2 to 30 steps (Tallec and Ollivier, 2018)."""
        memory = np.log(np.geomspace(2, 30, width) - 1)
        self._draw(name, (4 * width, x.shape[2]), bias=np.concatenate([-memory, memory, np.zeros(2 * width)]))
        self._draw(f"{name}.recurrent", (4 * width, width))
        return self.backend.lstm(x, *(self.weights[f"{name}.{key}"] for key in ("kernel", "recurrent.kernel", "bias")))

    def dropout(self, x: Array, rate: float) -> Array:
        if self.key is None or not rate:
            return x
        self._dropouts += 1
        return self.backend.dropout(x, rate, self.key * 256 + self._dropouts)

    def _norm(self, name: str, x: Array) -> Array:
        scale, shift, mean, variance = (self.weights[f"{name}.{key}"] for key in ("scale", "shift", "mean", "variance"))
        if self.key is None:
            gain = scale / (variance + EPSILON) ** 0.5
            return x * gain[:, None, None] + (shift - mean * gain)[:, None, None]
        y, batch_mean, batch_variance = self.backend.batch_norm(x, scale, shift, EPSILON)
        self.moments[f"{name}.mean"] = mean + MOMENTUM * (batch_mean - mean)
        self.moments[f"{name}.variance"] = variance + MOMENTUM * (batch_variance - variance)
        return y

    def _draw(self, name: str, shape: tuple[int, ...], **vectors: float | np.ndarray) -> None:
        if self.rng and f"{name}.kernel" not in self.weights:
            drawn = {key: np.full(shape[0], value) for key, value in vectors.items()}
            drawn["kernel"] = self.rng.normal(0, np.prod(shape[1:]) ** -0.5, shape)
            self.weights |= {f"{name}.{key}": self.backend.asarray(v.astype(np.float32)) for key, v in drawn.items()}


def classes_of(weights: Arrays) -> dict[str, int]:
    """How many logits each target has."""
    kernels = {name: len(each) for name, each in weights.items() if name.startswith("logits.") and each.ndim > 1}
    return {name.removeprefix("logits.").removesuffix(".kernel"): count for name, count in kernels.items()}


def fold(weights: Arrays) -> Arrays:
    """The same network for inference, with each batch norm folded into its kernel and a bias."""
    folded = dict(weights)
    for name in [key.removesuffix(".scale") for key in weights if key.endswith(".scale")]:
        scale, shift, mean, variance = (folded.pop(f"{name}.{key}") for key in ("scale", "shift", "mean", "variance"))
        gain = scale / np.sqrt(variance + EPSILON)
        folded[f"{name}.kernel"] = weights[f"{name}.kernel"] * gain[:, None, None, None]
        folded[f"{name}.bias"] = shift - mean * gain
    return folded

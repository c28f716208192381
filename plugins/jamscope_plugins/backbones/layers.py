"""Layers over one flat dictionary of weights, written once for every backend."""

import attrs
import numpy as np

from jamscope.plugin import Array, Arrays, Backend, Weights

# Batch norm's two constants are the defaults of PyTorch's BatchNorm2d.
EPSILON = 1e-5
MOMENTUM = 0.1
# The seeds that each training step has to itself, one for each of its dropout layers.
SEEDS_PER_STEP = 256
# The units of a new LSTM remember for so many steps, spaced geometrically between the two.
MEMORY_STEPS = (2, 30)
# Batch norm leaves logits with a deviation of 1, at which a softmax is still nearly flat.
# The factor by which they start wider is empirical.
LOGIT_SCALE = 3.0


@attrs.define
class Layers:
    """One pass through a network.

    A layer named `x` has the array `x.kernel`, and either `x.bias` or batch norm's `x.scale`,
    `x.shift`, `x.mean` and `x.variance`.

    With an `rng`, layers that have no weights yet draw them, so one pass builds the network.
    Training gives a random `key`, and `moments` then gathers batch norm's new running means and
    variances.
    """

    backend: Backend
    weights: Weights
    key: Array | None = None
    rng: np.random.Generator | None = None
    moments: Weights = attrs.field(factory=dict)
    _dropouts: int = 0

    @classmethod
    def frozen(cls, backend: Backend, weights: Arrays) -> "Layers":
        """Layers for inference, with batch norm folded away and the weights on the device."""
        on_device = {
            name: backend.kernel(array) if array.ndim == 4 else backend.asarray(array)
            for name, array in fold(weights).items()
        }
        return cls(backend, on_device)

    def conv(
        self, name: str, x: Array, width: int, size: int, stride: int = 1, scale: float = 1.0
    ) -> Array:
        """A convolution of (N, C, H, W) to `width` channels, then batch norm.

        The kernel is `size` × `size`, and batch norm's scale starts at `scale`.
        """
        kernel_shape = (width, x.shape[1], size, size)
        self._initialise(name, kernel_shape, scale=scale, shift=0, mean=0, variance=1)
        kernel = self.weights[f"{name}.kernel"]
        folded_bias = self.weights.get(f"{name}.bias")
        y = self.backend.conv(x, kernel, folded_bias, stride)
        if folded_bias is not None:
            return y
        return self._batch_norm(name, y)

    def dense(self, name: str, x: Array, width: int) -> Array:
        """A fully connected layer, from (N, inputs) to (N, width)."""
        self._initialise(name, (width, x.shape[1]), bias=0)
        return x @ self.weights[f"{name}.kernel"].T + self.weights[f"{name}.bias"]

    def normed_dense(self, name: str, x: Array, width: int, scale: float = LOGIT_SCALE) -> Array:
        """`dense` with batch norm, which is the same as `conv` on pictures of one pixel."""
        pixels = x[:, :, None, None]
        return self.conv(name, pixels, width, size=1, scale=scale)[:, :, 0, 0]

    def lstm(self, name: str, x: Array, width: int) -> Array:
        """An LSTM layer, from (N, steps, inputs) to (N, steps, width).

        The gates start as in Tallec and Ollivier (2018). A forget gate with a bias of log(T − 1)
        keeps 1 − 1/T of its cell at each step, and so remembers for about T steps.
        """
        forget_bias = np.log(np.geomspace(*MEMORY_STEPS, width) - 1)
        # The four gates are stacked in the order input, forget, candidate, output.
        initial_bias = np.concatenate([-forget_bias, forget_bias, np.zeros(2 * width)])
        self._initialise(name, (4 * width, x.shape[2]), bias=initial_bias)
        self._initialise(f"{name}.recurrent", (4 * width, width))
        kernel = self.weights[f"{name}.kernel"]
        recurrent = self.weights[f"{name}.recurrent.kernel"]
        return self.backend.lstm(x, kernel, recurrent, self.weights[f"{name}.bias"])

    def dropout(self, x: Array, rate: float) -> Array:
        """Zeroes the share `rate` of `x`, in training only."""
        if self.key is None or not rate:
            return x
        self._dropouts += 1
        seed = self.key * SEEDS_PER_STEP + self._dropouts
        return self.backend.dropout(x, rate, seed)

    def _batch_norm(self, name: str, x: Array) -> Array:
        scale = self.weights[f"{name}.scale"]
        shift = self.weights[f"{name}.shift"]
        mean = self.weights[f"{name}.mean"]
        variance = self.weights[f"{name}.variance"]
        if self.key is None:
            gain = scale / (variance + EPSILON) ** 0.5
            offset = shift - mean * gain
            return x * gain[:, None, None] + offset[:, None, None]
        y, batch_mean, batch_variance = self.backend.batch_norm(x, scale, shift, EPSILON)
        self.moments[f"{name}.mean"] = mean + MOMENTUM * (batch_mean - mean)
        self.moments[f"{name}.variance"] = variance + MOMENTUM * (batch_variance - variance)
        return y

    def _initialise(
        self, name: str, kernel_shape: tuple[int, ...], **vectors: float | np.ndarray
    ) -> None:
        """Gives a new layer a random kernel, and `vectors` that have one value for each output.

        The kernel's variance is 1 / fan-in, so that an output varies as much as one input does.
        """
        if self.rng is None or f"{name}.kernel" in self.weights:
            return
        outputs = kernel_shape[0]
        fan_in = np.prod(kernel_shape[1:])
        arrays = {part: np.full(outputs, value) for part, value in vectors.items()}
        arrays["kernel"] = self.rng.normal(0, fan_in**-0.5, kernel_shape)
        for part, array in arrays.items():
            self.weights[f"{name}.{part}"] = self.backend.asarray(array.astype(np.float32))


def fold(weights: Arrays) -> Arrays:
    """The same network for inference, with each batch norm folded into its kernel and a bias.

    With gain = scale / √(variance + ε), batch norm turns Kx into gain × (Kx − mean) + shift,
    which is (gain × K)x + (shift − mean × gain).
    """
    folded = dict(weights)
    normed_layers = [name.removesuffix(".scale") for name in weights if name.endswith(".scale")]
    for layer in normed_layers:
        scale = folded.pop(f"{layer}.scale")
        shift = folded.pop(f"{layer}.shift")
        mean = folded.pop(f"{layer}.mean")
        variance = folded.pop(f"{layer}.variance")
        gain = scale / np.sqrt(variance + EPSILON)
        folded[f"{layer}.kernel"] = weights[f"{layer}.kernel"] * gain[:, None, None, None]
        folded[f"{layer}.bias"] = shift - mean * gain
    return folded

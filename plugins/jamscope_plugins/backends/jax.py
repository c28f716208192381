"""Kernels and networks on JAX, which is an extra, and is imported when first needed."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

import attrs
import numpy as np

from jamscope.plugin import Array, Arrays, JamscopeError, Method, Weights

Loss = Callable[..., tuple[Array, Weights]]


@attrs.frozen
class Jax:
    """JAX, on a CPU or a CUDA GPU."""

    name = "jax"
    device: str = "cpu"

    @property
    def xp(self) -> Any:
        return _jax().numpy

    @property
    def block(self) -> int:
        return 1 << (18 if self.device == "cpu" else 22)

    def on(self, device: str) -> "Jax":
        has_gpu = _jax().default_backend() == "gpu"
        if device == "cuda" and not has_gpu:
            raise JamscopeError(
                'engine.device is "cuda", but JAX finds no GPU: install "jax[cuda12]", or set it to "auto" or "cpu"'
            )
        return Jax("cuda" if has_gpu and device != "cpu" else "cpu")

    def init_thread(self) -> None:
        """JAX queues the work of all threads on a pool of its own."""

    def padded(self, count: int) -> int:
        return 1 << (count - 1).bit_length()

    def asarray(self, array: np.ndarray) -> Array:
        return _jax().device_put(np.asarray(array), _jax().devices(self.device)[0])

    def numpy(self, array: Array) -> np.ndarray:
        return np.array(array)

    def complex(self, rails: Array) -> Array:
        return _jax().lax.complex(rails[..., 0], rails[..., 1])

    def frames(self, x: Array, length: int, hop: int) -> Array:
        count = (x.shape[-1] - length) // hop + 1
        if hop == length:
            return x[..., : count * length].reshape(*x.shape[:-1], count, length)
        return x[..., np.arange(count)[:, None] * hop + np.arange(length)]

    def power(self, z: Array) -> Array:
        return z.real**2 + z.imag**2

    def conv(self, x: Array, kernel: Array, bias: Array | None, stride: int) -> Array:
        # Channels last is the faster layout, and the compiler cancels the transposes between layers.
        x, padding = x.transpose(0, 2, 3, 1), [(kernel.shape[-1] // 2,) * 2] * 2
        y = _jax().lax.conv_general_dilated(
            x, kernel.transpose(2, 3, 1, 0), (stride, stride), padding, dimension_numbers=("NHWC", "HWIO", "NHWC")
        )
        return (y if bias is None else y + bias).transpose(0, 3, 1, 2)

    def batch_norm(self, x: Array, scale: Array, shift: Array, epsilon: float) -> tuple[Array, Array, Array]:
        x = x.transpose(0, 2, 3, 1)
        mean, variance = x.mean(axis=(0, 1, 2)), x.var(axis=(0, 1, 2))
        return ((x - mean) * (scale * (variance + epsilon) ** -0.5) + shift).transpose(0, 3, 1, 2), mean, variance

    def max_pool(self, x: Array) -> Array:
        lax = _jax().lax
        return lax.reduce_window(x, -np.inf, lax.max, (1, 1, 3, 3), (1, 1, 2, 2), [(0, 0), (0, 0), (1, 1), (1, 1)])

    def lstm(self, x: Array, kernel: Array, recurrent: Array, bias: Array) -> Array:
        xp, sigmoid = self.xp, _jax().nn.sigmoid

        def step(state: tuple[Array, Array], given: Array) -> tuple[tuple[Array, Array], Array]:
            i, f, g, o = xp.split(given + state[0] @ recurrent.T, 4, axis=1)
            cell = sigmoid(f) * state[1] + sigmoid(i) * xp.tanh(g)
            output = sigmoid(o) * xp.tanh(cell)
            return (output, cell), output

        zeros = xp.zeros_like(x, shape=(len(x), recurrent.shape[1]))
        return _jax().lax.scan(step, (zeros, zeros), x.swapaxes(0, 1) @ kernel.T + bias)[1].swapaxes(0, 1)

    def dropout(self, x: Array, rate: float, key: Array) -> Array:
        random = _jax().random
        return x * random.bernoulli(random.key(key.reshape(())), 1 - rate, x.shape) / (1 - rate)

    def relu(self, x: Array) -> Array:
        return _jax().nn.relu(x)

    def log_softmax(self, x: Array) -> Array:
        return _jax().nn.log_softmax(x)

    def jit(self, function: Callable[..., Any]) -> Callable[..., Any]:
        return _jax().jit(_exact(function))

    def optimiser(self, method: Method, loss: Loss, weights: Arrays, clip: float | None) -> "Optimiser":
        import optax

        # PyTorch's constants, so that a pipeline trains alike on both.
        rule = {
            "adam": optax.scale_by_adam,
            "sgd": partial(optax.trace, 0.9),
            "rmsprop": partial(optax.scale_by_rms, 0.99, eps_in_sqrt=False),
            "adagrad": partial(optax.scale_by_rss, 0.0, 1e-20),
        }[method]()
        rule = optax.chain(optax.clip_by_global_norm(clip), rule) if clip else rule

        def step(weights: Weights, state: Any, learning_rate: float, *data: Array) -> tuple[Weights, Any, Array]:
            (value, replaced), gradients = _jax().value_and_grad(loss, has_aux=True)(weights, *data)
            moves, state = rule.update(gradients, state)
            return {name: each - learning_rate * moves[name] for name, each in weights.items()} | replaced, state, value

        learnt = {name: self.asarray(each) for name, each in weights.items()}
        return Optimiser(learnt, rule.init(learnt), self.jit(step))


@attrs.define
class Optimiser:
    weights: Weights
    _state: Any
    _step: Callable[..., tuple[Weights, Any, Array]]

    def step(self, learning_rate: float, *data: Array) -> float:
        self.weights, self._state, value = self._step(self.weights, self._state, learning_rate, *data)
        return float(value)


def _exact(function: Callable[..., Any]) -> Callable[..., Any]:
    """In float32: a GPU's default, TF32, would move the embedding that deciders measure."""
    return _jax().default_matmul_precision("highest")(lambda *arrays: function(*arrays))


def _jax() -> Any:
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # or it takes most of a GPU's memory
    try:
        import jax
    except ImportError as error:
        raise JamscopeError(
            'the jax backend is an extra: run pip install ".[jax]" in jamscope\'s folder, or set backend = "torch"'
        ) from error
    return jax

"""Kernels and networks on JAX, which is an extra, and is imported when first needed."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

import attrs
import numpy as np

from jamscope.plugin import Array, Arrays, Backend, JamscopeError, Loss, Method, Weights
from jamscope_plugins.backends.constants import CPU_BLOCK, GPU_BLOCK, SGD_MOMENTUM

# These make optax's rules the same as PyTorch's defaults, so that a pipeline trains alike on both.
RMSPROP_DECAY = 0.99
ADAGRAD_EPSILON = 1e-20  # optax adds it under the square root, and PyTorch adds 1e-10 outside

LSTMState = tuple[Array, Array]  # the output and the cell, each (N, width)


@attrs.frozen
class Jax(Backend):
    """JAX, on a CPU or a CUDA GPU."""

    name = "jax"
    device: str = "cpu"

    @property
    def xp(self) -> Any:
        return _jax().numpy

    @property
    def block(self) -> int:
        return CPU_BLOCK if self.device == "cpu" else GPU_BLOCK

    def on(self, device: str) -> "Jax":
        has_gpu = _jax().default_backend() == "gpu"
        if device == "cuda" and not has_gpu:
            raise JamscopeError(
                'engine.device is "cuda", but JAX finds no GPU: '
                'install "jax[cuda12]", or set it to "auto" or "cpu"'
            )
        backend = attrs.evolve(self, device="cuda" if has_gpu and device != "cpu" else "cpu")
        backend._keep_float32()
        return backend

    def init_thread(self) -> None:
        """JAX queues the work of all threads on a pool of its own."""
        self._keep_float32()  # a worker's process gets the backend ready made

    def _keep_float32(self) -> None:
        """A GPU's default, TF32, would move the features and the embedding."""
        if self.device == "cuda":
            _jax().config.update("jax_default_matmul_precision", "highest")

    def padded(self, count: int) -> int:
        """The next power of two, because JAX compiles anew for each shape."""
        return 1 << (count - 1).bit_length()

    def asarray(self, array: np.ndarray) -> Array:
        jax = _jax()
        device = jax.devices(self.device)[0]
        return jax.device_put(np.asarray(array), device)

    def numpy(self, array: Array) -> np.ndarray:
        return np.array(array)

    def complex(self, iq: Array) -> Array:
        return _jax().lax.complex(iq[..., 0], iq[..., 1])

    def frames(self, x: Array, length: int, hop: int) -> Array:
        count = (x.shape[-1] - length) // hop + 1
        if hop == length:
            return x[..., : count * length].reshape(*x.shape[:-1], count, length)
        starts = np.arange(count) * hop
        return x[..., starts[:, None] + np.arange(length)]

    def power(self, z: Array) -> Array:
        return z.real**2 + z.imag**2

    def conv(self, x: Array, kernel: Array, bias: Array | None, stride: int) -> Array:
        margin = kernel.shape[-1] // 2
        y = _jax().lax.conv_general_dilated(
            _channels_last(x),
            kernel.transpose(2, 3, 1, 0),
            window_strides=(stride, stride),
            padding=[(margin, margin), (margin, margin)],
            dimension_numbers=("NHWC", "HWIO", "NHWC"),
        )
        if bias is not None:
            y = y + bias
        return _channels_first(y)

    def batch_norm(
        self, x: Array, scale: Array, shift: Array, epsilon: float
    ) -> tuple[Array, Array, Array]:
        x = _channels_last(x)
        mean = x.mean(axis=(0, 1, 2))
        variance = x.var(axis=(0, 1, 2))
        centred = x - mean
        gain = scale * (variance + epsilon) ** -0.5
        return _channels_first(centred * gain + shift), mean, variance

    def max_pool(self, x: Array) -> Array:
        lax = _jax().lax
        return lax.reduce_window(
            x,
            init_value=-np.inf,
            computation=lax.max,
            window_dimensions=(1, 1, 3, 3),
            window_strides=(1, 1, 2, 2),
            padding=[(0, 0), (0, 0), (1, 1), (1, 1)],
        )

    def lstm(self, x: Array, kernel: Array, recurrent: Array, bias: Array) -> Array:
        xp = self.xp
        sigmoid = _jax().nn.sigmoid

        def step(state: LSTMState, projected_input: Array) -> tuple[LSTMState, Array]:
            output, cell = state
            gates = projected_input + output @ recurrent.T
            input_gate, forget_gate, candidate, output_gate = xp.split(gates, 4, axis=1)
            cell = sigmoid(forget_gate) * cell + sigmoid(input_gate) * xp.tanh(candidate)
            output = sigmoid(output_gate) * xp.tanh(cell)
            return (output, cell), output

        width = recurrent.shape[1]
        zeros = xp.zeros_like(x, shape=(len(x), width))
        # `scan` runs along the first axis, so the steps go there.
        projected_inputs = x.swapaxes(0, 1) @ kernel.T + bias
        _last_state, outputs = _jax().lax.scan(step, (zeros, zeros), projected_inputs)
        return outputs.swapaxes(0, 1)

    def dropout(self, x: Array, rate: float, key: Array) -> Array:
        random = _jax().random
        seed = key.reshape(())
        kept = random.bernoulli(random.key(seed), 1 - rate, x.shape)
        return x * kept / (1 - rate)

    def relu(self, x: Array) -> Array:
        return _jax().nn.relu(x)

    def log_softmax(self, x: Array) -> Array:
        return _jax().nn.log_softmax(x)

    def jit(self, function: Callable[..., Any]) -> Callable[..., Any]:
        return _jax().jit(function)

    def optimiser(
        self, method: Method, loss: Loss, weights: Arrays, clip: float | None
    ) -> "Optimiser":
        update_rule = _update_rule(method, clip)
        loss_and_gradients = _jax().value_and_grad(loss, has_aux=True)

        def step(
            weights: Weights, state: Any, learning_rate: float, *data: Array
        ) -> tuple[Weights, Any, Array]:
            (value, running_moments), gradients = loss_and_gradients(weights, *data)
            updates, state = update_rule.update(gradients, state)
            stepped = {name: weights[name] - learning_rate * updates[name] for name in weights}
            return stepped | running_moments, state, value

        parameters = {name: self.asarray(array) for name, array in weights.items()}
        return Optimiser(parameters, update_rule.init(parameters), self.jit(step))


@attrs.define
class Optimiser:
    """The weights in training, optax's state, and the compiled step that updates both."""

    weights: Weights
    _state: Any
    _step: Callable[..., tuple[Weights, Any, Array]]

    def step(self, learning_rate: float, *data: Array) -> float:
        self.weights, self._state, loss = self._step(
            self.weights, self._state, learning_rate, *data
        )
        return float(loss)


def _update_rule(method: Method, clip: float | None) -> Any:
    """The optax transformation from gradients to updates, before the learning rate scales them."""
    import optax

    rules = {
        "adam": optax.scale_by_adam,
        "sgd": partial(optax.trace, decay=SGD_MOMENTUM),
        "rmsprop": partial(optax.scale_by_rms, decay=RMSPROP_DECAY, eps_in_sqrt=False),
        "adagrad": partial(optax.scale_by_rss, initial_accumulator_value=0.0, eps=ADAGRAD_EPSILON),
    }
    rule = rules[method]()
    if clip:
        return optax.chain(optax.clip_by_global_norm(clip), rule)
    return rule


def _channels_last(pictures: Array) -> Array:
    """NCHW to NHWC, the faster layout. The compiler cancels the transposes between layers."""
    return pictures.transpose(0, 2, 3, 1)


def _channels_first(pictures: Array) -> Array:
    return pictures.transpose(0, 3, 1, 2)


def _jax() -> Any:
    # Otherwise JAX takes most of a GPU's memory when it starts.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    try:
        import jax
    except ImportError as error:
        raise JamscopeError(
            'the jax backend is an extra: run pip install ".[jax]" in jamscope\'s folder, '
            'or set backend = "torch"'
        ) from error
    return jax

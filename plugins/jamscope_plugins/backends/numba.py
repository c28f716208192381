"""Trained networks on NumPy and compiled loops, which start much sooner than PyTorch or JAX."""

from collections.abc import Callable
from typing import Any, NoReturn

import attrs
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from jamscope.plugin import Array, Arrays, Backend, JamscopeError, Loss, Method
from jamscope_plugins.backends.constants import CPU_BLOCK
from jamscope_plugins.kernels.convolution import convolve, measure_variances
from jamscope_plugins.kernels.vectors import LANES

PICTURE = (2, 3)  # the axes of its rows and columns


@attrs.frozen
class Numba(Backend):
    """NumPy and compiled loops, on a CPU. It runs models, and does not train them."""

    name = "numba"
    trains = False
    device = "cpu"
    block = CPU_BLOCK

    @property
    def xp(self) -> Any:
        return np

    def on(self, device: str) -> "Numba":
        if device == "cuda":
            raise JamscopeError('numba runs on no GPU: set engine.backend to "torch" or "jax"')
        return self

    def padded(self, count: int) -> int:
        return count

    def asarray(self, array: np.ndarray) -> Array:
        return np.asarray(array)

    def numpy(self, array: Array) -> np.ndarray:
        return np.asarray(array)

    def complex(self, iq: Array) -> Array:
        return np.ascontiguousarray(iq).view(np.complex64)[..., 0]

    def frames(self, x: Array, length: int, hop: int) -> Array:
        return sliding_window_view(x, length, axis=-1)[..., ::hop, :]

    def power(self, z: Array) -> Array:
        return z.real**2 + z.imag**2

    def kernel(self, array: np.ndarray) -> Array:
        """With its output channels last in memory."""
        return np.ascontiguousarray(array.transpose(2, 3, 1, 0)).transpose(3, 2, 0, 1)

    def conv(self, x: Array, kernel: Array, bias: Array | None, stride: int) -> Array:
        width, channels, *kernel_sides = kernel.shape
        margins = 2 * (kernel_sides[-1] // 2)
        sides = [
            (side + margins - own) // stride + 1
            for side, own in zip(x.shape[2:], kernel_sides, strict=True)
        ]
        if channels != x.shape[1] or min(sides) < 1:  # the compiled loop checks nothing
            raise ValueError(f"a kernel {kernel.shape} does not fit pictures {x.shape}")
        bias = _filling_a_vector(np.zeros(width) if bias is None else bias)
        y = np.empty((len(x), *sides, len(bias)), np.float32)
        pictures = np.ascontiguousarray(x.transpose(0, 2, 3, 1), np.float32)
        convolve(pictures, _filling_a_vector(kernel.transpose(2, 3, 1, 0)), bias, stride, y)
        return y[..., :width].transpose(0, 3, 1, 2)

    def variances(self, x: Array) -> Array:
        count, width = x.shape[:2]
        pixels = _filling_a_vector(x.transpose(0, 2, 3, 1).reshape(count, -1, width))
        variances = np.empty((count, pixels.shape[2]), np.float32)
        measure_variances(pixels, variances)
        return variances[:, :width]

    def batch_norm(
        self, x: Array, scale: Array, shift: Array, epsilon: float
    ) -> tuple[Array, Array, Array]:
        mean = x.mean(axis=(0, *PICTURE))
        variance = x.var(axis=(0, *PICTURE))
        gain = scale / np.sqrt(variance + epsilon)
        return x * gain[:, None, None] + (shift - mean * gain)[:, None, None], mean, variance

    def max_pool(self, x: Array) -> Array:
        y = np.pad(x, [(0, 0), (0, 0), (1, 1), (1, 1)], constant_values=-np.inf)
        y = np.maximum(np.maximum(y[:, :, :-2:2], y[:, :, 1:-1:2]), y[:, :, 2::2])
        return np.maximum(np.maximum(y[..., :-2:2], y[..., 1:-1:2]), y[..., 2::2])

    def lstm(self, x: Array, kernel: Array, recurrent: Array, bias: Array) -> Array:
        output = cell = np.zeros((len(x), recurrent.shape[1]), x.dtype)
        outputs = []
        for projected_input in x.swapaxes(0, 1) @ kernel.T + bias:
            gates = projected_input + output @ recurrent.T
            input_gate, forget_gate, candidate, output_gate = np.split(gates, 4, axis=1)
            cell = _sigmoid(forget_gate) * cell + _sigmoid(input_gate) * np.tanh(candidate)
            output = _sigmoid(output_gate) * np.tanh(cell)
            outputs.append(output)
        return np.stack(outputs, axis=1)

    def dropout(self, x: Array, rate: float, key: Array) -> NoReturn:
        raise NotImplementedError

    def relu(self, x: Array) -> Array:
        return np.maximum(x, 0)

    def log_softmax(self, x: Array) -> Array:
        shifted = x - x.max(axis=-1, keepdims=True)
        return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))

    def jit(self, function: Callable[..., Any]) -> Callable[..., Any]:
        return function

    def optimiser(
        self, method: Method, loss: Loss, weights: Arrays, clip: float | None
    ) -> NoReturn:
        raise NotImplementedError


def _filling_a_vector(array: np.ndarray) -> np.ndarray:
    """Contiguous float32, with zeros added if its last axis is shorter than that."""
    if array.shape[-1] < LANES:
        array = np.pad(array, [(0, 0)] * (array.ndim - 1) + [(0, LANES - array.shape[-1])])
    return np.ascontiguousarray(array, np.float32)


def _sigmoid(x: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(x / 2)) / 2

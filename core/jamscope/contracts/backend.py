"""Where kernels and networks run."""

from collections.abc import Callable
from typing import Any, Literal, Protocol

import numpy as np

from jamscope.types.arrays import Array, Arrays, Weights

Method = Literal["adam", "sgd", "rmsprop", "adagrad"]  # sgd has a momentum of 0.9
# (weights, *data) → the loss, and new values for the weights that are not learnt
Loss = Callable[..., tuple[Array, Weights]]


class Optimiser(Protocol):
    """A network's `weights` in training, and the rule that updates them."""

    weights: Weights

    def step(self, learning_rate: float, *data: Array) -> float:
        """Takes one gradient step, and returns the loss."""


class Backend(Protocol):
    """The few operations that kernels and networks are written against. Pictures are NCHW."""

    name: str
    trains: bool = True  # if not, it is never asked for `dropout` or an `optimiser`

    def __hash__(self) -> int: ...

    @property
    def device(self) -> str:
        """`cpu` or `cuda`."""

    @property
    def xp(self) -> Any:
        """A namespace that follows the Python array API standard."""

    @property
    def block(self) -> int:
        """How many values it is best given at once: what fits a CPU's cache, or fills a GPU."""

    def on(self, device: str) -> "Backend":
        """This backend on `auto`, `cpu` or `cuda`. A missing device is an error."""

    def init_thread(self) -> None:
        """Called once by each of several threads that will use the backend side by side."""
        return

    def padded(self, count: int) -> int:
        """The size to fill a batch up to. A backend that compiles for each shape wants few."""

    def asarray(self, array: np.ndarray) -> Array: ...

    def numpy(self, array: Array) -> np.ndarray: ...

    def complex(self, iq: Array) -> Array:
        """float32 (..., 2) to complex64 (...)."""

    def frames(self, x: Array, length: int, hop: int) -> Array:
        """(..., samples) to (..., frames, length)."""

    def power(self, z: Array) -> Array:
        """|z|²."""

    def conv(self, x: Array, kernel: Array, bias: Array | None, stride: int) -> Array:
        """A 2-D correlation, padded with kernel // 2 zeros on every side."""

    def kernel(self, array: np.ndarray) -> Array:
        """`asarray` for a trained kernel, which may be laid out in memory as suits `conv`."""
        return self.asarray(array)

    def variances(self, x: Array) -> Array:
        """(N, channels): of each channel over its picture."""
        squares = x - self.xp.mean(x, axis=(2, 3), keepdims=True)
        squares *= squares  # in place, which saves a copy of the pictures
        return self.xp.mean(squares, axis=(2, 3))

    def batch_norm(
        self, x: Array, scale: Array, shift: Array, epsilon: float
    ) -> tuple[Array, Array, Array]:
        """`x` standardised by channel, and the batch's means and variances."""

    def max_pool(self, x: Array) -> Array:
        """Over 3×3, with stride 2 and padding 1."""

    def lstm(self, x: Array, kernel: Array, recurrent: Array, bias: Array) -> Array:
        """(N, steps, inputs) to (N, steps, width). The weights' rows are the gates i, f, g, o."""

    def dropout(self, x: Array, rate: float, key: Array) -> Array:
        """Zeroes this share of `x` and scales up the rest. The whole number `key` is the seed."""

    def relu(self, x: Array) -> Array: ...

    def log_softmax(self, x: Array) -> Array: ...

    def jit(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """The same function of arrays, made as fast as may be, without gradients."""

    def optimiser(
        self, method: Method, loss: Loss, weights: Arrays, clip: float | None
    ) -> Optimiser:
        """A gradient whose norm is over `clip` is scaled down to it."""

"""Kernels and networks on PyTorch, which is imported when first needed."""

from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

from jamscope import Array, Arrays, JamscopeError, Weights


@attrs.frozen
class Torch:
    """PyTorch, on a CPU or a CUDA GPU."""

    name = "torch"
    device: str = "cpu"

    @property
    def xp(self) -> Any:
        import array_api_compat.torch

        return array_api_compat.torch

    def on(self, device: str) -> "Torch":
        has_gpu = device != "cpu" and self.xp.cuda.is_available()
        if device == "cuda" and not has_gpu:
            raise JamscopeError('engine.device is "cuda", but PyTorch finds no GPU: set it to "auto" or "cpu"')
        return Torch("cuda" if has_gpu else "cpu")

    def asarray(self, array: np.ndarray) -> Array:
        return self.xp.from_numpy(np.require(array, requirements=["C", "W"])).to(self.device)

    def numpy(self, array: Array) -> np.ndarray:
        return np.asarray(array.detach().cpu())

    def frames(self, x: Array, length: int, hop: int) -> Array:
        return x.unfold(-1, length, hop)

    def power(self, z: Array) -> Array:
        squares = self.xp.view_as_real(z).square()
        return squares[..., 0] + squares[..., 1]

    def conv(self, x: Array, kernel: Array, bias: Array | None, stride: int) -> Array:
        if kernel.shape[-1] == 1:
            # With AVX-512, PyTorch 2.13's gradient of a strided 1×1 kernel on few channels corrupts memory.
            x, stride = x[:, :, ::stride, ::stride], 1
        # Channels last is the faster layout on both kinds of device, and the result keeps it.
        kernel = kernel.to(memory_format=self.xp.channels_last)
        return self.xp.nn.functional.conv2d(x, kernel, bias, stride, kernel.shape[-1] // 2)

    def batch_norm(self, x: Array, scale: Array, shift: Array, epsilon: float) -> tuple[Array, Array, Array]:
        y, mean, inverse_deviation = self.xp.native_batch_norm(x, scale, shift, None, None, True, 0.0, epsilon)
        return y, mean, inverse_deviation**-2 - epsilon

    def max_pool(self, x: Array) -> Array:
        return self.xp.nn.functional.max_pool2d(x, 3, 2, 1)

    def relu(self, x: Array) -> Array:
        return x.relu()

    def log_softmax(self, x: Array) -> Array:
        return x.log_softmax(-1)

    def jit(self, function: Callable[..., Any]) -> Callable[..., Any]:
        return self.xp.no_grad()(function)

    def adam(self, loss: Callable[..., tuple[Array, Weights]], weights: Arrays) -> "Adam":
        return Adam(loss, {name: self.asarray(each.copy()).requires_grad_() for name, each in weights.items()})


class Adam:
    def __init__(self, loss: Callable[..., tuple[Array, Weights]], weights: Weights) -> None:
        import torch

        self.weights, self._loss = weights, loss
        self._adam = torch.optim.Adam(weights.values(), fused=True)

    def step(self, learning_rate: float, *data: Array) -> float:
        value, replaced = self._loss(self.weights, *data)
        self._adam.zero_grad()
        value.backward()
        self._adam.param_groups[0]["lr"] = learning_rate
        self._adam.step()
        self.weights.update({name: each.detach() for name, each in replaced.items()})
        return float(value.detach())

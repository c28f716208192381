"""Kernels and networks on PyTorch, which is imported when first needed."""

from collections.abc import Callable
from functools import partial
from typing import Any

import attrs
import numpy as np

from jamscope.plugin import Array, Arrays, JamscopeError, Method, Weights

Loss = Callable[..., tuple[Array, Weights]]


@attrs.frozen
class Torch:
    """PyTorch, on a CPU or a CUDA GPU."""

    name = "torch"
    device: str = "cpu"

    @property
    def xp(self) -> Any:
        import array_api_compat.torch

        return array_api_compat.torch

    @property
    def block(self) -> int:
        return 1 << (18 if self.device == "cpu" else 22)

    def on(self, device: str) -> "Torch":
        has_gpu = device != "cpu" and self.xp.cuda.is_available()
        if device == "cuda" and not has_gpu:
            raise JamscopeError('engine.device is "cuda", but PyTorch finds no GPU: set it to "auto" or "cpu"')
        if has_gpu:  # TF32 would move the embedding that deciders measure
            self.xp.backends.cudnn.allow_tf32 = False
        return Torch("cuda" if has_gpu else "cpu")

    def init_thread(self) -> None:
        import threadpoolctl

        self.xp.get_num_threads()  # PyTorch sets a thread's limit on first use, which must not come after ours
        threadpoolctl.threadpool_limits(1, "openmp")
        if self.device == "cuda":  # a stream of its own, so that its transfers overlap the others' kernels
            self.xp.cuda.set_stream(self.xp.cuda.Stream())

    def padded(self, count: int) -> int:
        return count

    def asarray(self, array: np.ndarray) -> Array:
        return self.xp.from_numpy(np.require(array, requirements=["C", "W"])).to(self.device)

    def numpy(self, array: Array) -> np.ndarray:
        return np.asarray(array.detach().cpu())

    def complex(self, rails: Array) -> Array:
        return self.xp.view_as_complex(rails)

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

    def lstm(self, x: Array, kernel: Array, recurrent: Array, bias: Array) -> Array:
        state, weights = x.new_zeros(1, len(x), recurrent.shape[1]), [kernel, recurrent, bias, self.xp.zeros_like(bias)]
        return self.xp.lstm(x, (state, state), weights, True, 1, 0.0, self.xp.is_grad_enabled(), False, True)[0]

    def dropout(self, x: Array, rate: float, key: Array) -> Array:
        chance = self.xp.Generator(self.device).manual_seed(int(key))
        return x * (self.xp.rand(x.shape, generator=chance, device=self.device) >= rate) / (1 - rate)

    def relu(self, x: Array) -> Array:
        return x.relu()

    def log_softmax(self, x: Array) -> Array:
        return x.log_softmax(-1)

    def jit(self, function: Callable[..., Any]) -> Callable[..., Any]:
        return self.xp.no_grad()(function)

    def optimiser(self, method: Method, loss: Loss, weights: Arrays, clip: float | None) -> "Optimiser":
        learnt = {name: self.asarray(each.copy()).requires_grad_() for name, each in weights.items()}
        optim = self.xp.optim
        make = {
            "adam": partial(optim.Adam, fused=True),
            "sgd": partial(optim.SGD, momentum=0.9),
            "rmsprop": optim.RMSprop,
            "adagrad": optim.Adagrad,
        }[method]
        return Optimiser(learnt, loss, make(learnt.values()), clip)


@attrs.define
class Optimiser:
    weights: Weights
    _loss: Loss
    _method: Any
    _clip: float | None

    def step(self, learning_rate: float, *data: Array) -> float:
        import torch

        value, replaced = self._loss(self.weights, *data)
        self._method.zero_grad()
        value.backward()
        if self._clip:
            torch.nn.utils.clip_grad_norm_(self.weights.values(), self._clip)
        self._method.param_groups[0]["lr"] = learning_rate
        self._method.step()
        self.weights.update({name: each.detach() for name, each in replaced.items()})
        return float(value.detach())

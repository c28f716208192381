"""Kernels and networks on PyTorch, which is imported when first needed."""

from collections.abc import Callable
from functools import partial
from typing import Any

import attrs
import numpy as np

from jamscope.plugin import Array, Arrays, Backend, JamscopeError, Loss, Method, Weights
from jamscope_plugins.backends.constants import CPU_BLOCK, GPU_BLOCK, SGD_MOMENTUM


@attrs.frozen
class Torch(Backend):
    """PyTorch, on a CPU or a CUDA GPU."""

    name = "torch"
    device: str = "cpu"

    @property
    def xp(self) -> Any:
        import array_api_compat.torch

        return array_api_compat.torch

    @property
    def block(self) -> int:
        return CPU_BLOCK if self.device == "cpu" else GPU_BLOCK

    def on(self, device: str) -> "Torch":
        has_gpu = device != "cpu" and self.xp.cuda.is_available()
        if device == "cuda" and not has_gpu:
            raise JamscopeError(
                'engine.device is "cuda", but PyTorch finds no GPU: set it to "auto" or "cpu"'
            )
        backend = attrs.evolve(self, device="cuda" if has_gpu else "cpu")
        backend._keep_float32()
        return backend

    def init_thread(self) -> None:
        import threadpoolctl

        # PyTorch sets a thread's limit on first use, which must not come after ours.
        self.xp.get_num_threads()
        threadpoolctl.threadpool_limits(1, "openmp")
        if self.device == "cuda":
            # On a stream of its own, this thread's transfers overlap the others' kernels.
            self.xp.cuda.set_stream(self.xp.cuda.Stream())
        self._keep_float32()  # a worker's process gets the backend ready made

    def _keep_float32(self) -> None:
        """A GPU's default, TF32, would move the embedding that deciders measure."""
        if self.device == "cuda":
            self.xp.backends.cudnn.allow_tf32 = False

    def padded(self, count: int) -> int:
        return count

    def asarray(self, array: np.ndarray) -> Array:
        # A tensor shares the array's memory, and can be neither read-only nor reversed.
        shareable = np.require(array, requirements=["C_CONTIGUOUS", "WRITEABLE"])
        return self.xp.from_numpy(shareable).to(self.device)

    def numpy(self, array: Array) -> np.ndarray:
        return np.asarray(array.detach().cpu())

    def complex(self, iq: Array) -> Array:
        return self.xp.view_as_complex(iq)

    def frames(self, x: Array, length: int, hop: int) -> Array:
        return x.unfold(-1, length, hop)

    def power(self, z: Array) -> Array:
        squares = self.xp.view_as_real(z).square()
        return squares[..., 0] + squares[..., 1]

    def kernel(self, array: np.ndarray) -> Array:
        """With its input channels last in memory, which saves laying it out for each batch."""
        return self.asarray(array.transpose(0, 2, 3, 1)).permute(0, 3, 1, 2)

    def conv(self, x: Array, kernel: Array, bias: Array | None, stride: int) -> Array:
        size = int(kernel.shape[-1])  # in a trace it would be a tensor
        if size == 1:
            # With AVX-512, PyTorch 2.13's gradient of a strided 1×1 kernel on few channels
            # corrupts memory. Slicing first gives the same result without a stride.
            x = x[:, :, ::stride, ::stride]
            stride = 1
        # Channels last is the faster layout on both kinds of device, and the result keeps it.
        kernel = kernel.to(memory_format=self.xp.channels_last)
        return self.xp.nn.functional.conv2d(x, kernel, bias, stride, padding=size // 2)

    def batch_norm(
        self, x: Array, scale: Array, shift: Array, epsilon: float
    ) -> tuple[Array, Array, Array]:
        y, mean, inverse_deviation = self.xp.native_batch_norm(
            x,
            weight=scale,
            bias=shift,
            running_mean=None,
            running_var=None,
            training=True,
            momentum=0.0,
            eps=epsilon,
        )
        # PyTorch returns 1 / √(variance + ε).
        variance = inverse_deviation**-2 - epsilon
        return y, mean, variance

    def max_pool(self, x: Array) -> Array:
        return self.xp.nn.functional.max_pool2d(x, kernel_size=3, stride=2, padding=1)

    def lstm(self, x: Array, kernel: Array, recurrent: Array, bias: Array) -> Array:
        width = recurrent.shape[1]
        zero_state = x.new_zeros(1, x.shape[0], width)  # a trace would take len(x) for a constant
        # PyTorch adds two biases to the gates, where one is enough.
        second_bias = self.xp.zeros_like(bias)
        outputs, _last_output, _last_cell = self.xp.lstm(
            x,
            hx=(zero_state, zero_state),
            params=[kernel, recurrent, bias, second_bias],
            has_biases=True,
            num_layers=1,
            dropout=0.0,
            train=self.xp.is_grad_enabled(),
            bidirectional=False,
            batch_first=True,
        )
        return outputs

    def dropout(self, x: Array, rate: float, key: Array) -> Array:
        generator = self.xp.Generator(self.device).manual_seed(int(key))
        kept = self.xp.rand(x.shape, generator=generator, device=self.device) >= rate
        return x * kept / (1 - rate)

    def relu(self, x: Array) -> Array:
        return x.relu()

    def log_softmax(self, x: Array) -> Array:
        return x.log_softmax(-1)

    def jit(self, function: Callable[..., Any]) -> Callable[..., Any]:
        return self.xp.no_grad()(function)

    def optimiser(
        self, method: Method, loss: Loss, weights: Arrays, clip: float | None
    ) -> "Optimiser":
        # Steps change the tensors in place, so they must not share the caller's memory.
        parameters = {
            name: self.asarray(array.copy()).requires_grad_() for name, array in weights.items()
        }
        optim = self.xp.optim
        update_rules = {
            "adam": partial(optim.Adam, fused=True),
            "sgd": partial(optim.SGD, momentum=SGD_MOMENTUM),
            "rmsprop": optim.RMSprop,
            "adagrad": optim.Adagrad,
        }
        update_rule = update_rules[method](parameters.values())
        return Optimiser(parameters, loss, update_rule, clip)


@attrs.define
class Optimiser:
    """The weights in training, and the `torch.optim` optimiser that updates them."""

    weights: Weights
    _loss: Loss
    _update_rule: Any
    _clip: float | None

    def step(self, learning_rate: float, *data: Array) -> float:
        import torch

        loss, running_moments = self._loss(self.weights, *data)
        self._update_rule.zero_grad()
        loss.backward()
        if self._clip:
            torch.nn.utils.clip_grad_norm_(self.weights.values(), self._clip)
        self._update_rule.param_groups[0]["lr"] = learning_rate
        self._update_rule.step()
        for name, moment in running_moments.items():
            self.weights[name] = moment.detach()
        return float(loss.detach())

"""Backends: where kernels and networks run."""

import jamscope
from jamscope_plugins.backends.jax import Jax
from jamscope_plugins.backends.numba import Numba
from jamscope_plugins.backends.torch import Torch


@jamscope.hookimpl
def jamscope_backends() -> list[type]:
    return [Numba, Torch, Jax]

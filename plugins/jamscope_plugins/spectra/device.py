"""Samples go to the device as they are stored, integers too, and become complex numbers there."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np

from jamscope.plugin import Array, Backend, Window

LINE = 4  # times the power of all else: so strong a line is a signal, and no spur of the converter


@lru_cache(64)
def compiled(function: Callable[..., Any], backend: Backend, *settings: Any) -> Callable[..., Any]:
    """`function(backend, *settings, *arrays)` as a function of the arrays, compiled once for all batches."""
    return backend.jit(partial(function, backend, *settings))


def upload(windows: Sequence[Window], backend: Backend) -> Array:
    """(N, length, 2)."""
    return backend.asarray(np.stack([each.iq for each in windows]) if len(windows) > 1 else windows[0].iq[None])


def standardised(backend: Backend, rails: Array, real: bool) -> tuple[Array, Array, Array]:
    """Complex samples (N, length) with zero mean and unit power; the power that they had, in dB; and their mean's.

    The centre of a `real` recording's window is a quarter of its rate, where a mean over `LINE` is kept.
    """
    xp = backend.xp
    values = xp.astype(rails, xp.float32)
    if xp.isdtype(rails.dtype, "unsigned integer"):
        values = values - xp.iinfo(rails.dtype).max / 2
    peak = xp.max(xp.abs(values), axis=(1, 2)).clip(1e-37)  # first, so that no gain can overflow the squares
    samples = backend.complex(values * (1 / peak)[:, None, None])
    mean = xp.mean(samples, axis=1)
    if real:
        mean = mean * (backend.power(mean) <= LINE * xp.mean(backend.power(samples - mean[:, None]), axis=1))
    samples = samples - mean[:, None]
    power = xp.mean(backend.power(samples), axis=1) + 1e-20
    return samples * power[:, None] ** -0.5, 10 * xp.log10(power) + 20 * xp.log10(peak), backend.power(mean) / power

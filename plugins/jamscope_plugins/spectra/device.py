"""Samples go to the device as they are stored, integers too, and become complex numbers there."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from jamscope.plugin import Array, Backend, Window
from jamscope_plugins.spectra.cells import CARRIER_RATIO

# These keep a silent or a constant window from dividing by zero.
LEAST_PEAK = 1e-37  # its reciprocal still fits in float32
LEAST_POWER = 1e-20  # against a peak of 1


class Standardised(NamedTuple):
    """Complex `samples` (windows, length) with zero mean and unit power.

    `scale_db` (windows,) is the power that they had, in the recording's own units, and `dc`
    (windows,) is the power of the removed mean, against theirs.
    """

    samples: Array
    scale_db: Array
    dc: Array


@lru_cache(64)
def jitted(function: Callable[..., Any], backend: Backend, *settings: Any) -> Callable[..., Any]:
    """`function(backend, *settings, *arrays)` as a function of the arrays, compiled only once."""
    return backend.jit(partial(function, backend, *settings))


def on_backend(array: Array, backend: Backend) -> Array:
    """The backend's own array, given either that or a NumPy one."""
    return backend.asarray(array) if isinstance(array, np.ndarray) else array


def upload(windows: Sequence[Window], backend: Backend) -> Array:
    """I and Q (windows, length, 2), in the type in which they are stored."""
    if len(windows) == 1:
        return backend.asarray(windows[0].iq[None])  # a view, where stacking would copy
    return backend.asarray(np.stack([window.iq for window in windows]))


def standardised(backend: Backend, iq: Array, real: bool) -> Standardised:
    """From what `upload` gives. A `real` recording keeps a mean that is over `CARRIER_RATIO`."""
    xp = backend.xp
    values = xp.astype(iq, xp.float32)
    if xp.isdtype(iq.dtype, "unsigned integer"):
        values = values - xp.iinfo(iq.dtype).max / 2

    # The peak is divided out first, so that no gain can overflow the squares.
    peak = xp.max(xp.abs(values), axis=(1, 2)).clip(LEAST_PEAK)
    samples = backend.complex(values * (1 / peak)[:, None, None])

    mean = xp.mean(samples, axis=1)
    if real:
        variance = xp.mean(backend.power(samples - mean[:, None]), axis=1)
        is_offset = backend.power(mean) <= CARRIER_RATIO * variance
        mean = mean * is_offset
    samples = samples - mean[:, None]

    power = xp.mean(backend.power(samples), axis=1) + LEAST_POWER
    return Standardised(
        samples=samples * power[:, None] ** -0.5,
        scale_db=10 * xp.log10(power) + 20 * xp.log10(peak),
        dc=backend.power(mean) / power,
    )

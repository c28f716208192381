"""Weibull fits to the largest of some distances, by SciPy or by libmr.

Both fit a shape κ and a scale λ to tail − τ, where τ = min(tail) − 1:  CDF(d) = 1 − exp(−((d − τ) / λ)^κ).
"""

from collections.abc import Callable
from typing import Literal

import numpy as np

from jamscope.plugin import JamscopeError

Fitter = Literal["scipy", "libmr"]
FLAT = 1e-4  # a tail that spans less than this has no shape to fit
STEP = 1e6  # a κ that makes the CDF a step


def fit_tail(distances: np.ndarray, size: int, fitter: Fitter) -> tuple[float, float, float]:
    """(τ, λ, κ) of the `size` largest finite distances. A flat tail gives a step just past its end."""
    fit = _libmr() if fitter == "libmr" else _scipy
    tail = np.sort(distances[np.isfinite(distances)].astype(np.float64))[-size:]
    if not len(tail):
        raise JamscopeError("openmax has no finite activations to fit a label's tail on: train the model again")
    shift = float(tail[0] - 1)
    if tail[-1] - tail[0] < FLAT:  # libmr would return nonsense, and no error
        return shift, 1 + 2 * FLAT, STEP
    return shift, *fit(tail - shift)


def cdf(distances: np.ndarray, shift: np.ndarray, scale: np.ndarray, shape: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):
        return -np.expm1(-((np.maximum(distances - shift, 0) / scale) ** shape))


def _scipy(values: np.ndarray) -> tuple[float, float]:
    """The likelihood's maximum, where Σ x^κ ln x / Σ x^κ − 1/κ = mean ln x."""
    from scipy.optimize import brentq

    logs = np.log(values / values.max())
    shape = brentq(lambda k: np.average(logs, weights=np.exp(k * logs)) - 1 / k - logs.mean(), 1e-3, 1e9)
    return float(values.max() * np.mean(np.exp(shape * logs)) ** (1 / shape)), float(shape)


def _libmr() -> Callable[[np.ndarray], tuple[float, float]]:
    try:
        import libmr
    except ImportError as error:
        raise JamscopeError(
            'fitter = "libmr" needs libmr: run `pip install numpy cython setuptools wheel && '
            'pip install --no-build-isolation libmr`, or use fitter = "scipy", which gives the same fit'
        ) from error

    def fit(values: np.ndarray) -> tuple[float, float]:
        recogniser = libmr.MR()
        recogniser.fit_high(values, len(values))
        scale, shape, *_ = recogniser.get_params()
        return scale, shape

    return fit

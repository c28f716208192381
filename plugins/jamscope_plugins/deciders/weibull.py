"""Weibull fits to the largest of some distances, by SciPy or by libmr.

Both fit a shape κ and a scale λ to tail − τ, where the shift τ is libmr's, min(tail) − 1:

    CDF(d) = 1 − exp(−((d − τ) / λ)^κ)
"""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from jamscope.plugin import JamscopeError

Fitter = Literal["scipy", "libmr"]

# A tail that spans less than this has no shape to fit. libmr would return nonsense, and no error.
MIN_SPAN = 1e-4
# A flat tail, once shifted, lies between 1 and 1 + MIN_SPAN. These put a step just past it.
STEP_SCALE = 1 + 2 * MIN_SPAN
STEP_SHAPE = 1e6
# κ is sought between these. It is about 1 / the spread of ln x, so they hold it with room to spare.
SHAPE_BRACKET = (1e-3, 1e9)


class Weibull(NamedTuple):
    """τ, λ and κ."""

    shift: float
    scale: float
    shape: float


def fit_tail(distances: np.ndarray, size: int, fitter: Fitter) -> Weibull:
    """The fit to the `size` largest finite distances. A flat tail gives a step just past it."""
    fit = _load_libmr() if fitter == "libmr" else _maximum_likelihood
    finite = distances[np.isfinite(distances)].astype(np.float64)
    tail = np.sort(finite)[-size:]
    if not len(tail):
        raise JamscopeError(
            "openmax has no finite activations to fit a label's tail on: train the model again"
        )
    shift = float(tail.min() - 1)
    if np.ptp(tail) < MIN_SPAN:
        return Weibull(shift, STEP_SCALE, STEP_SHAPE)
    scale, shape = fit(tail - shift)
    return Weibull(shift, scale, shape)


def cdf(
    distances: np.ndarray, shift: np.ndarray, scale: np.ndarray, shape: np.ndarray
) -> np.ndarray:
    """The CDF at `distances`, against which the three parameters broadcast."""
    scaled = np.maximum(distances - shift, 0) / scale
    # Past a step the power overflows to infinity, which rightly gives 1.
    with np.errstate(over="ignore"):
        return -np.expm1(-(scaled**shape))


def _maximum_likelihood(values: np.ndarray) -> tuple[float, float]:
    """The λ and κ at which both derivatives of the log-likelihood are zero.

    That by λ gives λ^κ = mean x^κ. Put into that by κ, it leaves one equation to solve:

        Σ x^κ ln x / Σ x^κ − 1/κ − mean ln x = 0
    """
    # scipy.stats.weibull_min.fit searches over both parameters. It takes five times as long, and
    # stops far enough from the maximum to move OpenMax's scores by over 1e-4.
    from scipy.optimize import brentq

    # Scaling x does not change the equation, and with x ≤ 1 no power overflows.
    largest = values.max()
    logs = np.log(values / largest)

    def residual(shape: float) -> float:
        powers = np.exp(shape * logs)
        return np.average(logs, weights=powers) - 1 / shape - logs.mean()

    shape = brentq(residual, *SHAPE_BRACKET)
    mean_power = np.mean(np.exp(shape * logs))
    scale = largest * mean_power ** (1 / shape)
    return float(scale), float(shape)


def _load_libmr() -> Callable[[np.ndarray], tuple[float, float]]:
    """libmr's fit, as a function from values to λ and κ."""
    try:
        import libmr
    except ImportError as error:
        raise JamscopeError(
            'fitter = "libmr" needs libmr: run `pip install numpy cython setuptools wheel && '
            'pip install --no-build-isolation libmr`, or use fitter = "scipy", '
            "which gives the same fit"
        ) from error

    def fit(values: np.ndarray) -> tuple[float, float]:
        recogniser = libmr.MR()
        recogniser.fit_high(values, len(values))
        scale, shape, *_ = recogniser.get_params()
        return scale, shape

    return fit

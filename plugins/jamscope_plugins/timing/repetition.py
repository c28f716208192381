"""The period of a complex series, from its normalised autocorrelation.

    similarity(lag) = Re Σ y[n + lag] y*[n] / (½ Σ |y[n + lag]|² + ½ Σ |y[n]|²)

The sums run over the overlap, so the similarity is 1 at each multiple of an exact period, however
few periods there are. The period is the first peak that is nearly as high as the highest.
"""

from typing import NamedTuple

import numpy as np

from jamscope_plugins.kernels.fourier import fft, next_fast_len, rfft

LONGEST_LAG = 0.55  # as a share of the series, so that the overlap holds most of a period
# Added to the energy of the overlap, as a share of the whole. Where a signal is mostly off, an
# overlap that holds next to none of it must not count as a match.
ENERGY_GUARD = 0.05
LOBE_EDGE = 0.2  # a peak's lobe ends where the similarity falls under this share of the highest
REFINING_MULTIPLES = (2, 4, 8)  # of the period; each doubling keeps the next peak within reach
REACH, LEAST_REACH = 1 / 8, 2  # as a share of the period, and in lags: where that peak is sought
LEAST_MULTIPLE = 0.5  # of the first peak's height; under it, jitter has blurred a multiple's


class Repeat(NamedTuple):
    """A `period` in steps of the series, and the `similarity` at that lag."""

    period: float
    similarity: float


def similarities(series: np.ndarray) -> np.ndarray:
    """At each lag from 0 up to the longest. The series must not be all zeros."""
    count = len(series)
    lags = int(LONGEST_LAG * count)
    spectrum = fft(series, next_fast_len(count + lags, largest_prime=5))
    # The real part of a real sequence's inverse transform is that of its forward one.
    products = rfft(np.abs(spectrum) ** 2)[:lags].real / len(spectrum)
    power = np.abs(series) ** 2
    outside = np.cumsum(power[:lags] + power[: -lags - 1 : -1]) / 2
    total = products[0]
    overlap = (1 + ENERGY_GUARD) * total - outside
    return (1 + ENERGY_GUARD) * products / overlap


def first_repeat(similarity: np.ndarray, nearly: float) -> Repeat | None:
    """The first peak with the share `nearly` of the highest's height, past the one at lag 0."""
    first_lag = int(np.argmax(similarity < 0))
    if not first_lag:
        return None
    highest = similarity[first_lag:].max()
    if highest <= 0:
        return None
    rise = first_lag + int(np.argmax(similarity[first_lag:] >= nearly * highest))
    lobe_length = int(np.argmax(similarity[rise:] < LOBE_EDGE * highest)) or len(similarity)
    lag = rise + int(np.argmax(similarity[rise : rise + lobe_length]))
    if lag == len(similarity) - 1:
        return None
    return Repeat(_refined(similarity, lag), float(similarity[lag]))


def vertex(before: np.ndarray, peak: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Where the parabola through three equally spaced values peaks, in steps from the middle."""
    curvature = 2 * peak - before - after
    return (after - before) / (2 * curvature + np.finfo(np.float32).tiny)


def _refined(similarity: np.ndarray, lag: int) -> float:
    """The peak at m periods gives the period m times more exactly, for as long as it stands out."""
    period = lag + float(vertex(*similarity[lag - 1 : lag + 2]))
    reach = max(int(REACH * lag), LEAST_REACH)
    for multiple in REFINING_MULTIPLES:
        first = round(multiple * period) - reach
        near = similarity[first : first + 2 * reach + 1]
        if len(near) <= 2 * reach:
            break
        top = int(np.argmax(near))
        if top in (0, 2 * reach) or near[top] < LEAST_MULTIPLE * similarity[lag]:
            break
        period = (first + top + float(vertex(*near[top - 1 : top + 2]))) / multiple
    return period

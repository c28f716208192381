"""Order statistics of a few thousand values, without the overhead of NumPy's own."""

import math

import numpy as np


def ranked(values: np.ndarray, share: float) -> float:
    """The value that this share of them lie under."""
    rank = int(share * values.size)
    flat = values.flatten()
    flat.partition(rank)
    return float(flat[rank])


def median(values: np.ndarray) -> float:
    """Of an even number of values, the upper of the middle two."""
    return ranked(values, 0.5)


def noise_mean(powers: np.ndarray, share: float = 0.5) -> float:
    """From the lowest `share` of them. The power of noise has an exponential distribution."""
    return ranked(powers, share) / -math.log(1 - share)


def quantile(values: np.ndarray, share: float) -> float:
    """As np.quantile: between the two nearest values."""
    ordered = np.sort(values, axis=None)
    rank, past = divmod(share * (len(ordered) - 1), 1)
    lower, upper = ordered[int(rank)], ordered[min(int(rank) + 1, len(ordered) - 1)]
    return float(lower + past * (upper - lower))

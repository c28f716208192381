"""Order statistics of a few thousand values, without the overhead of NumPy's own."""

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

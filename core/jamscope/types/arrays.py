"""Names for arrays, by where they live."""

from typing import Any

import numpy as np

Array = Any  # a backend's own array, on its device
Weights = dict[str, Array]  # a network's weights, on the device
Arrays = dict[str, np.ndarray]  # what a component has learnt, in the form that a model stores


def to_float32(values: np.ndarray) -> np.ndarray:
    """A float32 copy of samples. Unsigned integers have their zero in the middle of their range."""
    if values.dtype.kind == "u":
        middle = np.iinfo(values.dtype).max / 2
        values = np.subtract(values, middle, dtype=float)
    return values.astype(np.float32, order="C")

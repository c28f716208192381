"""Names for arrays, by where they live."""

from typing import Any, NamedTuple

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


class SplitArrays(NamedTuple):
    """The arrays whose names had a prefix, now without it, and all the others."""

    prefixed: Arrays
    others: Arrays


def add_prefix(prefix: str, arrays: Arrays) -> Arrays:
    """The same arrays under longer names, so that several sets can share one dictionary."""
    return {prefix + name: array for name, array in arrays.items()}


def split_by_prefix(prefix: str, arrays: Arrays) -> SplitArrays:
    """Takes out again what `add_prefix` put in."""
    prefixed = {}
    others = {}
    for name, array in arrays.items():
        if name.startswith(prefix):
            prefixed[name.removeprefix(prefix)] = array
        else:
            others[name] = array
    return SplitArrays(prefixed, others)

"""Samples in any units, brought to a size that single precision can square."""

import math

import numpy as np


def at_unit_power(samples: np.ndarray) -> tuple[np.ndarray, float]:
    """As complex64 with a mean power of 1, and the RMS that they had; or 1, if they are zeros."""
    values = np.ascontiguousarray(samples).view(samples.real.dtype)
    rms = math.sqrt(np.einsum("i,i", values, values, dtype=float) / len(samples)) or 1.0
    scaled = np.multiply(values, 1 / rms, dtype=float).astype(np.float32)
    return scaled.view(np.complex64), rms

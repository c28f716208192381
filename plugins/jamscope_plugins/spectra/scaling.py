"""Samples in any units, brought to a size that single precision can square."""

import math

import numpy as np

from jamscope_plugins.spectra.compiled import compiled


def at_unit_power(samples: np.ndarray, offset: complex = 0j) -> tuple[np.ndarray, float]:
    """Less the `offset`, as complex64 with a mean power of 1; and the RMS that they had, or 1."""
    precise = np.complex64 if samples.dtype == np.complex64 else np.complex128
    pairs = np.ascontiguousarray(samples, precise).view(np.finfo(precise).dtype).reshape(-1, 2)
    scaled = np.empty(pairs.shape, np.float32)
    rms = np.zeros(1)
    _scale(pairs, offset.real, offset.imag, scaled, rms)
    return scaled.view(np.complex64)[:, 0], float(rms[0])


@compiled
def _scale(
    pairs: np.ndarray, i_offset: float, q_offset: float, scaled: np.ndarray, rms: np.ndarray
) -> None:
    energy = 0.0
    for index in range(len(pairs)):
        energy += (pairs[index, 0] - i_offset) ** 2 + (pairs[index, 1] - q_offset) ** 2
    rms[0] = math.sqrt(energy / len(pairs)) if energy > 0 else 1.0
    gain = 1 / rms[0]
    for index in range(len(pairs)):
        scaled[index, 0] = (pairs[index, 0] - i_offset) * gain
        scaled[index, 1] = (pairs[index, 1] - q_offset) * gain

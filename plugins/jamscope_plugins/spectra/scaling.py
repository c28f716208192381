"""Samples in any units, brought to a size that single precision can square."""

import math

import numpy as np

from jamscope_plugins.spectra.compiled import compiled, uint


def at_unit_power(samples: np.ndarray, offset: complex = 0j) -> tuple[np.ndarray, float]:
    """Less the `offset`, as complex64 with a mean power of 1; and the RMS that they had, or 1."""
    precise = np.complex64 if samples.dtype == np.complex64 else np.complex128
    iq = np.ascontiguousarray(samples, precise).view(np.finfo(precise).dtype)
    scaled = np.empty(len(iq), np.float32)
    rms = np.zeros(1)
    _scale(iq, offset.real, offset.imag, scaled, rms)
    return scaled.view(np.complex64), float(rms[0])


@compiled
def _scale(
    iq: np.ndarray, i_offset: float, q_offset: float, scaled: np.ndarray, rms: np.ndarray
) -> None:
    """`iq` and `scaled` hold I and Q in turn."""
    count = len(iq) // 2
    energy = 0.0
    for index in range(count):
        i, q = uint(2 * index), uint(2 * index + 1)
        energy += (iq[i] - i_offset) ** 2 + (iq[q] - q_offset) ** 2
    rms[0] = math.sqrt(energy / count) if energy > 0 else 1.0
    gain = 1 / rms[0]
    for index in range(count):
        i, q = uint(2 * index), uint(2 * index + 1)
        scaled[i] = (iq[i] - i_offset) * gain
        scaled[q] = (iq[q] - q_offset) * gain

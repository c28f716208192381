"""Samples in any units, brought to a size that single precision can square.

They are complex (n,), or I and Q (n, 2) as a file holds them.
"""

import math
from typing import NamedTuple

import numpy as np

from jamscope_plugins.kernels.compiled import compiled, uint

ROUNDING = 1e-12  # of the power: what the sums leave of a constant without its mean
TINY = 1e-100  # under the RMS of any float32 samples but zeros


class Moments(NamedTuple):
    """The mean and the mean power of each block of samples, in double precision."""

    means: np.ndarray
    powers: np.ndarray


def moments(samples: np.ndarray, blocks: int = 1) -> Moments:
    """Any samples after the last whole block are left out."""
    found = Moments(np.empty(blocks, complex), np.empty(blocks))
    _measure(in_turn(samples), zero_of(samples).real, *found)
    return found


def scaled(samples: np.ndarray, offset: complex, unit: float) -> np.ndarray:
    """complex64 (n,): (samples − offset) / unit."""
    result = np.empty(len(samples), np.complex64)
    offsets = np.array([offset + zero_of(samples)])
    _scale(in_turn(samples), offsets, np.array([1 / unit]), result.view(np.float32)[None])
    return result


def unit_of(samples: np.ndarray, offset: complex = 0j) -> float:
    """Their RMS without the `offset`, or 1 if that is 0."""
    [mean], [power] = moments(samples)
    power += abs(offset - mean) ** 2 - abs(mean) ** 2
    return math.sqrt(power) if power > 0 else 1.0


def standardised(
    windows: np.ndarray, has_offset: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Samples (windows, n, ...) as complex64 with a power of 1; their RMS; and their lost mean."""
    count, length = windows.shape[:2]
    end_to_end = windows.reshape(count * length, *windows.shape[2:])
    means, powers = moments(end_to_end, count)
    offsets = means * has_offset
    variances = powers - np.abs(offsets) ** 2
    is_constant = variances <= ROUNDING * powers
    rms = np.sqrt(np.where(is_constant, ROUNDING * powers, variances)) + TINY
    result = np.empty((count, length), np.complex64)
    stored_offsets = offsets + zero_of(windows)
    _scale(in_turn(end_to_end), stored_offsets, ~is_constant / rms, result.view(np.float32))
    return result, rms, offsets


def zero_of(samples: np.ndarray) -> complex:
    """In I and in Q. Unsigned integers have their zero in the middle of their range."""
    middle = 2 ** (8 * samples.itemsize - 1) - 0.5 if samples.dtype.kind == "u" else 0.0
    return complex(middle, middle)


def in_turn(samples: np.ndarray) -> np.ndarray:
    """(2n,): I and Q."""
    if samples.ndim == 2:
        return samples.ravel()
    if samples.dtype == np.complex64:
        return samples.ravel().view(np.float32)
    return np.ascontiguousarray(samples, complex).view(float)


@compiled
def _measure(iq: np.ndarray, zero: float, means: np.ndarray, powers: np.ndarray) -> None:
    length = len(iq) // 2 // len(means)
    for block in range(len(means)):
        i_sum = q_sum = energy = 0.0
        for index in range(block * length, (block + 1) * length):
            i = iq[uint(2 * index)] - zero
            q = iq[uint(2 * index + 1)] - zero
            i_sum += i
            q_sum += q
            energy += i * i + q * q
        means[block] = complex(i_sum / length, q_sum / length)
        powers[block] = energy / length


@compiled
def _scale(iq: np.ndarray, offsets: np.ndarray, gains: np.ndarray, result: np.ndarray) -> None:
    """Each row of the `result` has an offset and a gain of its own."""
    for row in range(len(result)):
        first, offset, gain = uint(row * result.shape[1]), offsets[row], gains[row]
        for index in range(result.shape[1] // 2):
            i, q = uint(2 * index), uint(2 * index + 1)
            result[row, i] = (iq[first + i] - offset.real) * gain
            result[row, q] = (iq[first + q] - offset.imag) * gain

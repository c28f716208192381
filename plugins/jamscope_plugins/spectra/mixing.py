"""Tones: making one, taking one out, and moving one to 0 Hz.

Frequencies are in cycles a sample, and samples are contiguous complex64.
"""

import cmath
import math

import numpy as np

from jamscope_plugins.kernels.compiled import compiled, inlined, uint

RUN = 128  # samples: a tone is one such run, turned again and again


def wrapped(frequency: float) -> float:
    """From −0.5 up to 0.5."""
    return (frequency + 0.5) % 1 - 0.5


def shifted(samples: np.ndarray, frequency: float) -> np.ndarray:
    """With 0 Hz moved to this frequency."""
    result = np.empty(len(samples), np.complex64)
    _shift(samples.view(np.float32), frequency, result.view(np.float32))
    return result


def subtract_tone(samples: np.ndarray, frequency: float, amplitude: complex) -> None:
    _subtract_tone(samples.view(np.float32), frequency, complex(amplitude))


def mixed_down(samples: np.ndarray, frequency: float, step: int) -> np.ndarray:
    """With this frequency moved to 0, and then the mean of every `step` samples."""
    if step == 1:
        return shifted(samples, -frequency)
    means = np.empty(len(samples) // step, np.complex64)
    _mix_down(samples.view(np.float32), frequency, step, means)
    return means


def line_frequency(samples: np.ndarray, rough: float) -> float:
    """From one that is right within a bin, and from how far the line turns in half of the time."""
    half = len(samples) // 2
    turned = shifted(samples[: 2 * half], -rough)
    early, late = turned.reshape(2, half).sum(axis=1).tolist()
    return wrapped(rough + cmath.phase(late * early.conjugate()) / (2 * math.pi * half))


@inlined
def _turn(cycles: float) -> complex:
    return cmath.exp(2j * math.pi * cycles)


@inlined
def _tone(frequency: float, length: int, amplitude: complex) -> np.ndarray:
    """float32, with I and Q in turn."""
    iq = np.empty(2 * length, np.float32)
    step = _turn(frequency)
    for index in range(length):
        iq[2 * index], iq[2 * index + 1] = amplitude.real, amplitude.imag
        amplitude *= step
    return iq


@compiled
def _shift(iq: np.ndarray, frequency: float, result: np.ndarray) -> None:
    run = _tone(frequency, RUN, 1 + 0j)
    phase, step = 1 + 0j, _turn(frequency * RUN)
    for first in range(0, len(iq), 2 * RUN):
        cosine, sine = np.float32(phase.real), np.float32(phase.imag)
        for index in range(min(RUN, (len(iq) - first) // 2)):
            own, at = uint(2 * index), uint(first + 2 * index)
            tone_i = run[own] * cosine - run[own + uint(1)] * sine
            tone_q = run[own] * sine + run[own + uint(1)] * cosine
            i, q = iq[at], iq[at + uint(1)]
            result[at] = i * tone_i - q * tone_q
            result[at + uint(1)] = i * tone_q + q * tone_i
        phase *= step


@compiled
def _subtract_tone(iq: np.ndarray, frequency: float, amplitude: complex) -> None:
    in_phase, quadrature = _tone(frequency, RUN, 1 + 0j), _tone(frequency, RUN, 1j)
    step = _turn(frequency * RUN)
    for first in range(0, len(iq), 2 * RUN):
        i, q = np.float32(amplitude.real), np.float32(amplitude.imag)
        for index in range(min(2 * RUN, len(iq) - first)):
            iq[uint(first + index)] -= i * in_phase[index] + q * quadrature[index]
        amplitude *= step


@compiled
def _mix_down(iq: np.ndarray, frequency: float, length: int, means: np.ndarray) -> None:
    in_phase, quadrature = _tone(frequency, length, 1 + 0j), _tone(frequency, length, 1j)
    phase, step = 1 / length + 0j, _turn(-frequency * length)
    for block in range(len(means)):
        i = q = np.float32(0)
        for index in range(2 * length):
            value = iq[uint(2 * length * block + index)]
            i += value * in_phase[index]
            q += value * quadrature[index]
        means[block] = complex(i, q) * phase
        phase *= step

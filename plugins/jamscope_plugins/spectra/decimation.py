"""A narrow band of a long window, found without an FFT of all its samples.

The filter is ORDER moving means in a row, moved to the band. Its output is kept at twice the band's
width, where what aliases is 38 dB down at the band's edge, and more within. Its droop is divided
out of the spectrum.
"""

import numpy as np

from jamscope.plugin import phasor
from jamscope_plugins.kernels.compiled import compiled, uint
from jamscope_plugins.kernels.vectors import LANES, filled, load, summed
from jamscope_plugins.spectra.scaling import in_turn, zero_of

ORDER, OVERSAMPLING = 4, 2
LONGEST_STEP = 256  # samples; by then the FFT costs nothing
RUN = 2048  # samples are converted at a time, and stay in the first cache


def step_for(width: float) -> int:
    """For a band of this width, in cycles a sample."""
    return max(int(1 / max(OVERSAMPLING * width, 1 / LONGEST_STEP)), 1)


def decimated(
    samples: np.ndarray, offset: complex, unit: float, centre: float, step: int
) -> np.ndarray:
    """complex64: every `step`th of (samples − offset) / unit, filtered around `centre`."""
    taps = np.ones(1)
    for _ in range(ORDER):
        taps = np.convolve(taps, np.full(step, 1 / step))
    delays = np.arange(len(taps)) - len(taps) // 2
    moved = taps.astype(np.float32) * phasor(centre * delays)
    kept = np.empty(-(-len(samples) // step), np.complex64)
    _decimate(in_turn(samples), offset + zero_of(samples), 1 / unit, moved, step, kept)
    return kept


def droop(count: int, size: int, step: int) -> np.ndarray:
    """The filter's gain in the `count` bins around its centre, in the order of an FFT of `size`."""
    angles = np.arange(1, count // 2 + 1, dtype=np.float32) * np.float32(np.pi / size)
    of_one_mean = np.sin(step * angles) / (step * np.sin(angles))
    gains = np.square(of_one_mean) ** (ORDER // 2)  # NumPy squares much faster than it raises
    return np.concatenate([np.ones(1, np.float32), gains[: (count - 1) // 2], gains[::-1]])


@compiled
def _decimate(
    iq: np.ndarray, offset: complex, gain: float, taps: np.ndarray, step: int, kept: np.ndarray
) -> None:
    """kept[m] = Σ conj(taps[k]) x[m × step + k − len(taps) // 2], where x = gain × (iq − offset).

    `iq` holds I and Q in turn, and x is 0 beyond its ends.
    """
    width = -(-2 * len(taps) // LANES) * LANES
    in_phase, quadrature = np.zeros((2, width), np.float32)
    for index, tap in enumerate(taps):
        in_phase[2 * index], in_phase[2 * index + 1] = tap.real, tap.imag
        quadrature[2 * index], quadrature[2 * index + 1] = -tap.imag, tap.real
    outputs = RUN // step + 1
    run = np.empty(2 * outputs * step + width, np.float32)
    for first_output in range(0, len(kept), outputs):
        first = first_output * step - len(taps) // 2
        start, stop = max(-first, 0), min(len(run) // 2, len(iq) // 2 - first)
        run[: 2 * start] = 0
        run[2 * stop :] = 0
        for index in range(start, stop):
            i, q = iq[uint(2 * (first + index))], iq[uint(2 * (first + index) + 1)]
            run[uint(2 * index)] = (i - offset.real) * gain
            run[uint(2 * index + 1)] = (q - offset.imag) * gain
        for output in range(min(outputs, len(kept) - first_output)):
            real = imag = filled(0)
            for index in range(0, width, LANES):
                values = load(run, 2 * output * step + index)
                real = real + values * load(in_phase, index)
                imag = imag + values * load(quadrature, index)
            kept[uint(first_output + output)] = complex(summed(real), summed(imag))

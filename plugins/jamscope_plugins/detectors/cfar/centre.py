"""Telling a carrier on the centre frequency from the receiver's own offset and skirt.

The offset stands still, and the skirt wanders. A carrier turns at a steady speed, because no two
clocks agree. So it is a carrier where A·exp(jωt) explains the low frequencies far better than a
constant does.
"""

import numpy as np

from jamscope_plugins.detectors.cfar.bins import BINS, TINY, beside_centre
from jamscope_plugins.detectors.cfar.lines import Line, reach_of, strongest_first
from jamscope_plugins.kernels.fourier import fft

BLOCK = 64  # samples are averaged; what is left holds the centre's five bins of 256
PADDING = 4  # of the FFT that finds ω roughly
LOWEST_TURNS = 8  # cycles a window, up to which the residue shows how much the skirt wanders
# The gain over a constant must be this many times the residue's power at one low frequency. In
# white noise that is 6 standard deviations of the slope.
LEAST_GAIN = 18
# A 1/f skirt is stronger in its slowest cycle than in the first eight by up to this factor, which
# scales the threshold as far as the residue shows a skirt.
SKIRT_FACTOR = 5
WEAKEST = 0.3  # a carrier's power over the rest of the window's; a spur or a skirt has less


def find_centre_lines(
    samples: np.ndarray, offsets: np.ndarray, spectra: np.ndarray
) -> list[Line | None]:
    """For each window (samples,) of power 1 without its mean, which is given in `offsets`."""
    count = samples.shape[1] // BLOCK
    blocks = np.einsum("wbs->wb", samples[:, : count * BLOCK].reshape(-1, count, BLOCK)) / BLOCK
    slow_power = _power(blocks).mean(axis=1)
    weakest = WEAKEST * np.maximum(1 - slow_power, TINY)
    is_strong = slow_power + _power(offsets) > weakest
    rows = np.flatnonzero(is_strong & (slow_power > 0))  # a constant does not turn
    lines: list[Line | None] = [None] * len(samples)
    if not len(rows):
        return lines

    # The mean is mostly the carrier's if that turns slowly, and otherwise the receiver's.
    with_and_without_mean = np.array([blocks[rows] + offsets[rows, None], blocks[rows]])
    densities = beside_centre(spectra).min(axis=1)
    noise = densities[rows] / samples.shape[1]
    speeds, powers, certainties = _turning(with_and_without_mean, noise)
    for attempt, index in np.argwhere((certainties > 1) & (powers > weakest[rows])):
        row = rows[index]
        frequency = float(speeds[attempt, index]) / (2 * np.pi * BLOCK)
        power = float(powers[attempt, index])
        reach = reach_of(power * BINS / (float(densities[row]) + TINY))
        certainty = float(certainties[:, index].max())
        lines[row] = lines[row] or Line(frequency, power, reach, certainty)
    return lines


def with_centre_line(lines: list[Line], centre: Line | None) -> list[Line]:
    """It takes the place of any line in its own bin or the next."""
    if centre is None:
        return lines
    others = [line for line in lines if abs(line.peak_bin - centre.peak_bin) > 1]
    return strongest_first([centre, *others])


def _turning(values: np.ndarray, noise: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The carrier's radians a block, its power, and its gain over the threshold.

    `values` is (..., blocks). `noise` is the power of white noise at one frequency of their FFT.
    """
    speeds = _speeds(values)
    turns = np.exp(1j * speeds[..., None] * np.arange(values.shape[-1]))
    amplitudes = (values * turns.conj()).mean(axis=-1)
    residues = values - amplitudes[..., None] * turns
    gains = values.var(axis=-1) - residues.var(axis=-1)

    spectra = fft(residues, norm="forward")
    lowest = np.arange(1, LOWEST_TURNS + 1)
    wander = _power(spectra.take([*lowest, *-lowest], axis=-1)).mean(axis=-1)
    skirt_factors = np.clip(wander / (noise + TINY), 1, SKIRT_FACTOR)
    thresholds = LEAST_GAIN * np.maximum(wander, noise) * skirt_factors
    return speeds, _power(amplitudes), gains / (thresholds + TINY)


def _speeds(values: np.ndarray) -> np.ndarray:
    """The peak of the FFT, corrected by the slope of the phase that is left at that speed."""
    steps = np.arange(values.shape[-1])
    size = PADDING * len(steps)
    peaks = np.abs(fft(values, size)).argmax(axis=-1)
    rough = 2 * np.pi * np.fft.fftfreq(size)[peaks]
    stopped = values * np.exp(-1j * rough[..., None] * steps)
    centred = steps - steps[-1] / 2
    slopes = (centred * stopped).sum(axis=-1) / (centred**2).sum()
    return np.asarray(rough + np.imag(slopes / (stopped.mean(axis=-1) + TINY)))


def _power(values: np.ndarray) -> np.ndarray:
    """In the precision of the values: an offset may be 10¹² times the rest of a window."""
    return np.asarray(np.abs(values) ** 2)

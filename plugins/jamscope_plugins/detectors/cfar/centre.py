"""Telling a carrier on the centre frequency from the receiver's own offset and skirt.

The offset stands still, and the skirt wanders. A carrier turns at a steady speed, because no two
clocks agree. So it is a carrier where A·exp(jωt) explains the low frequencies far better than a
constant does.
"""

import numpy as np
import scipy.fft

from jamscope_plugins.detectors.cfar.frames import TINY, power
from jamscope_plugins.detectors.cfar.lines import Line, reach_of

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
    samples: np.ndarray, offsets: np.ndarray, density: np.ndarray
) -> list[Line | None]:
    """For each window (samples,) of power 1 without its mean, which is given in `offsets`.

    `density` (windows,) is the noise's spectrum a little way from the centre.
    """
    count = samples.shape[1] // BLOCK
    blocks = samples[:, : count * BLOCK].reshape(-1, count, BLOCK).mean(axis=2)
    slow_power = power(blocks).mean(axis=1)
    rest = np.maximum(1 - slow_power, TINY)
    lines: list[Line | None] = [None] * len(samples)
    for row in np.flatnonzero(slow_power + power(offsets) > WEAKEST * rest):
        # The mean is mostly the carrier's if that turns slowly, and otherwise the receiver's.
        noise = density[row] / samples.shape[1]
        for values in (blocks[row] + offsets[row], blocks[row]):
            speed, strength = _turning(values, noise)
            if strength > WEAKEST * rest[row]:
                reach = reach_of(strength * 256 / (density[row] + TINY))
                lines[row] = Line(speed / (2 * np.pi * BLOCK), strength, reach)
                break
    return lines


def _turning(values: np.ndarray, noise: float) -> tuple[float, float]:
    """The carrier's radians a block, and its power, which is 0 if it is not plainly there.

    `noise` is the power that white noise would have at one frequency of their FFT.
    """
    steps = np.arange(len(values))
    spectrum = power(scipy.fft.fft(values, PADDING * len(values)))
    speed = 2 * np.pi * scipy.fft.fftfreq(len(spectrum))[spectrum.argmax()]
    stopped = values * np.exp(-1j * speed * steps)
    centred = steps - steps.mean()
    speed += np.imag(centred @ stopped / (stopped.mean() + TINY)) / (centred @ centred)

    turn = np.exp(1j * speed * steps)
    amplitude = np.mean(values / turn)
    residue = values - amplitude * turn
    gain = np.var(values) - np.var(residue)
    low = power(scipy.fft.fft(residue, norm="forward"))
    wander = np.mean([low[1 : LOWEST_TURNS + 1], low[-LOWEST_TURNS:]])
    threshold = LEAST_GAIN * max(wander, noise) * np.clip(wander / (noise + TINY), 1, SKIRT_FACTOR)
    return float(speed), float(power(amplitude)) if gain > threshold else 0.0

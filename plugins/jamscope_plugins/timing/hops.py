"""A hopper's dwell, where one window holds many hops.

Its modulation is constant through a dwell, so the size of its change is a train of pulses, one at
each hop. That has a line in its spectrum at the rate of hops, whichever channels they go to.
"""

import numpy as np

from jamscope_plugins.kernels.fourier import rfft
from jamscope_plugins.spectra.isolation import Cut
from jamscope_plugins.timing.modulation import modulation, noise_power
from jamscope_plugins.timing.repetition import similarities, vertex

WIDENING = 3.0  # so that a change takes well under a dwell
FEWEST_HOPS = 20  # with fewer, the line is lost among those that the random channels make
SEARCH = (0.4, 2.5)  # where the line is looked for, as shares of the rough rate of hops
AROUND = (0.5, 1.5)  # as shares of the line's frequency
LEAST_LINE = 14  # over the mean power around it. Chance gives that in exp(−14), 1 in a million
PADDING = 2  # points of the spectrum to a bin
# Whatever repeats has a comb of lines. A hopper's line is this many times as high as the others
# around it, beyond its own skirt of so many points.
OVER_OTHER_LINES, SKIRT = 3, 3 * PADDING


def measure_dwell(cut: Cut) -> float | None:
    """In seconds, or None if the window shows no regular hops."""
    found = modulation(cut.samples, WIDENING)
    if found is None:
        return None
    series = found.series
    # The similarity of independent dwells falls in a straight line, to nothing after one dwell.
    half_dwell = max(int(np.argmax(similarities(series) < found.signal_share / 2)), 1)
    rough_hops = len(series) / (2 * half_dwell)
    if rough_hops < FEWEST_HOPS:
        return None

    stride = max(half_dwell // 2, 1)
    changes = np.abs(series[stride:] - series[:-stride]) ** 2
    size = PADDING * len(series)
    power = np.abs(rfft(changes - changes.mean(), size)) ** 2
    first, last = (round(share * rough_hops * PADDING) for share in SEARCH)
    searched = power[first:last]
    if len(searched) < FEWEST_HOPS:
        return None
    line = first + int(np.argmax(searched))
    if line == len(power) - 1 or not _stands_alone(power, line):
        return None
    hops = (line + float(vertex(*np.sqrt(power[line - 1 : line + 2])))) / PADDING
    return len(cut.samples) / cut.rate / hops


def _stands_alone(power: np.ndarray, line: int) -> bool:
    first, last = (round(share * line) for share in AROUND)
    others = np.r_[power[first : line - SKIRT], power[line + SKIRT + 1 : last]]
    noise = noise_power(power[first:last])
    return bool(power[line] > max(LEAST_LINE * noise, OVER_OTHER_LINES * others.max(initial=0)))

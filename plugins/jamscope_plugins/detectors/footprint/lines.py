"""Steady lines in the spectrum: the receiver's DC offset and spurs, or a jammer's carrier."""

import math
from typing import NamedTuple

import numpy as np

from jamscope_plugins.detectors.footprint.cells import Cells, spectrogram
from jamscope_plugins.detectors.footprint.sidebands import (
    FEWEST_SAMPLES,
    LINE_CONTRAST,
    NEIGHBOURS,
    TINY,
    find_sidebands,
    line_spectrum,
)
from jamscope_plugins.spectra.band import Band
from jamscope_plugins.spectra.framing import power
from jamscope_plugins.spectra.mixing import line_frequency, mixed_down, subtract_tone, wrapped
from jamscope_plugins.spectra.order import median
from jamscope_plugins.spectra.scaling import Moments, moments, scaled

BLOCKS = 16  # a line's amplitude is measured in so many parts of the window
STEADY_SHARE = 0.6  # of its amplitude must be there in the quietest parts, or it is a pulse's
SEARCH_BINS = 8  # of the spectrogram, in which a line is looked for
AROUND = np.arange(-NEIGHBOURS, NEIGHBOURS)


class Line(NamedTuple):
    """Its `sidebands` are None if it has none."""

    frequency: float
    amplitude: complex
    sidebands: Band | None = None

    @property
    def power(self) -> float:
        return abs(self.amplitude) ** 2

    @property
    def band(self) -> Band:
        return self.sidebands or Band(self.frequency, 0.0)


class Parted(NamedTuple):
    """The `lines`, of which the DC offset is the first, and the `rest`, with its `cells`.

    All are divided by the samples' RMS, which is the `unit`.
    """

    lines: list[Line]
    rest: np.ndarray
    cells: Cells
    unit: float


def take_lines(samples: np.ndarray, most: int) -> Parted:
    """Takes the DC offset and up to `most` other lines out of samples in any units."""
    blocks = moments(samples, BLOCKS)
    unit = math.sqrt(blocks.powers.sum() / BLOCKS) or 1.0
    offset = _steady_mean(Moments(blocks.means / unit, blocks.powers / unit**2))
    rest = scaled(samples, offset * unit, unit)
    cells = spectrogram(rest)
    bins = len(cells.steady)
    noise = median(cells.steady) + TINY
    lines = [Line(0.0, offset, find_sidebands(rest, 0.0, offset, noise))]
    for _ in range(most):
        line = _line_near(rest, int(cells.steady.argmax()) / bins, bins)
        if line is None:
            break
        subtract_tone(rest, line.frequency, line.amplitude)
        sidebands = find_sidebands(rest, line.frequency, line.amplitude, noise)
        lines.append(line._replace(sidebands=sidebands))
        cells = spectrogram(rest)  # in which a second line may show beside the first
    return Parted(lines, rest, cells, unit)


def _steady_mean(blocks: Moments) -> complex:
    """With each block weighted by the inverse of its variance, so that pulses hardly count."""
    weights = 1 / (np.maximum(blocks.powers - np.abs(blocks.means) ** 2, 0) + TINY)
    return complex(blocks.means @ weights / weights.sum())


def _line_near(samples: np.ndarray, rough: float, bins: int) -> Line | None:
    """The steady line within a few of the spectrogram's `bins` from this frequency, if any."""
    step = max(min(bins // SEARCH_BINS, len(samples) // FEWEST_SAMPLES), 1)
    narrow = mixed_down(samples, rough, step)
    powers = power(line_spectrum(narrow))
    peak = int(powers.argmax())
    if powers[peak] <= LINE_CONTRAST * median(powers.take(peak + AROUND, mode="wrap")):
        return None
    frequency = wrapped(rough + line_frequency(narrow, peak / len(powers)) / step)
    blocks = moments(mixed_down(samples, frequency, step), BLOCKS)
    amplitude = _steady_mean(blocks)
    is_steady = abs(amplitude) >= STEADY_SHARE * abs(blocks.means.sum() / BLOCKS)
    return Line(frequency, amplitude) if is_steady else None

"""Steady lines in the spectrum: the receiver's DC offset and spurs, or a jammer's carrier.

A carrier is told from the others by its sidebands. Modulating it by a real waveform, in amplitude
or in phase, ties each sideband to its mirror image: X(f + ν) X(f − ν) has a steady phase. In noise
that product has none, whatever shape the receiver gives the spectrum.
"""

from typing import NamedTuple

import numpy as np
import scipy.fft

from jamscope_plugins.detectors.footprint.cells import spectrogram
from jamscope_plugins.spectra.band import Band, line_frequency, tone, wrapped
from jamscope_plugins.spectra.compiled import compiled
from jamscope_plugins.spectra.framing import power

BLOCKS = 16  # a line's amplitude is measured in so many parts of the window
# A line stands this far over the median of the bins around it. One bin of noise does so with the
# probability 2⁻ⁿ, for which n is this number.
LINE_CONTRAST, NEIGHBOURS = 20, 48
STEADY_SHARE = 0.6  # of its amplitude must be there in the quietest parts, or it is a pulse's
SEARCH_BINS = 8  # of the spectrogram, in which a line is looked for
FEWEST_SAMPLES = 1024  # of a narrow band around a line
TINY = 1e-12  # beside the samples' power of 1
# Sidebands are no stronger than their line. In a band that holds so many times its power in noise,
# they are too faint to show.
SIDEBAND_REACH = 4
SIDEBAND_SIGMAS = 5.5
# Sidebands are tied by at least this share of their power. A receiver's mirror image of −25 dB ties
# all of its noise by 0.11.
LEAST_TIE = 0.15
FEWEST_SIDEBAND_BINS = 12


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


def take_lines(samples: np.ndarray, most: int) -> tuple[np.ndarray, list[Line]]:
    """Takes the DC offset and up to `most` other lines out of the `samples`, in place.

    Returns the spectrogram of what is left, and the lines.
    """
    offset = _steady_mean(samples)
    samples -= np.complex64(offset)
    cells = spectrogram(samples)
    spectrum = cells.mean(axis=0)
    noise = float(np.median(spectrum)) + TINY
    lines = [Line(0.0, offset, _sidebands_of(samples, 0.0, offset, noise))]
    for _ in range(most):
        peak = int(spectrum.argmax())
        line = _line_near(samples, peak / len(spectrum), len(spectrum))
        if line is None:
            break
        samples -= tone(line.frequency, len(samples), line.amplitude)
        sidebands = _sidebands_of(samples, line.frequency, line.amplitude, noise)
        lines.append(line._replace(sidebands=sidebands))
        cells = spectrogram(samples)  # in which a second line may show beside the first
        spectrum = cells.mean(axis=0)
    return cells, lines


def _steady_mean(samples: np.ndarray) -> complex:
    """With each block weighted by the inverse of its variance, so that pulses hardly count."""
    blocks = samples[: len(samples) // BLOCKS * BLOCKS].reshape(BLOCKS, -1)
    means = blocks.mean(axis=1)
    variances = np.maximum(power(blocks).mean(axis=1) - power(means), 0)
    return complex(np.average(means, weights=1 / (variances.astype(float) + TINY)))


def _line_near(samples: np.ndarray, rough: float, bins: int) -> Line | None:
    """The steady line within a few of the spectrogram's `bins` from this frequency, if any."""
    step = max(min(bins // SEARCH_BINS, len(samples) // FEWEST_SAMPLES), 1)
    narrow = _mixed_down(samples, rough, step)
    powers = power(_spectrum(narrow))
    peak = int(powers.argmax())
    around = powers.take(np.arange(peak - NEIGHBOURS, peak + NEIGHBOURS), mode="wrap")
    if powers[peak] <= LINE_CONTRAST * np.median(around):
        return None
    frequency = wrapped(rough + line_frequency(narrow, peak / len(powers)) / step)
    turned = _mixed_down(samples, frequency, step)
    amplitude = _steady_mean(turned)
    is_steady = abs(amplitude) >= STEADY_SHARE * abs(turned.mean())
    return Line(frequency, amplitude) if is_steady else None


def _sidebands_of(
    samples: np.ndarray, frequency: float, amplitude: complex, noise: float
) -> Band | None:
    """Of a line that has been taken out. A weak one can show sidebands only in a narrow band."""
    widest = SIDEBAND_REACH * abs(amplitude) ** 2 / noise
    step = max(int(1 / max(widest, FEWEST_SAMPLES / len(samples))), 1)
    width = _tied_width(_spectrum(_mixed_down(samples, frequency, step)), amplitude)
    return None if width is None else Band(frequency, width / step)


def _spectrum(samples: np.ndarray) -> np.ndarray:
    return scipy.fft.fft(samples, scipy.fft.next_fast_len(len(samples)), norm="forward")


def _mixed_down(samples: np.ndarray, frequency: float, step: int) -> np.ndarray:
    """With this frequency moved to 0, and then the mean of every `step` samples."""
    blocks = samples[: len(samples) // step * step].reshape(-1, step)
    within = tone(-frequency, step, 1 / step)
    means = np.empty(len(blocks), np.complex64)
    _weighted_sums(blocks, within, means)
    return means * tone(-frequency * step, len(blocks))


@compiled
def _weighted_sums(blocks: np.ndarray, weights: np.ndarray, sums: np.ndarray) -> None:
    """A product of a matrix and a vector, for which BLAS would start threads."""
    for row in range(len(blocks)):
        total = np.complex64(0)
        for index in range(len(weights)):
            total += blocks[row, index] * weights[index]
        sums[row] = total


def _tied_width(spectrum: np.ndarray, amplitude: complex) -> float | None:
    """Of the sidebands of a line that has been moved to bin 0 of this spectrum, and taken out."""
    half = (len(spectrum) - 1) // 2
    upper, lower = spectrum[1 : half + 1], spectrum[: -half - 1 : -1]
    pair_powers = (power(upper) + power(lower)) / 2
    if abs(amplitude) ** 2 <= LINE_CONTRAST * np.median(pair_powers[:NEIGHBOURS]):
        return None
    # Against the carrier's phase, this is positive for AM and negative for PM. Each pair of bins
    # counts alike, from −1 to 1, so that a few strong ones do not decide.
    products = upper * lower * np.complex64((abs(amplitude) / amplitude) ** 2)
    ties = np.cumsum(products.real / (pair_powers + TINY), dtype=float)
    counts = np.arange(1, half + 1)
    sigmas = np.abs(ties) / np.sqrt(counts / 3)  # in noise, each is uniform
    sigmas[:FEWEST_SIDEBAND_BINS] = 0
    reach = int(sigmas.argmax())
    # A weak tie of ρ gives a mean of 2ρ/3.
    if sigmas[reach] < SIDEBAND_SIGMAS or abs(ties[reach]) < 2 / 3 * LEAST_TIE * counts[reach]:
        return None
    tied = np.zeros(len(spectrum))
    tied[1 : reach + 2] = np.sign(ties[reach]) * products.real[: reach + 1]
    tied[: -reach - 2 : -1] = tied[1 : reach + 2]
    return min(Band.of_power(tied).width, 2 * (reach + 1) / len(spectrum))

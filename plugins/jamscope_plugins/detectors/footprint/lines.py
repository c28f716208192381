"""Steady lines in the spectrum: the receiver's DC offset and spurs, or a jammer's carrier.

A carrier is told from the others by its sidebands. Modulating it by a real waveform, in amplitude
or in phase, ties each sideband to its mirror image: X(f + ν) X(f − ν) has a steady phase. In noise
that product has none, whatever shape the receiver gives the spectrum.
"""

from typing import NamedTuple

import numpy as np
import scipy.fft

from jamscope.plugin import phasor
from jamscope_plugins.spectra.band import Band, line_frequency
from jamscope_plugins.spectra.framing import power

BLOCKS = 16  # a line's amplitude is measured in so many parts of the window
# A line stands this far over the median of the bins around it. One bin of noise does so with the
# probability 2⁻ⁿ, for which n is this number.
LINE_CONTRAST, NEIGHBOURS = 20, 48
STEADY_SHARE = 0.6  # of its amplitude must be there in the quietest parts, or it is a pulse's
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
    """The samples without their lines, and those: the DC offset, and up to `most` others."""
    offset = steady_mean(samples)
    rest = samples - np.complex64(offset)
    spectrum = _spectrum(rest)
    lines = [Line(0.0, offset, _sidebands(spectrum, 0.0, offset))]
    for _ in range(most):
        frequency = _highest_line(spectrum, rest)
        if frequency is None:
            break
        carrier = phasor(frequency * np.arange(len(rest)))
        turned = rest * carrier.conj()
        amplitude = steady_mean(turned)
        if abs(amplitude) < STEADY_SHARE * abs(turned.mean()):
            break
        turned -= np.complex64(amplitude)
        around = _spectrum(turned)
        lines.append(Line(frequency, amplitude, _sidebands(around, frequency, amplitude)))
        rest = turned * carrier
        spectrum = _spectrum(rest)
    return rest, lines


def steady_mean(samples: np.ndarray) -> complex:
    """With each block weighted by the inverse of its variance, so that pulses hardly count."""
    blocks = samples[: len(samples) // BLOCKS * BLOCKS].reshape(BLOCKS, -1)
    means = blocks.mean(axis=1, dtype=np.complex128)
    variances = power(blocks - means[:, None].astype(np.complex64)).mean(axis=1, dtype=float)
    return complex(np.average(means, weights=1 / (variances + np.finfo(np.float32).tiny)))


def _spectrum(samples: np.ndarray) -> np.ndarray:
    return scipy.fft.fft(samples, scipy.fft.next_fast_len(len(samples)), norm="forward")


def _highest_line(spectrum: np.ndarray, samples: np.ndarray) -> float | None:
    powers = power(spectrum)
    peak = int(powers.argmax())
    around = powers.take(np.arange(peak - NEIGHBOURS, peak + NEIGHBOURS), mode="wrap")
    if powers[peak] <= LINE_CONTRAST * np.median(around):
        return None
    return line_frequency(samples, peak / len(spectrum))


def _sidebands(spectrum: np.ndarray, frequency: float, amplitude: complex) -> Band | None:
    """Of a line that has been moved to bin 0 of this spectrum, and taken out."""
    half = (len(spectrum) - 1) // 2
    upper, lower = spectrum[1 : half + 1], spectrum[: -half - 1 : -1]
    pair_powers = (power(upper) + power(lower)) / 2
    if abs(amplitude) ** 2 <= LINE_CONTRAST * np.median(pair_powers[:NEIGHBOURS]):
        return None
    # Against the carrier's phase, this is positive for AM and negative for PM. Each pair of bins
    # counts alike, from −1 to 1, so that a few strong ones do not decide.
    products = upper * lower * np.complex64((abs(amplitude) / amplitude) ** 2)
    ties = np.cumsum(products.real / (pair_powers + np.finfo(np.float32).tiny), dtype=float)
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
    return Band(frequency, min(Band.of_power(tied).width, 2 * (reach + 1) / len(spectrum)))

"""Telling a jammer's carrier from a receiver's spur, by its sidebands.

Modulating a carrier by a real waveform, in amplitude or in phase, ties each sideband to its mirror
image: X(f + ν) X(f − ν) has a steady phase. In noise that product has none, whatever shape the
receiver gives the spectrum.
"""

import numpy as np

from jamscope_plugins.kernels.compiled import compiled, uint
from jamscope_plugins.kernels.fourier import fft, next_fast_len
from jamscope_plugins.spectra.band import Band
from jamscope_plugins.spectra.mixing import mixed_down
from jamscope_plugins.spectra.order import median

# A line stands this far over the median of the bins around it. One bin of noise does so with the
# probability 2⁻ⁿ, for which n is this number.
LINE_CONTRAST, NEIGHBOURS = 20, 48
# Of a narrow band around a line. The most show a tie of LEAST_TIE in a fifth of that band.
FEWEST_SAMPLES, MOST_SAMPLES = 1024, 8192
TINY = 1e-12  # beside the samples' power of 1
# Sidebands are no stronger than their line. In a band that holds so many times its power in noise,
# they are too faint to show.
REACH = 4
SIGMAS = 5.5
# Sidebands are tied by at least this share of their power. A receiver's mirror image of −25 dB ties
# all of its noise by 0.11.
LEAST_TIE = 0.15
FEWEST_BINS = 12


def find_sidebands(
    samples: np.ndarray, frequency: float, amplitude: complex, noise: float
) -> Band | None:
    """Of a line that has been taken out. A weak one can show sidebands only in a narrow band.

    A long window is tried twice: all of that band for a short time, then a part for the whole time.
    """
    widest = REACH * abs(amplitude) ** 2 / noise
    steps = [max(int(1 / max(widest, FEWEST_SAMPLES / len(samples))), 1)]
    if len(samples) > 2 * MOST_SAMPLES * steps[0]:
        steps.append(len(samples) // MOST_SAMPLES)
    for step in steps:
        part = samples if step == steps[-1] else samples[-MOST_SAMPLES * step :]
        cycles = frequency * (len(samples) - len(part))  # by which the line has turned until then
        spectrum = line_spectrum(mixed_down(part, frequency, step))
        width = _tied_width(spectrum, amplitude * np.exp(2j * np.pi * cycles))
        if width is not None:
            return Band(frequency, width / step)
    return None


def line_spectrum(samples: np.ndarray) -> np.ndarray:
    """In which a line has its amplitude."""
    return fft(samples, next_fast_len(len(samples)), norm="forward")


def _tied_width(spectrum: np.ndarray, amplitude: complex) -> float | None:
    """Of the sidebands of a line that has been moved to bin 0 of this spectrum, and taken out."""
    powers, products = np.empty((2, (len(spectrum) - 1) // 2), np.float32)
    # Against the carrier's phase, a product is positive for AM and negative for PM.
    against = (abs(amplitude) / amplitude) ** 2 if amplitude else 0j
    _pair_up(spectrum, np.complex64(against), powers, products)
    if abs(amplitude) ** 2 <= LINE_CONTRAST * median(powers[:NEIGHBOURS]):
        return None
    count, tie = _clearest_tie(powers, products)
    # In noise, each pair's tie is uniform from −1 to 1. A weak tie of ρ gives a mean of 2ρ/3.
    if abs(tie) < max(SIGMAS * (count / 3) ** 0.5, 2 / 3 * LEAST_TIE * count):
        return None
    tied = np.zeros(len(spectrum), np.float32)
    tied[1 : count + 1] = np.sign(tie) * products[:count]
    tied[: -count - 1 : -1] = tied[1 : count + 1]
    return min(Band.of_power(tied).width, 2 * count / len(spectrum))


@compiled
def _pair_up(
    spectrum: np.ndarray, against: np.complex64, powers: np.ndarray, products: np.ndarray
) -> None:
    """The mean power of each bin and its mirror image, and the real part of their product."""
    for index in range(len(powers)):
        upper, lower = spectrum[uint(index + 1)], spectrum[uint(len(spectrum) - 1 - index)]
        powers[index] = (upper.real**2 + upper.imag**2 + lower.real**2 + lower.imag**2) / 2
        products[index] = (upper * lower * against).real


@compiled
def _clearest_tie(powers: np.ndarray, products: np.ndarray) -> tuple[int, float]:
    """The number of pairs whose summed tie is the least likely by chance, and that sum.

    Each pair counts alike, from −1 to 1, so that a few strong ones do not decide.
    """
    tie = best_tie = 0.0
    best_count = 1
    for index in range(len(powers)):
        tie += products[index] / (powers[index] + np.float32(TINY))
        if index >= FEWEST_BINS and tie**2 * best_count > best_tie**2 * (index + 1):
            best_count, best_tie = index + 1, tie
    return best_count, best_tie

"""Linear modulation: Σ a_k p(t − k / symbol rate), made as a spectrum so that nothing aliases.

The symbols' own spectrum repeats at the symbol rate. It is weighted by the pulse's, and cut where
the recorded band ends. Rates and frequencies are shares of the sample rate.
"""

from collections.abc import Callable

import numpy as np
import scipy

from jamscope.plugin import phasor


def modulated(
    draw_symbols: Callable[[int], np.ndarray],
    length: int,
    symbol_rate: float,
    carrier: float,
    roll_off: float | None,
    rng: np.random.Generator,
) -> np.ndarray:
    """Complex64 (length,), on the carrier. `draw_symbols(n)` gives n symbols.

    The pulse is a root-raised cosine with that `roll_off`, or square for None. The symbol rate is
    rounded so that a whole number of symbols fits a scene slightly longer than this one.
    """
    symbol_samples = int(np.ceil(1 / symbol_rate))
    count = scipy.fft.next_fast_len(length + symbol_samples)
    symbol_count = max(round(symbol_rate * count), 1)
    symbol_spectrum = scipy.fft.fft(draw_symbols(symbol_count).astype(np.complex64))

    lowest_bin = int(np.ceil((-0.5 - carrier) * count))
    bins = lowest_bin + np.arange(count)
    gain = _pulse_spectrum((bins / symbol_count).astype(np.float32), roll_off)
    spectrum = symbol_spectrum[bins % symbol_count] * gain
    baseband = scipy.fft.ifft(np.roll(spectrum, lowest_bin), norm="forward") / symbol_count

    first = rng.integers(symbol_samples)
    cycles = carrier * np.arange(length) + rng.random()
    return np.asarray(baseband[first : first + length] * phasor(cycles))


def _pulse_spectrum(frequency: np.ndarray, roll_off: float | None) -> np.ndarray:
    """The pulse's amplitude spectrum, at frequencies in units of the symbol rate."""
    if roll_off is None:
        return np.sinc(frequency)
    through_skirt = np.clip((np.abs(frequency) - 0.5) / roll_off + 0.5, 0, 1)
    return np.asarray(np.cos(np.pi / 2 * through_skirt))

"""The shape of a real receiver's noise: its filter, the satellites' hump and the skirt near DC.

Frequencies are shares of the complex rate, from its centre. Spectra are powers at `GRID`.
"""

import numpy as np
import scipy

# The grid resolves a thousandth of the rate, which is about the width of the narrowest skirt.
TAPS = 1024
GRID = np.arange(TAPS) / TAPS - 0.5
CA_CHIP_RATE = 1.023e6  # of GPS's civil code, whose main lobe is twice as wide


def hump(centre: float, width: float, order: float, height_db: float) -> np.ndarray:
    """A filter's hump over a flat floor: Gaussian for an `order` of 1, and flatter on top above."""
    shape = 0.5 ** ((2 * _distance(centre) / width) ** (2 * order))
    return _over_floor(shape, height_db)


def satellites(centre: float, rate: float, height_db: float) -> np.ndarray:
    """The sum of the satellites' signals, which has the sinc² spectrum of their chips."""
    shape = np.sinc((GRID - centre) * rate / CA_CHIP_RATE) ** 2
    return _over_floor(shape, height_db)


def skirt(dc: float, knee: float, height_db: float) -> np.ndarray:
    """Flicker noise, which falls as 1/f beyond `knee` from the frequency of DC."""
    shape = 1 / (1 + np.abs(GRID - dc) / knee)
    return _over_floor(shape, height_db)


def taps_of(spectrum: np.ndarray, real: bool) -> np.ndarray:
    """A linear-phase filter with that power response and unit energy, centred on its middle tap.

    For `real` samples it runs at twice the rate, and passes only the positive frequencies.
    """
    response = np.sqrt(spectrum).astype(np.complex64)
    in_fft_order = (
        np.r_[response, np.zeros_like(response)] if real else np.roll(response, TAPS // 2)
    )
    impulse = scipy.fft.ifft(in_fft_order)
    taps = np.roll(impulse, len(impulse) // 2)[1:]  # an odd number, so that there is a middle one
    return np.asarray(taps / np.linalg.norm(taps))


def convolved(samples: np.ndarray, taps: np.ndarray) -> np.ndarray:
    """The outputs for which every tap has a sample: len(taps) − 1 fewer than the samples."""
    is_real = not np.iscomplexobj(samples)
    forward, inverse = (
        (scipy.fft.rfft, scipy.fft.irfft) if is_real else (scipy.fft.fft, scipy.fft.ifft)
    )
    size = scipy.fft.next_fast_len(len(samples), real=True)
    spectrum = forward(samples, size)
    spectrum *= forward(taps, size)
    return np.asarray(inverse(spectrum, size, overwrite_x=True)[len(taps) - 1 : len(samples)])


def _distance(centre: float) -> np.ndarray:
    """Round the circle of frequencies, so that a wide hump has no step at the band's edge."""
    return np.abs((GRID - centre + 0.5) % 1 - 0.5)


def _over_floor(shape: np.ndarray, height_db: float) -> np.ndarray:
    return np.asarray(1 + (10 ** (height_db / 10) - 1) * shape)

"""How much of a sequence is a sine or a sawtooth. A fit finds one that errors hide from the eye.

With Z(f) = Σ x[n] exp(−2πifn) over N known values of variance 1, a sine of frequency f explains
the share 2 |Z(f)|² / N² of it. A rising saw is −Σ sin(2πhfn + hφ) / h, over its harmonics h.
"""

import numpy as np

# Stretches of so many places are fitted one by one, because a missed pulse that was not noticed
# shifts the phase of all that follow.
STRETCH = 192
FFT_SIZE = 1024
LOWEST_BIN = 6  # a period of about one stretch
HARMONICS = np.arange(1, 7)
PHASES = np.linspace(0, 2 * np.pi, 32, endpoint=False)
DETUNINGS = np.linspace(-1, 1, 7)  # in bins, around the strongest
RISING_SAWS = -1j * np.exp(1j * np.outer(HARMONICS, PHASES)) / HARMONICS[:, None]
SAW_POWER = np.sum(1 / HARMONICS**2)


def harmonic_fits(values: np.ndarray) -> np.ndarray:
    """From (..., places), with NaN where unknown, to (..., 8).

    They are the shares that a sine, a rising saw, a falling saw, the sine's second harmonic, its
    third and its others explain; the log of the sine's frequency; and the share of slower changes.
    """
    padding = [(0, 0)] * (values.ndim - 1) + [(0, -values.shape[-1] % STRETCH)]
    padded = np.pad(values, padding, constant_values=np.nan)
    stretches = padded.reshape(*values.shape[:-1], -1, STRETCH)
    counts = np.sum(~np.isnan(stretches), axis=-1)
    fits = _fits(np.nan_to_num(stretches), np.maximum(counts, 1))
    weights = counts[..., None] ** 2  # so that a short last stretch counts for little
    return np.sum(weights * fits, axis=-2) / np.maximum(weights.sum(axis=-2), 1)


def _fits(stretches: np.ndarray, counts: np.ndarray) -> np.ndarray:
    import scipy.fft

    scaled = stretches * (np.sqrt(2) / counts[..., None])
    spectrum = scipy.fft.fft(scaled.astype(np.float32), FFT_SIZE)
    shares = np.abs(spectrum[..., : FFT_SIZE // 2 + 1]) ** 2
    peak = LOWEST_BIN + shares[..., LOWEST_BIN:].argmax(axis=-1)

    bins = np.rint((peak[..., None, None] + DETUNINGS[:, None]) * HARMONICS).astype(int)
    flat_bins = bins.reshape(*peak.shape, -1) % FFT_SIZE
    lines = np.take_along_axis(spectrum, flat_bins, axis=-1).reshape(bins.shape)
    matches = np.einsum("...h,hp->...p", lines, -RISING_SAWS.conj()).real
    rising = matches.max(axis=(-2, -1)) ** 2 / SAW_POWER
    falling = matches.min(axis=(-2, -1)) ** 2 / SAW_POWER

    sine, second, third, *others = np.moveaxis(np.max(np.abs(lines) ** 2, axis=-2), -1, 0)
    slow = shares[..., :LOWEST_BIN].max(axis=-1)
    log_frequency = np.log(peak / FFT_SIZE)
    return np.stack([sine, rising, falling, second, third, sum(others), log_frequency, slow], -1)

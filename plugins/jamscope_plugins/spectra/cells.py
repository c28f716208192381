"""The cells of a power STFT, and how a CPU makes them straight from the stored samples."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from jamscope.plugin import Array, Window
from jamscope_plugins.kernels.compiled import compiled
from jamscope_plugins.kernels.fourier import frame_powers
from jamscope_plugins.spectra.scaling import moments, zero_of

LEAST_VARIANCE = 1e-70  # of a constant window: the inverse of its root still fits in float32
# A window's mean is the converter's DC offset, and is removed. But in a real recording the centre
# of a window is a quarter of the rate, where there may be a carrier. A mean with over this many
# times the power of all else is taken for one, and kept. The ratio is empirical.
CARRIER_RATIO = 4


class Cells(NamedTuple):
    """The fields of these names in `Spectrogram`, but with all bins in FFT order."""

    power: Array
    mean: np.ndarray
    square: np.ndarray
    scale_db: np.ndarray
    dc: np.ndarray


def cells_on_cpu(windows: Sequence[Window], taper: np.ndarray, hop: int, bins: int) -> Cells:
    """`taper` is float32, and as long as a frame."""
    starts = np.arange(0, len(windows[0]) - len(taper) + 1, hop)
    power = np.empty((len(windows), len(starts), bins), np.float32)
    sums = np.zeros((2, len(windows), bins), np.float32)
    variances, dc = np.empty((2, len(windows)))
    for row, window in enumerate(windows):
        iq = window.iq
        offset, variance = _offset_and_variance(iq, window.real)
        variances[row], dc[row] = variance, abs(offset) ** 2 / variance
        scaled_taper = taper * np.float32(variance**-0.5)
        stored_offset = offset + zero_of(iq)
        frame_powers(iq, starts, scaled_taper, bins, stored_offset, out=power[row])
        _add_moments(power[row], sums[0, row], sums[1, row])
    mean, square = sums / len(starts)
    return Cells(power.swapaxes(1, 2), mean, square, scale_db=10 * np.log10(variances), dc=dc)


def _offset_and_variance(iq: np.ndarray, real: bool) -> tuple[complex, float]:
    """What to subtract from the samples, and the power that is left."""
    [mean], [power] = moments(iq)
    variance = max(power - abs(mean) ** 2, LEAST_VARIANCE)
    if real and abs(mean) ** 2 > CARRIER_RATIO * variance:
        return 0j, power
    return mean, variance


@compiled
def _add_moments(cells: np.ndarray, sums: np.ndarray, squares: np.ndarray) -> None:
    for frame in range(len(cells)):
        for index in range(len(sums)):
            sums[index] += cells[frame, index]
            squares[index] += cells[frame, index] ** 2

"""What the two implementations of the power STFT, for Numba and for a backend, agree on."""

from typing import NamedTuple

import numpy as np

from jamscope.plugin import Array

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

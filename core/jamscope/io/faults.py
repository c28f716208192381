"""What a converter can do to a window: clip it, wrap it round, or lose its noise.

`iq` is (samples, 2), or (samples, 1) for a real recording.
"""

import numpy as np

from jamscope.types.arrays import to_float32

PROBE_SIZE = 256  # values that are enough to judge clipping and gain by
CLIPPED_SHARE = 0.1  # of the values at full scale counts as heavy clipping
FEW_LEVELS = 12  # a converter with no more is meant to be at full scale often
WRAP_SAMPLES = 4096  # are enough to look for wrapped values in
# Zero is half as far from a wrapped value's truth as the value is, so it lowers the error by 3 dB
# if only half of them are wrapped. With true clipping it raises the error.
WRAPPED_FLOOR_RATIO = 0.7


def sorted_probe(iq: np.ndarray) -> np.ndarray:
    """A few hundred of the I values, in order of size."""
    step = max(len(iq) // PROBE_SIZE, 1)
    return np.sort(iq[::step, 0])


def is_clipped(probe: np.ndarray) -> bool:
    """Many values share each extreme, and not merely because there are few levels."""
    tail = int(CLIPPED_SHARE / 2 * len(probe))
    if probe[0] != probe[tail] or probe[-1] != probe[-1 - tail]:
        return False
    is_full_scale = probe.dtype.kind != "f" and probe[-1] == np.iinfo(probe.dtype).max
    return is_full_scale or len(np.unique(probe)) > FEW_LEVELS


def is_wrapped(iq: np.ndarray) -> bool:
    """Whether the lowest signed value also stands for one past the highest, as −128 for +128."""
    if iq.dtype.kind != "i":
        return False
    values = iq[:WRAP_SAMPLES]
    is_lowest = values == np.iinfo(iq.dtype).min
    if not is_lowest.any():
        return False
    return _floor(np.where(is_lowest, 0, values)) < WRAPPED_FLOOR_RATIO * _floor(values)


def is_mostly_equal(probe: np.ndarray) -> bool:
    """Whether the middle 40% of a `sorted_probe` are equal.

    They are when noise under one step of the converter rounds to a constant.
    """
    return bool(probe[len(probe) * 3 // 10] == probe[len(probe) * 7 // 10])


def converter_step(iq: np.ndarray) -> float:
    """The least distance between two values, or 0 if all are equal."""
    levels = np.unique(iq).astype(float)
    return float(np.diff(levels).min(initial=np.ptp(levels)))


def dithered(iq: np.ndarray, step: float) -> np.ndarray:
    """The samples with half a step of noise added, which restores a floor to measure by."""
    noise = np.random.default_rng(0).standard_normal(iq.shape, np.float32)
    return to_float32(iq) + np.float32(step / 2) * noise


def _floor(iq: np.ndarray) -> float:
    """The median of the spectrum, in any unit."""
    spectra = np.fft.rfft(iq * np.hanning(len(iq))[:, None], axis=0)
    return float(np.median(np.abs(spectra) ** 2))

"""What can be wrong with a recorded window: a dropout, clipping, or too little gain.

`iq` is (samples, 2), or (samples, 1) for a real recording.
"""

import numpy as np

from jamscope.types.arrays import to_float32

SHORTEST_GAP = 64  # equal samples in a row
# Such a run holds four samples that are this far apart, which is quick to look for.
STRIDE = SHORTEST_GAP // 4
# Too little gain leaves zeros too. They are no gap if there are more runs than this, which cover
# this share of the window, as between pulses; or if chance gives such a run this often.
MOST_DROPOUTS, SILENT_SHARE, CHANCE = 2, 0.3, 1e-9
PROBE_SIZE = 256  # values that are enough to judge clipping and gain by
CLIPPED_SHARE = 0.1  # of the values at full scale counts as heavy clipping
FEW_LEVELS = 12  # a converter with no more is meant to be at full scale often


def find_gap(iq: np.ndarray) -> tuple[range, str] | None:
    """Where the samples are no measurement, and what they are instead."""
    if iq.dtype.kind == "f":
        finite = np.isfinite(iq)
        if not finite.all():
            broken = np.flatnonzero(~finite.all(axis=1))
            return range(broken[0], broken[-1] + 1), "NaN or infinite values"
    samples = _whole_samples(iq)
    repeats = samples[STRIDE::STRIDE] == samples[:-STRIDE:STRIDE]
    if not (repeats[2:] & repeats[1:-1] & repeats[:-2]).any():
        return None
    changes = np.concatenate([[True], samples[1:] != samples[:-1], [True]])
    edges = np.flatnonzero(changes)  # of the runs of equal samples
    lengths = np.diff(edges)
    long_runs = np.flatnonzero(lengths >= SHORTEST_GAP)
    zero_runs = long_runs[_is_zero(iq[edges[long_runs]])]
    if not len(zero_runs):
        return (range(len(iq)), "one constant value") if len(lengths) == 1 else None
    if _low_gain_explains(lengths[zero_runs], len(lengths), len(iq)):
        return None
    return range(edges[zero_runs[0]], edges[zero_runs[-1] + 1]), "zeros"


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


def dithered(iq: np.ndarray, probe: np.ndarray) -> np.ndarray:
    """Noise under one step of the converter rounds to a constant. This restores a noise floor.

    It adds half a step of noise where the middle 40% of the values are all equal.
    """
    if probe[len(probe) * 3 // 10] != probe[len(probe) * 7 // 10]:
        return iq
    values = to_float32(iq)
    step = np.diff(np.unique(values)).min(initial=np.ptp(values))
    noise = np.random.default_rng(0).standard_normal(values.shape, np.float32)
    return values + step / 2 * noise


def _whole_samples(iq: np.ndarray) -> np.ndarray:
    """(samples,): I and Q as one value, so that one comparison covers both."""
    if iq.shape[1] == 1:
        return iq[:, 0]
    dtype = "complex64" if iq.dtype.kind == "f" else f"u{2 * iq.itemsize}"
    return iq.view(dtype)[:, 0]


def _is_zero(iq: np.ndarray) -> np.ndarray:
    """(samples,). For unsigned samples, the two values in the middle of the range count too."""
    is_zero = np.asarray(~iq.any(axis=1))
    if iq.dtype.kind == "u":
        is_zero |= (np.abs(to_float32(iq)) < 1).all(axis=1)
    return is_zero


def _low_gain_explains(zero_lengths: np.ndarray, run_count: int, sample_count: int) -> bool:
    silent = zero_lengths.sum()
    if len(zero_lengths) > MOST_DROPOUTS and silent > SILENT_SHARE * sample_count:
        return True
    # Elsewhere, a sample repeats the last with this probability. The run counts as half of its
    # length, since neighbouring samples are not independent.
    other_runs = run_count - len(zero_lengths)
    repeat_probability = 1 - other_runs / max(sample_count - silent, 1)
    return run_count > 1 and repeat_probability ** (zero_lengths.max() / 2) > CHANCE

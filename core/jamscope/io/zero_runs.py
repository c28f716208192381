"""Finding long runs of zeros. `iq` is (samples, 2), or (samples, 1) for a real recording."""

from typing import NamedTuple

import numpy as np

from jamscope.io.faults import CLIPPED_SHARE
from jamscope.types.arrays import to_float32

SHORTEST_RUN = 64  # equal samples in a row
# At either end of the samples a run may go on, so there it needs only so many values.
CUT_RUN_VALUES = 32


class Runs(NamedTuple):
    """The long runs of zeros, or else a run of any value that fills all the samples."""

    starts: np.ndarray
    stops: np.ndarray
    are_zeros: bool


def long_runs(iq: np.ndarray) -> Runs | None:
    samples = _whole_samples(iq)
    shortest_cut = CUT_RUN_VALUES // iq.shape[1]
    ends = samples[:shortest_cut], samples[-shortest_cut:]
    is_cut = len(samples) > shortest_cut and any((end == end[0]).all() for end in ends)
    if not (is_cut or _may_repeat(samples, SHORTEST_RUN)):
        return None
    changes = np.concatenate([[True], samples[1:] != samples[:-1], [True]])
    edges = np.flatnonzero(changes)  # of the runs of equal samples
    shortest = np.full(len(edges) - 1, SHORTEST_RUN)
    shortest[[0, -1]] = shortest_cut
    long = np.flatnonzero(np.diff(edges) >= shortest)
    zero_runs = long[are_zero(iq)[edges[long]]]
    if len(zero_runs):
        return Runs(edges[zero_runs], edges[zero_runs + 1], are_zeros=True)
    is_constant = len(edges) == 2
    return Runs(edges[:1], edges[1:], are_zeros=False) if is_constant else None


def may_have_runs(iq: np.ndarray) -> bool:
    """If not, `long_runs` finds none in any part of these samples."""
    return _may_repeat(_whole_samples(iq), CUT_RUN_VALUES // iq.shape[1])


def _may_repeat(samples: np.ndarray, length: int) -> bool:
    """A run of this length holds four samples at equal steps, which is quick to look for."""
    some = samples[:: length // 4].copy()
    repeats = some[1:] == some[:-1]
    return bool((repeats[2:] & repeats[1:-1] & repeats[:-2]).any())


def _whole_samples(iq: np.ndarray) -> np.ndarray:
    """(samples,): I and Q as one value, so that one comparison covers both."""
    if iq.shape[1] == 1:
        return iq[:, 0]
    dtype = "complex64" if iq.dtype.kind == "f" else f"u{2 * iq.itemsize}"
    return iq.view(dtype)[:, 0]


def are_zero(iq: np.ndarray) -> np.ndarray:
    """(samples,). For unsigned samples, the two values in the middle of the range count too."""
    is_zero = np.asarray(~iq.any(axis=1))
    if iq.dtype.kind != "u":
        return is_zero
    is_clipped = np.mean(iq == np.iinfo(iq.dtype).max) > CLIPPED_SHARE  # and so at 0 as well
    return np.asarray((is_zero & ~is_clipped) | (np.abs(to_float32(iq)) < 1).all(axis=1))

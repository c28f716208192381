"""What can be wrong with a recorded window: a dropout, clipping, or too little gain. Rails are (samples, 1 or 2)."""

import numpy as np

from jamscope.plugin import to_float32

STRIDE = 16
SHORTEST_GAP = 4 * STRIDE  # samples
CLIPPED = 0.1  # the share of the values at full scale that counts as heavy


def find_gap(rails: np.ndarray) -> tuple[range, str] | None:
    """Where the samples are no measurement, and what they are instead."""
    if rails.dtype.kind == "f" and not (finite := np.isfinite(rails)).all():
        broken = np.flatnonzero(~finite.all(axis=1))
        return range(broken[0], broken[-1] + 1), "NaN or infinite values"
    whole = "F" if rails.dtype.kind == "f" and rails.shape[1] == 2 else f"u{rails.itemsize * rails.shape[1]}"
    samples = rails[:, 0] if rails.shape[1] == 1 else rails.view(whole)[:, 0]
    same = samples[STRIDE::STRIDE] == samples[:-STRIDE:STRIDE]
    if not (same[2:] & same[1:-1] & same[:-2]).any():
        return None
    edges = np.flatnonzero(np.concatenate([[True], samples[1:] != samples[:-1], [True]]))
    long = np.flatnonzero(np.diff(edges) >= SHORTEST_GAP)
    values = rails[edges[long]]
    zero = long[~values.any(axis=1) | ((rails.dtype.kind == "u") & (np.abs(to_float32(values)) < 1).all(axis=1))]
    if not len(zero):
        return (range(len(rails)), "one constant value") if len(edges) == 2 else None
    # Too little gain leaves silences too: many of them between pulses, or by chance where most samples repeat.
    lengths = np.diff(edges)[zero]
    repeating = 1 - (len(edges) - 1 - len(zero)) / max(len(rails) - lengths.sum(), 1)
    if (len(zero) > 2 and lengths.sum() > 0.3 * len(rails)) or (
        len(edges) > 2 and repeating ** (lengths.max() / 2) > 1e-9
    ):
        return None
    return range(edges[zero[0]], edges[zero[-1] + 1]), "zeros"


def probe(rails: np.ndarray) -> np.ndarray:
    """A few hundred values, in order of size."""
    return np.sort(rails[:: max(len(rails) // 256, 1), 0])


def is_clipped(ranked: np.ndarray) -> bool:
    """Many values share an extreme, and not merely because there are few levels."""
    side = int(CLIPPED / 2 * len(ranked))
    if ranked[0] != ranked[side] or ranked[-1] != ranked[-1 - side]:
        return False
    return len(np.unique(ranked)) > 12 or (ranked.dtype.kind != "f" and ranked[-1] == np.iinfo(ranked.dtype).max)


def dithered(rails: np.ndarray, ranked: np.ndarray) -> np.ndarray:
    """Noise under one step of the converter rounds to a constant, which leaves no floor. This restores one."""
    if ranked[len(ranked) * 3 // 10] != ranked[len(ranked) * 7 // 10]:
        return rails
    values = to_float32(rails)
    step = np.diff(np.unique(values)).min(initial=np.ptp(values))
    return values + step / 2 * np.random.default_rng(0).standard_normal(values.shape, np.float32)

"""Long runs of zeros, and whether the samples around them show that they are mere silence.

They are in a simulation without noise, and where the gain leaves the noise under one step. A
receiver whose noise shows never gives them. `iq` is (samples, 2), or (samples, 1) if real.
"""

from typing import NamedTuple

import numpy as np

from jamscope.io.faults import CLIPPED_SHARE, FRAME, converter_step, in_frames, noise_in_spectrum
from jamscope.types.arrays import to_float32

SHORTEST_RUN = 64  # equal samples in a row
# Such a run holds four samples that are this far apart, which is quick to look for.
STRIDE = SHORTEST_RUN // 4
CUT_RUN_VALUES = 32  # are enough at either end of the samples, where the run may go on
SHORT_RUN_VALUES = 16  # in a row are zero once in five million times, in noise of a step
FLICKER_VALUES = 64  # in a row stay within a step of zero once in 10,000 times, in such noise

# Noise is measured in frames between the runs. It is absent if it is so in this share of them.
FEWEST_FRAMES, QUIET_SHARE = 4, 0.25
ROUNDING_NOISE = 0.15  # in steps², where rounding alone gives 1/12
FLOAT_NOISE = 1e-8  # of the signal's power: no receiver is so clean
MOSTLY_NOISE = 0.3  # of the power lies in the floor, if a receiver hears little else

# Pulses pause for this share of the time or more, or else at steps that are equal to within this.
PAUSED_SHARE, UNEVENNESS = 0.3, 0.02
SPARSE_SHARE, SHORT_BURST = 0.25, 4096  # no receiver loses all but so few samples at a time
BURST_SPACING = 2048  # samples: a receiver that drops whole buffers does so less often


class Runs(NamedTuple):
    """The long runs of zeros, or else a run of any value that fills all the samples."""

    starts: np.ndarray
    stops: np.ndarray
    are_zeros: bool


def long_runs(iq: np.ndarray) -> Runs | None:
    samples = _whole_samples(iq)
    repeats = samples[STRIDE::STRIDE] == samples[:-STRIDE:STRIDE]
    shortest_cut = CUT_RUN_VALUES // iq.shape[1]
    ends = samples[:shortest_cut], samples[-shortest_cut:]
    is_cut = len(samples) > shortest_cut and any((end == end[0]).all() for end in ends)
    if not (is_cut or (repeats[2:] & repeats[1:-1] & repeats[:-2]).any()):
        return None
    changes = np.concatenate([[True], samples[1:] != samples[:-1], [True]])
    edges = np.flatnonzero(changes)  # of the runs of equal samples
    shortest = np.full(len(edges) - 1, SHORTEST_RUN)
    shortest[[0, -1]] = shortest_cut
    long = np.flatnonzero(np.diff(edges) >= shortest)
    zero_runs = long[_is_zero(iq)[edges[long]]]
    if len(zero_runs):
        return Runs(edges[zero_runs], edges[zero_runs + 1], are_zeros=True)
    is_constant = len(edges) == 2
    return Runs(edges[:1], edges[1:], are_zeros=False) if is_constant else None


def _whole_samples(iq: np.ndarray) -> np.ndarray:
    """(samples,): I and Q as one value, so that one comparison covers both."""
    if iq.shape[1] == 1:
        return iq[:, 0]
    dtype = "complex64" if iq.dtype.kind == "f" else f"u{2 * iq.itemsize}"
    return iq.view(dtype)[:, 0]


def _is_zero(iq: np.ndarray) -> np.ndarray:
    """(samples,). For unsigned samples, the two values in the middle of the range count too."""
    is_zero = np.asarray(~iq.any(axis=1))
    if iq.dtype.kind != "u":
        return is_zero
    is_clipped = np.mean(iq == np.iinfo(iq.dtype).max) > CLIPPED_SHARE  # and so at 0 as well
    return np.asarray((is_zero & ~is_clipped) | (np.abs(to_float32(iq)) < 1).all(axis=1))


def are_silence(iq: np.ndarray, runs: Runs, is_all: bool = False) -> bool:
    """`is_all` says that the samples stand for a whole recording."""
    bursts = np.split(iq, np.column_stack([runs.starts, runs.stops]).ravel())[::2]
    signal = np.concatenate(bursts)
    if not len(signal):
        return len(runs.starts) > 1  # the two middle values of unsigned samples, in turn
    if _lacks_zero(signal):
        return False
    step = converter_step(iq)
    if _flickers(bursts, step) or _has_short_runs(signal):
        return True

    pause_count = len(runs.starts)
    is_paused = len(signal) < (1 - PAUSED_SHARE) * len(iq)
    framed = np.concatenate([burst[: len(burst) // FRAME * FRAME] for burst in bursts])
    if len(framed) < FEWEST_FRAMES * FRAME:
        return pause_count > 1 or is_all  # short pulses, and not the noise before a dropout
    frames = in_frames(framed)
    floors = _noise(frames)
    powers = np.mean(np.abs(frames) ** 2, axis=1) / iq.shape[1]
    if np.mean(floors <= ROUNDING_NOISE * step**2 + FLOAT_NOISE * powers) >= QUIET_SHARE:
        return True

    # Noise between the zeros may be a signal's own. Then only their pattern can tell.
    is_even = _are_even(runs)
    if (is_paused or is_even) and pause_count > max(len(iq) / BURST_SPACING, 2):
        return True
    is_sparse = len(signal) < SPARSE_SHARE * len(iq) and max(map(len, bursts)) <= SHORT_BURST
    if is_all and is_sparse and pause_count > 1:
        return True
    if np.mean(floors > MOSTLY_NOISE * powers) > 0.5:
        return False
    return is_even or (is_paused and pause_count > 1)


def is_creeping(iq: np.ndarray) -> bool:
    """Whether the samples move a step at a time, as a noiseless carrier next to 0 Hz does."""
    moves = np.abs(np.diff(to_float32(iq), axis=0))
    if not moves.any() or _lacks_zero(iq):
        return False
    is_slow = np.mean(moves > 0) < 1 / SHORTEST_RUN
    return bool(is_slow and np.median(moves[moves > 0]) <= converter_step(iq))


def _lacks_zero(signal: np.ndarray) -> bool:
    """A converter of a few bits gives ±1, ±3 and so on, and never a zero."""
    if signal.dtype.kind == "u" or len(signal) < FEWEST_FRAMES * FRAME:
        return False
    return bool((signal % 2 == 1).all() and np.abs(signal).min() == 1)


def _has_short_runs(signal: np.ndarray) -> bool:
    """Of zeros, which are too short for a dropout, and too long for noise of a step."""
    length = SHORT_RUN_VALUES // signal.shape[1]
    blocks = _is_zero(signal)[: len(signal) // length * length].reshape(-1, length)
    inner = blocks[SHORTEST_RUN // length : -SHORTEST_RUN // length]  # an edge may cut a long one
    return bool(inner.all(axis=1).sum() > 1)


def _flickers(bursts: list[np.ndarray], step: float) -> bool:
    """Whether the samples beside any run stay within a step of zero, as noise under a step does."""
    count = FLICKER_VALUES // bursts[0].shape[1]
    enclosed = [burst for burst in bursts[1:-1] if len(burst) < count]
    long = [burst for burst in bursts if len(burst) >= count]
    sides = [*enclosed, *(burst[:count] for burst in long), *(burst[-count:] for burst in long)]
    reach = 1.5 * step  # unsigned values lie half a step off
    return any(np.abs(to_float32(side)).max(initial=0) <= reach for side in sides)


def _noise(frames: np.ndarray) -> np.ndarray:
    """Noise shows in both the spectrum and the envelope, and a signal alone leaves one clean."""
    in_spectrum = noise_in_spectrum(frames)
    if not np.iscomplexobj(frames):
        return in_spectrum
    bends = np.diff(np.abs(frames), 2)  # which have 1 + 4 + 1 times the variance
    return np.asarray(np.minimum(in_spectrum, np.mean(bends**2, axis=1) / 6))


def _are_even(runs: Runs) -> bool:
    steps = np.diff(runs.starts[runs.starts > 0])
    if len(steps) < 2:
        return False
    return bool(np.median(np.abs(np.diff(steps))) <= UNEVENNESS * np.median(steps))

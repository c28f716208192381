"""Whether long runs of zeros are a dropout or mere silence, by the samples beside them.

There is silence in a simulation without noise, and where the gain leaves the noise under one step
of the converter. `iq` is (samples, 2), or (samples, 1) for a real recording.
"""

import enum

import numpy as np

from jamscope.io.faults import converter_step
from jamscope.io.frame_noise import FRAME, in_frames, noise_in_envelope, noise_in_spectrum
from jamscope.io.zero_runs import SHORTEST_RUN, Runs, are_zero
from jamscope.types.arrays import to_float32

# Noise of one step keeps so many values in a row within a step of zero once in 10,000 times,
FAINT_VALUES = 64
# and so many at zero once in five million. It is fainter if they fill this share of the samples.
SHORT_RUN_VALUES, SHORT_RUN_SHARE = 16, 0.02

# The noise is measured in frames. There is none if it is absent from this share of them.
FEWEST_FRAMES, QUIET_SHARE = 4, 0.25
ROUNDING_NOISE = 0.15  # in steps², where rounding alone gives 1/12
FLOAT_NOISE = 1e-8  # of the signal's power: no receiver is so clean
# A receiver's noise shows in a frame if this share of the power is the floor, or if under a
# strong signal its two measures agree within this factor.
FLOOR_SHARE, AGREEMENT = 0.1, 2

# Pulses pause for this share of the time or more, or else at steps that are equal to within this.
PAUSED_SHARE, UNEVENNESS = 0.3, 0.02
BUFFER_SAMPLES = 2048  # a receiver that drops so much does so less often than once in so many
# No receiver loses all but this share of its samples, and keeps only so many at a time.
SPARSE_SHARE, SHORT_BURST = 0.25, 4096


class Cause(enum.Enum):
    SILENCE = enum.auto()
    DROPOUT = enum.auto()
    UNCLEAR = enum.auto()  # too little lies beside the runs


def cause_of(iq: np.ndarray, runs: Runs, fewest_frames: int = FEWEST_FRAMES) -> Cause:
    """The noise beside the runs decides. Their pattern does only where it may be a signal's own."""
    bursts = _bursts(iq, runs)
    signal = np.concatenate(bursts)
    pause_count = len(runs.starts)
    if _has_no_level_at_zero(signal):
        return Cause.DROPOUT
    step = converter_step(iq)
    if _fades_to_a_step(bursts, step) or _is_often_zero(signal):
        return Cause.SILENCE
    framed = np.concatenate([burst[: len(burst) // FRAME * FRAME] for burst in bursts])
    if len(framed) < fewest_frames * FRAME:
        return Cause.SILENCE if pause_count > 1 else Cause.UNCLEAR  # short pulses have two sides

    quiet_share, noisy_share = _shares_of_frames(in_frames(framed), step)
    is_paused = pause_count > 1 and len(signal) < (1 - PAUSED_SHARE) * len(iq)
    is_often_paused = is_paused and pause_count > max(len(iq) / BUFFER_SAMPLES, 2)
    if quiet_share >= QUIET_SHARE or is_often_paused:
        return Cause.SILENCE
    if noisy_share > 1 - noisy_share:
        return Cause.DROPOUT
    return Cause.SILENCE if is_paused or _are_even(runs) else Cause.UNCLEAR


def is_sparse(iq: np.ndarray, runs: Runs) -> bool:
    """Whether a whole recording is a few short bursts, whatever they hold."""
    lengths = [len(burst) for burst in _bursts(iq, runs)]
    is_mostly_zeros = 0 < sum(lengths) < SPARSE_SHARE * len(iq)
    return is_mostly_zeros and len(runs.starts) > 1 and max(lengths) <= SHORT_BURST


def is_slow_carrier(iq: np.ndarray) -> bool:
    """Whether the samples move a step at a time, as a noiseless carrier next to 0 Hz does."""
    moves = np.abs(np.diff(to_float32(iq), axis=0))
    if not moves.any() or _has_no_level_at_zero(iq):
        return False
    is_slow = np.mean(moves > 0) < 1 / SHORTEST_RUN
    return bool(is_slow and np.median(moves[moves > 0]) <= converter_step(iq))


def _bursts(iq: np.ndarray, runs: Runs) -> list[np.ndarray]:
    """The samples before, between and after the runs."""
    return np.split(iq, np.column_stack([runs.starts, runs.stops]).ravel())[::2]


def _has_no_level_at_zero(signal: np.ndarray) -> bool:
    """A converter of a few bits gives ±1, ±3 and so on."""
    if signal.dtype.kind == "u" or len(signal) < FEWEST_FRAMES * FRAME:
        return False
    return bool((signal % 2 == 1).all() and np.abs(signal).min() == 1)


def _fades_to_a_step(bursts: list[np.ndarray], step: float) -> bool:
    """Whether the samples beside any run stay within a step of zero, as faint noise does."""
    count = FAINT_VALUES // bursts[0].shape[1]
    enclosed = [burst for burst in bursts[1:-1] if len(burst) < count]
    long = [burst for burst in bursts if len(burst) >= count]
    sides = [*enclosed, *(burst[:count] for burst in long), *(burst[-count:] for burst in long)]
    reach = 1.5 * step  # unsigned values lie half a step off
    return any(np.abs(to_float32(side)).max(initial=0) <= reach for side in sides)


def _is_often_zero(signal: np.ndarray) -> bool:
    """In runs that are too short for a dropout, and too long for noise of a step."""
    length = SHORT_RUN_VALUES // signal.shape[1]
    if len(signal) < FRAME:
        return False
    blocks = are_zero(signal)[: len(signal) // length * length].reshape(-1, length)
    return bool(blocks.all(axis=1).mean() > SHORT_RUN_SHARE)


def _shares_of_frames(frames: np.ndarray, step: float) -> tuple[float, float]:
    """Those with no noise, and those in which a receiver's shows.

    Noise shows in both the spectrum and the envelope. A signal alone leaves one of them clean.
    """
    floors = noise_in_spectrum(frames)
    powers = np.mean(np.abs(frames) ** 2, axis=1)
    agree = np.zeros(len(frames), bool)
    if np.iscomplexobj(frames):
        in_envelope = noise_in_envelope(frames)
        agree = np.maximum(floors, in_envelope) < AGREEMENT * np.minimum(floors, in_envelope)
        floors = np.minimum(floors, in_envelope)
        powers /= 2
    is_quiet = floors <= ROUNDING_NOISE * step**2 + FLOAT_NOISE * powers
    is_noisy = agree | (floors > FLOOR_SHARE * powers)
    return float(is_quiet.mean()), float(is_noisy.mean())


def _are_even(runs: Runs) -> bool:
    steps = np.diff(runs.starts[runs.starts > 0])
    if len(steps) < 2:
        return False
    return bool(np.median(np.abs(np.diff(steps))) <= UNEVENNESS * np.median(steps))

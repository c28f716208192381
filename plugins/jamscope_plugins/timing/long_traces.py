"""What a signal's frequency does over many windows: it glides, repeats or jumps."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from jamscope.plugin import Timing
from jamscope_plugins.timing.repetition import first_repeat, similarities

MOST_POINTS = 80_000  # bounds the time taken. It holds 5,000 windows of a carrier
FEWEST_POINTS = 16
STRAY_SHARE = 0.01  # of the points at each end of the range of frequencies, left out of the extent

STRIDE_RISE = 1 / 12  # slopes are taken over this share of the extent: past noise, short of turns
STRIDES = 1000
STRIDE_GROWTH = 1.5
# Halfway in time, a glide is halfway in frequency, and a hopper is at one end or anywhere else.
HALFWAY_TOLERANCE = 0.25
GLIDING_SHARE = 0.55  # of the strides. A sweep fails only at its turns, and a hopper on 3 in 4
ONE_WAY_SHARE = 0.68  # between a triangle's half, and the 3 in 4 of a sawtooth with a slow flyback
STEEPEST = 2.5  # over the median slope. A steeper stride holds a flyback or a stray

# A pass is one crossing of the extent.
GRID_STEPS_IN_PASS = 32
MOST_GRID_STEPS = 2**15
LONGEST_GAP_PASSES = 24  # a sine 6 times as wide as the band has a period of 6π passes
NEARLY_HIGHEST = 0.35  # missed windows make the peaks uneven, and no false peak is this high
LEAST_SIMILARITY = 0.3  # with half of the windows missed, it is 0.5 at the period

BREAK_STEPS = 1.5  # halfway from the next point to one after a missing point
# The share of a hopper's points that the next step follows. Noise, or two carriers that are on at
# once, give only scattered points.
UNBROKEN_SHARE = 0.6
LEAST_JUMP = 0.08  # as a share of the extent. Smaller hops count as a channel that repeats
LONGEST_JUMP_GAP_S = 0.005  # the longest dwell. Over a longer gap, the carrier may have drifted
LONGEST_GAP_RATIO = 4.5  # over the short gaps at other jumps. A missed window would spoil the time


class Trace(NamedTuple):
    """A signal was at `hz` (points,) at the `times` in seconds, for `steps_s` at each.

    Its frequencies cover `extent_hz`, and `step_s` is the median step.
    """

    times: np.ndarray
    hz: np.ndarray
    steps_s: np.ndarray
    step_s: float
    extent_hz: float


def join_traces(sightings: Sequence[tuple[range, Timing]], rate: float) -> Trace | None:
    """The windows' traces as one, without lone strays. None if it is too short, or constant."""
    seen = [(span, timing.trace_hz) for span, timing in sightings if timing.trace_hz is not None]
    counts = np.array([len(trace) for _, trace in seen], int)
    counts = counts[np.cumsum(counts) <= MOST_POINTS]
    seen = seen[: len(counts)]
    if counts.sum() < FEWEST_POINTS:
        return None
    starts = np.array([span.start - seen[0][0].start for span, _ in seen])
    steps = np.array([len(span) for span, _ in seen]) / np.maximum(counts, 1)
    index_in_window = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    steps = np.repeat(steps, counts)
    samples = np.repeat(starts, counts) + (index_in_window + 0.5) * steps
    hz = np.concatenate([trace for _, trace in seen]).astype(float)

    on = np.flatnonzero(np.isfinite(hz))
    _, in_order = np.unique(samples[on], return_index=True)  # windows may overlap
    points = on[in_order]
    if len(points) < FEWEST_POINTS:
        return None
    times = samples[points[1:-1]] / rate
    steps_s = steps[points[1:-1]] / rate
    hz = _median_of_three(hz[points])
    low, high = np.quantile(hz, [STRAY_SHARE, 1 - STRAY_SHARE])
    if low == high:
        return None
    return Trace(times, hz, steps_s, float(np.median(steps_s)), float(high - low))


def glide(trace: Trace) -> float | None:
    """The slope in Hz/s of a frequency that glides: the rising one, if it goes both ways."""
    strides = _strides(trace)
    if strides is None:
        return None
    first, middle, last = strides
    rises = trace.hz[last] - trace.hz[first]
    is_moving = np.abs(rises) >= STRIDE_RISE * trace.extent_hz
    durations = trace.times[last] - trace.times[first]
    slopes = rises / durations
    on_line = trace.hz[first] + slopes * (trace.times[middle] - trace.times[first])
    is_straight = np.abs(trace.hz[middle] - on_line) < HALFWAY_TOLERANCE * np.abs(rises)
    if is_straight[is_moving].mean() < GLIDING_SHARE:
        return None
    slopes = slopes[is_straight]
    is_falling = slopes < 0
    slopes = slopes[is_falling] if is_falling.mean() > ONE_WAY_SHARE else slopes[~is_falling]
    is_typical = slopes / np.median(slopes) < STEEPEST
    return float(slopes[is_typical].mean())


def sweep_period(trace: Trace, slope: float) -> float | None:
    """In seconds, from the longest stretch without a long gap.

    The frequency becomes an angle, one turn to the extent. So a pass matches only another in the
    same direction, and a gap, which is zero, matches nothing.
    """
    pass_s = trace.extent_hz / abs(slope)
    breaks = 1 + np.flatnonzero(np.diff(trace.times) > LONGEST_GAP_PASSES * pass_s)
    bounds = np.concatenate([[0], breaks, [len(trace.times)]])
    longest = np.argmax(np.diff(bounds))
    stretch = slice(bounds[longest], bounds[longest + 1])

    step_s = max(pass_s / GRID_STEPS_IN_PASS, trace.step_s)
    cells = np.rint((trace.times[stretch] - trace.times[stretch][0]) / step_s).astype(int)
    cells = cells[cells < MOST_GRID_STEPS]
    angles = 2 * np.pi * trace.hz[stretch][: len(cells)] / trace.extent_hz
    sums = np.bincount(cells, np.cos(angles)) + 1j * np.bincount(cells, np.sin(angles))
    counts = np.bincount(cells)
    series = sums / np.maximum(counts, 1)
    is_seen = counts > 0
    series[is_seen] -= series[is_seen].mean()
    if len(series) < FEWEST_POINTS or not series.any():
        return None
    repeat = first_repeat(similarities(series), NEARLY_HIGHEST)
    if repeat is None or repeat.similarity < LEAST_SIMILARITY:
        return None
    return repeat.period * step_s


def jumps(trace: Trace) -> np.ndarray:
    """The times at which the frequency leaves one rest for another."""
    is_unbroken = np.diff(trace.times) < BREAK_STEPS * trace.steps_s[1:]
    if is_unbroken.mean() < UNBROKEN_SHARE:
        return np.empty(0)
    changes = np.abs(np.diff(trace.hz))
    least = LEAST_JUMP * trace.extent_hz
    is_resting = is_unbroken & (changes < least / 2)
    is_jump = (changes[1:-1] > least) & is_resting[:-2] & is_resting[2:]
    before = trace.times[1:-2][is_jump]
    after = trace.times[2:-1][is_jump]
    gaps = after - before
    if not len(gaps):
        return gaps
    is_timed = gaps <= min(LONGEST_JUMP_GAP_S, LONGEST_GAP_RATIO * np.quantile(gaps, 0.25))
    return (before[is_timed] + after[is_timed]) / 2


def _strides(trace: Trace) -> np.ndarray | None:
    """(3, strides): the points at the start, middle and end of stretches that mostly move.

    They are even in the time for which the signal was seen, since windows differ in their steps.
    """
    seen_s = np.cumsum(trace.steps_s)
    half_s = trace.step_s
    while 2 * half_s < seen_s[-1] - seen_s[0]:
        starts_s = np.linspace(seen_s[0], seen_s[-1] - 2 * half_s, STRIDES, endpoint=False)
        strides = np.searchsorted(seen_s, starts_s + half_s * np.arange(3)[:, None])
        first, middle, last = strides
        moves = np.abs(trace.hz[last] - trace.hz[first]) >= STRIDE_RISE * trace.extent_hz
        is_whole = (first < middle) & (middle < last)
        if np.mean(moves & is_whole) >= 0.5:
            return strides[:, is_whole]
        half_s *= STRIDE_GROWTH
    return None


def _median_of_three(values: np.ndarray) -> np.ndarray:
    """Of each value but the first and the last, and its two neighbours."""
    before, after = values[:-2], values[2:]
    return np.clip(values[1:-1], np.minimum(before, after), np.maximum(before, after))

"""Finding a frame: a time after which the same intervals come again, as in a stagger.

Its length is a peak among the differences between arrival times, which neither missed nor spurious
pulses move (Mardia, 1989). Its pulses are those that come at the same offset in many frames.
"""

from typing import NamedTuple

import numpy as np

from jamscope_plugins.kernels.compiled import compiled
from jamscope_plugins.pulse_features.tracing.paths import Arrivals

SEARCHED_PULSES = 192  # the first of a list: enough for several of the longest frames
MOST_LEVELS = 40  # pulses in a frame
TOLERANCE_ERRORS = 2.5  # two times agree within so many deviations of their difference
# A frame's multiples are peaks too. The shortest peak of this share of the highest is taken.
PEAK_SHARE = 0.75
LEAST_PEAK = 0.35  # of the pulses have a partner one frame later; 20% missing leaves about 0.7
MOST_CHANCE = 0.6  # a peak means nothing where so many pulses have a partner by chance
MOST_FRAMES_APART = 4  # two pulses of one offset, where those between were missed
LEAST_SUPPORT = 0.4  # of the frames have a pulse at an offset that is the emitter's


class Frames(NamedTuple):
    """`levels` (lists, MOST_LEVELS) has each frame's `sizes` intervals first. 0 is no frame."""

    levels: np.ndarray
    sizes: np.ndarray


def sorted_differences(arrivals: Arrivals) -> np.ndarray:
    """(lists, differences): the times from each pulse to its next few, in order, and then NaN."""
    times = arrivals.times[:, :SEARCHED_PULSES]
    lags = range(1, min(MOST_LEVELS, times.shape[1] // 2) + 1)
    differences = np.hstack([times[:, lag:] - times[:, :-lag] for lag in lags])
    return np.sort(differences, axis=1)


def frame_lengths(
    arrivals: Arrivals, differences: np.ndarray, fewest_frames: np.ndarray
) -> np.ndarray:
    """(2, lists): the shortest high peak and the highest, or 0 for none.

    Each list must hold its number of `fewest_frames` (lists,).
    """
    counts = np.minimum(arrivals.counts, SEARCHED_PULSES)
    durations = arrivals.times[np.arange(len(counts)), counts - 1] - arrivals.times[:, 0]
    longest = np.minimum(durations / fewest_frames, MOST_LEVELS)
    usable = np.sum(differences < longest[:, None], axis=1)
    lengths = np.zeros((2, len(counts)))
    _fill_peaks(differences, usable, counts, durations, arrivals.error, lengths)
    return lengths


def frames_of(arrivals: Arrivals, lengths: np.ndarray) -> Frames:
    """The frames that have about these lengths (lists,), all of which are above 0."""
    counts = np.minimum(arrivals.counts, SEARCHED_PULSES)
    # Errors may add up from one interval to the next.
    tolerances = TOLERANCE_ERRORS * arrivals.error * np.sqrt(np.maximum(lengths, 1))
    is_start = np.zeros(arrivals.times.shape, bool)
    _fill_starts(arrivals.times, counts, lengths, tolerances, is_start)
    frames = Frames(np.zeros((len(counts), MOST_LEVELS)), np.zeros(len(counts), np.int64))
    _fill_levels(arrivals.times, counts, lengths, tolerances, is_start, *frames)
    return frames


@compiled
def _fill_peaks(
    differences: np.ndarray,
    usable: np.ndarray,
    counts: np.ndarray,
    durations: np.ndarray,
    errors: np.ndarray,
    lengths: np.ndarray,
) -> None:
    """A peak's height is the share of the pulses that have a partner, beyond those of chance."""
    heights = np.empty(differences.shape[1])
    middles = np.empty(differences.shape[1])
    for row in range(len(differences)):
        ordered = differences[row]
        rate = counts[row] / durations[row]
        highest = 0.0
        end = 0
        for start in range(usable[row]):
            width = 2 * TOLERANCE_ERRORS * errors[row] * np.sqrt(max(ordered[start], 1.0))
            while end < usable[row] and ordered[end] <= ordered[start] + width:
                end += 1
            chance = rate * width
            with_partner = (end - start) / (rate * (durations[row] - ordered[start]))
            heights[start] = (with_partner - chance) / (1 - chance) if chance < MOST_CHANCE else 0
            middles[start] = ordered[(start + end) // 2]
            if heights[start] > max(highest, LEAST_PEAK):
                highest = heights[start]
                lengths[1, row] = middles[start]
        for start in range(usable[row] if highest else 0):
            if heights[start] >= PEAK_SHARE * highest:
                lengths[0, row] = middles[start]
                break


@compiled
def _fill_starts(
    times: np.ndarray,
    counts: np.ndarray,
    lengths: np.ndarray,
    tolerances: np.ndarray,
    is_start: np.ndarray,
) -> None:
    """Marks the longest chain of pulses that are whole frames apart."""
    successors = np.empty(times.shape[1], np.int64)
    chain_lengths = np.empty(times.shape[1], np.int64)
    for row in range(len(times)):
        first = counts[row] - 1
        for pulse in range(counts[row] - 1, -1, -1):
            successors[pulse] = -1
            chain_lengths[pulse] = 1
            later = pulse + 1
            for apart in range(1, MOST_FRAMES_APART + 1):
                due = times[row, pulse] + apart * lengths[row]
                reach = tolerances[row] * np.sqrt(apart)
                least_miss = reach
                while later < counts[row] and times[row, later] < due + reach:
                    if abs(times[row, later] - due) < least_miss:
                        least_miss = abs(times[row, later] - due)
                        successors[pulse] = later
                    later += 1
                if successors[pulse] >= 0:
                    chain_lengths[pulse] += chain_lengths[successors[pulse]]
                    break
            if chain_lengths[pulse] >= chain_lengths[first]:
                first = pulse
        while first >= 0:
            is_start[row, first] = True
            first = successors[first]


@compiled
def _fill_levels(
    times: np.ndarray,
    counts: np.ndarray,
    lengths: np.ndarray,
    tolerances: np.ndarray,
    is_start: np.ndarray,
    levels: np.ndarray,
    sizes: np.ndarray,
) -> None:
    """Each pulse has an offset from the last start, and a cluster of those is in the frame."""
    offsets = np.empty(times.shape[1])
    for row in range(len(times)):
        length = lengths[row]
        width = 2 * tolerances[row]
        start = -1
        frame_count = 0
        count = 0
        for pulse in range(counts[row]):
            if is_start[row, pulse]:
                start = pulse
            if start < 0:
                continue
            elapsed = times[row, pulse] - times[row, start]
            if elapsed > MOST_FRAMES_APART * length:
                break
            frame_count += pulse == start
            offset = elapsed % length
            if width < offset < length - width:
                place = count  # an insertion sort, which compiles far sooner than NumPy's
                while place and offsets[place - 1] > offset:
                    offsets[place] = offsets[place - 1]
                    place -= 1
                offsets[place] = offset
                count += 1

        needed = max(LEAST_SUPPORT * frame_count, 2)
        reached = 0.0
        first = 0
        while first < count and sizes[row] < MOST_LEVELS - 1:
            end = first
            while end < count and offsets[end] <= offsets[first] + width:
                end += 1
            if end - first < needed:
                first += 1
                continue
            while end < count and offsets[end] <= offsets[(first + end) // 2] + width:
                end += 1
            middle = (offsets[(first + end - 1) // 2] + offsets[(first + end) // 2]) / 2
            levels[row, sizes[row]] = middle - reached
            sizes[row] += 1
            reached = middle
            first = end
        levels[row, sizes[row]] = length - reached
        sizes[row] += 1

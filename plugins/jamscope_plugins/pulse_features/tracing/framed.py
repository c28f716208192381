"""The path of an emitter that repeats a frame of intervals.

p(a link of m intervals) = Laplace(its time − the frame's next m levels; error × √m)
"""

import attrs
import numpy as np

from jamscope_plugins.kernels.compiled import compiled
from jamscope_plugins.pulse_features.tracing.frames import (
    Frames,
    frame_lengths,
    frames_of,
    sorted_differences,
)
from jamscope_plugins.pulse_features.tracing.paths import (
    BEAM,
    MOST_SKIPPED,
    NEVER,
    RESTART,
    Arrivals,
    Path,
    usual_fault_costs,
)

# Fewer frames than the first number cannot tell their pulses from spurious ones. With fewer than
# the second, a pulse may have been missed in most of them, and so seem never to be sent.
FEWEST_FRAMES, SURE_FRAMES = 3, 10
COARSE_ERROR = 0.005  # of the median interval. A frame is also sought with errors this large
FAULT_ALLOWANCE = 0.7  # nats a pulse for missed and spurious ones. Within it, the search ends


def framed_path(arrivals: Arrivals, is_gradual: np.ndarray) -> Path:
    """The best over a few frames. Its cost is infinite for a list that has none.

    `is_gradual` (lists,) flags the lists that a gradual PRI explains well already.
    """
    fewest_frames = np.where(is_gradual, SURE_FRAMES, FEWEST_FRAMES)
    differences = sorted_differences(arrivals)
    coarse = attrs.evolve(arrivals, error=np.maximum(arrivals.error, COARSE_ERROR))
    # Errors alone cost about 1 + log(2 × error) a pulse, which is Laplace's entropy.
    good_cost = arrivals.counts * (1 + np.log(2 * arrivals.error) + FAULT_ALLOWANCE)

    best = Path.empty(arrivals)
    is_coarser = coarse.error > arrivals.error
    for assumed, is_worth_trying in [(arrivals, True), (coarse, is_coarser)]:
        is_open = is_worth_trying & (best.cost > good_cost)
        shortest, highest = frame_lengths(
            assumed, differences, np.where(is_open, fewest_frames, np.inf)
        )
        best = best.or_better(_path_for(assumed, shortest))
        is_another = highest - shortest > COARSE_ERROR * highest
        is_open = is_another & (best.cost > good_cost)
        best = best.or_better(_path_for(assumed, np.where(is_open, highest, 0)))
    return best


def _path_for(arrivals: Arrivals, lengths: np.ndarray) -> Path:
    """Each level also costs what it takes to state it, or else a long frame would always win."""
    path = Path.empty(arrivals)
    rows = np.flatnonzero(lengths)
    if not len(rows):
        return path
    framed = arrivals[rows]
    frames = frames_of(framed, lengths[rows])
    first = _likeliest(framed, frames, usual_fault_costs(framed))
    second = _likeliest(framed, frames, first.fault_costs(framed))
    path.spans[rows] = second.spans
    path.cost[rows] = second.cost - frames.sizes * np.log(framed.error)
    return path


def _likeliest(arrivals: Arrivals, frames: Frames, fault_costs: np.ndarray) -> Path:
    path = Path.empty(arrivals)
    heard = (arrivals.times, arrivals.counts, arrivals.error)
    _fill_path(*heard, *frames, fault_costs, MOST_SKIPPED, RESTART, path.spans, path.cost)
    return path


@compiled
def _fill_path(
    times: np.ndarray,
    counts: np.ndarray,
    errors: np.ndarray,
    levels: np.ndarray,
    sizes: np.ndarray,
    fault_costs: np.ndarray,
    most_skipped: int,
    restart: int,
    spans: np.ndarray,
    totals: np.ndarray,
) -> None:
    """A state is a pulse, with its place in the frame."""
    longest_span = fault_costs.shape[1] - 2
    shape = (times.shape[1], levels.shape[1])
    cost = np.empty(shape)
    span = np.empty(shape, np.int64)
    origin = np.empty(shape, np.int64)  # the pulse that the link comes from
    origin_place = np.empty(shape, np.int64)
    best_place = np.empty(shape[0], np.int64)
    scales = np.empty(longest_span + 1)
    link_costs = np.empty(longest_span + 1)

    for row in range(len(times)):
        size = sizes[row]
        skip_cost = fault_costs[row, 0]
        for m in range(1, longest_span + 1):
            scales[m] = errors[row] * np.sqrt(m)
            link_costs[m] = fault_costs[row, m] + np.log(2 * scales[m])

        for pulse in range(counts[row]):
            restart_cost = pulse * skip_cost
            restart_origin = -1
            if pulse:
                after_pause = cost[pulse - 1, best_place[pulse - 1]] + fault_costs[row, -1]
                if after_pause < restart_cost:
                    restart_cost = after_pause
                    restart_origin = pulse - 1
            for place in range(size):
                cost[pulse, place] = restart_cost
                span[pulse, place] = restart
                origin[pulse, place] = restart_origin
                origin_place[pulse, place] = best_place[pulse - 1] if pulse else 0

            best_place[pulse] = 0
            for last in range(pulse - 1, max(pulse - most_skipped - 2, -1), -1):
                elapsed = times[row, pulse] - times[row, last]
                limit = cost[last, best_place[last]] + BEAM
                for last_place in range(size):
                    if cost[last, last_place] > limit:
                        continue
                    before = cost[last, last_place] + (pulse - last - 1) * skip_cost
                    place = last_place
                    due = 0.0
                    for m in range(1, longest_span + 1):
                        due += levels[row, place]
                        place = place + 1 if place + 1 < size else 0
                        total = before + link_costs[m] + abs(elapsed - due) / scales[m]
                        if total < cost[pulse, place]:
                            cost[pulse, place] = total
                            span[pulse, place] = m
                            origin[pulse, place] = last
                            origin_place[pulse, place] = last_place
                            if total < cost[pulse, best_place[pulse]]:
                                best_place[pulse] = place
                        if due > elapsed:
                            break

        totals[row] = NEVER
        pulse = -1
        for end in range(max(counts[row] - most_skipped - 1, 0), counts[row]):
            total = cost[end, best_place[end]] + (counts[row] - 1 - end) * skip_cost
            if total < totals[row]:
                totals[row] = total
                pulse = end
        place = best_place[pulse]
        while pulse >= 0:
            spans[row, pulse] = span[pulse, place]
            pulse, place = origin[pulse, place], origin_place[pulse, place]

"""The path of an emitter whose next PRI depends on its last one, or on nothing.

    p(PRI | last) = (1 − w) Laplace(PRI − last − drift; step) + w Normal(PRI; centre, spread)

The share w of jumps is 1 for jitter, and small for a dwell, a slide or a sine. The path and the
model's values are fitted in turn (Viterbi training).
"""

from typing import NamedTuple

import numpy as np

from jamscope_plugins.kernels.compiled import compiled
from jamscope_plugins.pulse_features.nan_stats import nan_mean
from jamscope_plugins.pulse_features.tracing.paths import (
    BEAM,
    MOST_SKIPPED,
    NEVER,
    RESTART,
    Arrivals,
    Path,
    median,
    usual_fault_costs,
)

ROUNDS = 3  # more change few paths
# The values to start from are empirical, and in units of the median interval.
FIRST_SPREAD, FIRST_STEP, FIRST_JUMP_SHARE = 0.2, 0.05, 0.1
LEAST_JUMP_SPREAD = 0.35  # so that a level that the path has not found yet stays within reach
JUMP_SHARE_LIMITS = (0.01, 0.4)
JUMP_STEPS = 5  # a change of so many steps counts as a jump: Laplace's tail beyond is under 1%


class Model(NamedTuple):
    """Each is (lists,)."""

    centre: np.ndarray
    spread: np.ndarray
    drift: np.ndarray
    step: np.ndarray
    jump_share: np.ndarray


def jittered_path(arrivals: Arrivals) -> Path:
    ones = np.ones(len(arrivals.counts))
    model = Model(ones, FIRST_SPREAD * ones, drift=0 * ones, step=ones, jump_share=ones)
    path = _likeliest(arrivals, model, usual_fault_costs(arrivals))
    for _ in range(ROUNDS - 1):
        centre, spread = _centre_and_spread(path, arrivals)
        model = model._replace(centre=centre, spread=np.maximum(spread, arrivals.error))
        path = _likeliest(arrivals, model, path.fault_costs(arrivals))
    return path


def gradual_path(arrivals: Arrivals) -> Path:
    ones = np.ones(len(arrivals.counts))
    first_values = (1, LEAST_JUMP_SPREAD, 0, FIRST_STEP, FIRST_JUMP_SHARE)
    model = Model(*(value * ones for value in first_values))
    path = _likeliest(arrivals, model, usual_fault_costs(arrivals))
    for _ in range(ROUNDS - 1):
        path = _likeliest(arrivals, _gradual_model(path, arrivals), path.fault_costs(arrivals))
    return path


def _centre_and_spread(path: Path, arrivals: Arrivals) -> tuple[np.ndarray, np.ndarray]:
    """The mean of m intervals has 1 / m of their variance."""
    pri = path.mean_intervals(arrivals.times)
    centre = np.maximum(nan_mean(pri), arrivals.error)
    variance = nan_mean(path.spans * (pri - centre[:, None]) ** 2)
    return centre, np.sqrt(variance)


def _gradual_model(path: Path, arrivals: Arrivals) -> Model:
    centre, spread = _centre_and_spread(path, arrivals)
    pri = path.mean_intervals(arrivals.times)
    distances = np.maximum(path.spans + path.previous(path.spans), 1) / 2
    changes = (pri - path.previous(pri)) / distances
    drift = median(changes, default=0)
    surprises = np.abs(changes - drift[:, None])
    laplace_scale = median(surprises, default=FIRST_STEP) / np.log(2)
    step = np.maximum(laplace_scale, arrivals.error)
    jumps = np.sum(surprises > JUMP_STEPS * step[:, None], axis=1)
    jump_share = np.clip(jumps / arrivals.counts, *JUMP_SHARE_LIMITS)
    return Model(centre, np.maximum(spread, LEAST_JUMP_SPREAD), drift, step, jump_share)


def _likeliest(arrivals: Arrivals, model: Model, fault_costs: np.ndarray) -> Path:
    path = Path.empty(arrivals)
    models = np.column_stack(model)
    times, counts = arrivals.times, arrivals.counts
    _fill_path(times, counts, models, fault_costs, MOST_SKIPPED, RESTART, path.spans, path.cost)
    return path


@compiled
def _fill_path(
    times: np.ndarray,
    counts: np.ndarray,
    models: np.ndarray,
    fault_costs: np.ndarray,
    most_skipped: int,
    restart: int,
    spans: np.ndarray,
    totals: np.ndarray,
) -> None:
    """A state is a pulse, with the link by which it was reached. Its states are kept in a row.

    Each pulse's best state is the first in its row, and only those within the beam are kept.
    """
    longest_span = fault_costs.shape[1] - 2
    shape = (times.shape[1], (most_skipped + 1) * longest_span + 2)
    cost = np.empty(shape)
    pri = np.empty(shape)
    span = np.empty(shape, np.int64)
    origin = np.empty(shape, np.int64)  # the pulse that the link comes from
    origin_state = np.empty(shape, np.int64)
    kept = np.empty(shape[0], np.int64)
    jump_costs = np.empty(longest_span + 1)
    glide_costs = np.empty((longest_span + 1, longest_span + 1))

    for row in range(len(times)):
        centre, spread, drift, step, jump_share = models[row]
        skip_cost = fault_costs[row, 0]
        restart_cost = fault_costs[row, -1]
        can_glide = jump_share < 1
        for m in range(1, longest_span + 1):
            jump_costs[m] = np.log(np.sqrt(2 * np.pi * m) * spread / jump_share)
            for last_m in range(1, longest_span + 1 if can_glide else 0):
                glide_costs[m, last_m] = np.log(step * (m + last_m) * m / (1 - jump_share))

        for pulse in range(counts[row]):
            # The new states go after the first place, which is saved for the best of them.
            cost[pulse, 1] = cost[pulse - 1, 0] + restart_cost if pulse else 0.0
            origin[pulse, 1] = pulse - 1
            if pulse * skip_cost < cost[pulse, 1]:
                cost[pulse, 1] = pulse * skip_cost
                origin[pulse, 1] = -1
            span[pulse, 1] = restart
            origin_state[pulse, 1] = 0
            best = 1
            made = 2
            for last in range(pulse - 1, max(pulse - most_skipped - 2, -1), -1):
                elapsed = times[row, pulse] - times[row, last]
                for m in range(1, longest_span + 1):
                    link_pri = elapsed / m
                    distance = (link_pri - centre) / spread
                    least = cost[last, 0] + jump_costs[m] + m * distance * distance / 2
                    least_state = 0
                    for state in range(kept[last] if can_glide else 0):
                        last_m = span[last, state]
                        if last_m == restart:
                            continue
                        apart = (m + last_m) / 2  # pulses between the middles of the two links
                        surprise = abs(link_pri - pri[last, state] - drift * apart)
                        glide = glide_costs[m, last_m] + surprise / (step * apart)
                        if cost[last, state] + glide < least:
                            least = cost[last, state] + glide
                            least_state = state
                    least += fault_costs[row, m] + (pulse - last - 1) * skip_cost
                    if least > cost[pulse, best] + BEAM:
                        continue
                    cost[pulse, made] = least
                    pri[pulse, made] = link_pri
                    span[pulse, made] = m
                    origin[pulse, made] = last
                    origin_state[pulse, made] = least_state
                    if least < cost[pulse, best]:
                        best = made
                    made += 1

            limit = cost[pulse, best] + BEAM
            kept[pulse] = 0
            for place in range(made):
                state = place if place else best
                if place == best or cost[pulse, state] > limit:
                    continue
                target = kept[pulse]
                cost[pulse, target] = cost[pulse, state]
                pri[pulse, target] = pri[pulse, state]
                span[pulse, target] = span[pulse, state]
                origin[pulse, target] = origin[pulse, state]
                origin_state[pulse, target] = origin_state[pulse, state]
                kept[pulse] += 1

        totals[row] = NEVER
        pulse = -1
        for end in range(max(counts[row] - most_skipped - 1, 0), counts[row]):
            total = cost[end, 0] + (counts[row] - 1 - end) * skip_cost
            if total < totals[row]:
                totals[row] = total
                pulse = end
        state = 0
        while pulse >= 0:
            spans[row, pulse] = span[pulse, state]
            pulse, state = origin[pulse, state], origin_state[pulse, state]

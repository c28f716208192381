"""Lists as they were sent: spurious pulses are set aside, and missed ones get their places back."""

import attrs
import numpy as np

from jamscope.plugin import Batch
from jamscope_plugins.pulse_features.by_list import ByList
from jamscope_plugins.pulse_features.nan_stats import nan_quantile
from jamscope_plugins.pulse_features.outliers import outliers
from jamscope_plugins.pulse_features.resolution import pri_error, rf_error
from jamscope_plugins.pulse_features.stacked import PW, RF, arrival_times, as_heard
from jamscope_plugins.pulse_features.tracing.framed import framed_path
from jamscope_plugins.pulse_features.tracing.markov import gradual_path, jittered_path
from jamscope_plugins.pulse_features.tracing.paths import (
    LONGEST_SPAN,
    RESTART,
    SPURIOUS,
    Arrivals,
    Path,
    median,
)

SHORTEST_UNIT_US = 1e-6  # stands for a median interval of 0
GRADUAL_ADVANTAGE = 0.4  # nats a pulse over jitter, which a stagger of random levels seldom has
LONGEST_PAUSE = 2 * LONGEST_SPAN  # places on the grid, however long the emitter was silent


@attrs.frozen
class Cleaned(ByList):
    """What is left of each list.

    Attributes:
        grid: (lists, 2, places) RF and PRI in the order sent, with NaN where they are not known.
        error: (lists, 2) The least deviation to assume of their errors of measurement.
        pw_us: (lists,) The median width of the emitter's own pulses.
        is_spurious: (lists, pulses) The pulses that are set aside.
        gains: (lists, 3) How much likelier the times are than a Poisson process, in nats a pulse,
            under jitter, a gradual PRI and a frame. It is −∞ where there is no frame.
    """

    grid: np.ndarray
    error: np.ndarray
    pw_us: np.ndarray
    is_spurious: np.ndarray
    gains: np.ndarray


def cleaned(batch: Batch) -> Cleaned:
    values = batch.derive(as_heard)
    found = batch.derive(outliers)
    is_far = found.far.any(axis=1) & ~found.many[:, None]  # a mixture keeps all of its pulses

    # Each list's other pulses move to its front, in order.
    order = np.argsort(is_far, axis=1, kind="stable")
    counts = np.sum(~is_far, axis=1)
    is_near = np.arange(order.shape[1]) < counts[:, None]
    times_us, rf, pw = (
        np.where(is_near, np.take_along_axis(column, order, axis=1), np.nan)
        for column in (arrival_times(values), values[:, RF], values[:, PW])
    )
    intervals_us = np.diff(times_us, axis=1)
    unit_us = np.maximum(nan_quantile(intervals_us, 0.5), SHORTEST_UNIT_US)
    error_us = np.maximum(pri_error(intervals_us), SHORTEST_UNIT_US)
    arrivals = Arrivals(times_us / unit_us[:, None], counts, error_us / unit_us)

    path, gains = _likeliest_path(arrivals)
    is_own = path.spans != SPURIOUS
    is_spurious = np.empty_like(is_own)
    np.put_along_axis(is_spurious, order, ~is_own, axis=1)
    return Cleaned(
        grid=_on_grid(path, times_us, rf),
        error=np.column_stack([rf_error(nan_quantile(rf, 0.5)), error_us]),
        pw_us=nan_quantile(np.where(is_own, pw, np.nan), 0.5),
        is_spurious=is_spurious,
        gains=gains,
    )


def _likeliest_path(arrivals: Arrivals) -> tuple[Path, np.ndarray]:
    """The best of the three models' paths, and the gain of each (lists, 3)."""
    jittered = jittered_path(arrivals)
    gradual = gradual_path(arrivals)
    is_gradual = jittered.cost - gradual.cost > GRADUAL_ADVANTAGE * arrivals.counts
    framed = framed_path(arrivals, is_gradual)
    gains = [_gain(path, arrivals) for path in (jittered, gradual, framed)]
    return jittered.or_better(gradual).or_better(framed), np.column_stack(gains)


def _on_grid(path: Path, times_us: np.ndarray, rf: np.ndarray) -> np.ndarray:
    """A pulse's PRI is the time to the next, and is known only if that one was heard too."""
    pri = path.mean_intervals(times_us)
    usual_pri = np.maximum(median(pri, default=1), SHORTEST_UNIT_US)
    elapsed = np.nan_to_num(times_us - path.previous(times_us))
    pauses = np.clip(np.rint(elapsed / usual_pri[:, None]), 1, LONGEST_PAUSE)
    is_own = path.spans != SPURIOUS
    is_first = np.cumsum(is_own, axis=1) == 1
    advance = np.where(path.spans == RESTART, pauses * ~is_first, path.spans).astype(int)
    places = np.cumsum(advance, axis=1)

    grid = np.full((len(places), 2, max(places.max() + 1, places.shape[1])), np.nan)
    lists, pulses = np.nonzero(is_own)
    grid[lists, 0, places[lists, pulses]] = rf[lists, pulses]
    lists, pulses = np.nonzero(path.spans == 1)
    grid[lists, 1, places[lists, pulses] - 1] = pri[lists, pulses]
    return grid


def _gain(path: Path, arrivals: Arrivals) -> np.ndarray:
    """Each interval of a Poisson process costs 1 + log(the mean interval).

    Pauses are cut short, or else any model that can restart would gain by them.
    """
    intervals = np.minimum(np.diff(arrivals.times, axis=1), LONGEST_PAUSE)
    mean_interval = np.maximum(np.nanmean(intervals, axis=1), arrivals.error)
    return 1 + np.log(mean_interval) - path.cost / (arrivals.counts - 1)

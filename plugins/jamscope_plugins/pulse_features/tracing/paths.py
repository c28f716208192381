"""Arrival times, and a path through them. A cost is a negative log-likelihood, in nats."""

import attrs
import numpy as np

from jamscope_plugins.pulse_features.by_list import ByList
from jamscope_plugins.pulse_features.nan_stats import nan_quantile

# A pulse's span is the number of the emitter's intervals since its last pulse that was heard, or:
SPURIOUS = 0
RESTART = -1  # the first pulse, or the first after a pause, as when a beam turns away

MOST_SKIPPED = 3  # spurious pulses in a row. At 10%, four begin at 1 pulse in 10,000
LONGEST_SPAN = 5  # with 20% missing, a longer one begins at 1 pulse in 3,000, and is a restart
RESTART_COST = 10.0  # a little over that of the longest span

# The shares of missed and of spurious pulses: those assumed at first, and the limits on those that
# a path then shows. Beyond the upper limits, a model could explain any times at all.
USUAL_MISSED, MISSED_LIMITS = 0.1, (0.005, 0.35)
USUAL_SPURIOUS, SPURIOUS_LIMITS = 0.04, (0.003, 0.15)
BEAM = 7.0  # a state that costs so much more than its pulse's best is not followed
NEVER = 1e30  # a cost; the compiled loops may not assume infinities


@attrs.frozen
class Arrivals(ByList):
    """`times` (lists, pulses) has each list's `counts` times first, and then NaN.

    They and the `error` (lists,) of an interval are in units of the list's median interval.
    """

    times: np.ndarray
    counts: np.ndarray
    error: np.ndarray


@attrs.frozen
class Path:
    """`spans` (lists, pulses) has each pulse's span, and `cost` (lists,) is that of them all."""

    spans: np.ndarray
    cost: np.ndarray

    @classmethod
    def empty(cls, arrivals: Arrivals) -> "Path":
        spans = np.full(arrivals.times.shape, SPURIOUS, np.int8)
        return cls(spans, np.full(len(spans), np.inf))

    def or_better(self, other: "Path") -> "Path":
        """For each list, the cheaper of the two."""
        is_better = other.cost < self.cost
        spans = np.where(is_better[:, None], other.spans, self.spans)
        return Path(spans, np.minimum(self.cost, other.cost))

    def previous(self, values: np.ndarray) -> np.ndarray:
        """For each pulse, the value (lists, pulses) of the emitter's last pulse before it."""
        own_indices = np.where(self.spans != SPURIOUS, np.arange(self.spans.shape[1]), 0)
        latest = np.maximum.accumulate(own_indices, axis=1)
        return np.take_along_axis(values, np.roll(latest, 1, axis=1), axis=1)

    def mean_intervals(self, times: np.ndarray) -> np.ndarray:
        """(lists, pulses): the PRI over each pulse's span, or NaN where it has none."""
        spans = np.where(self.spans > 0, self.spans, np.nan)
        return (times - self.previous(times)) / spans

    def fault_costs(self, arrivals: Arrivals) -> np.ndarray:
        """Those for the shares of missed and of spurious pulses on this path."""
        heard = np.sum(self.spans != SPURIOUS, axis=1)
        missed = np.sum(np.maximum(self.spans - 1, 0), axis=1)
        missed_share = missed / np.maximum(heard + missed, 1)
        spurious_share = 1 - heard / arrivals.counts
        return _fault_costs(
            np.clip(missed_share, *MISSED_LIMITS), np.clip(spurious_share, *SPURIOUS_LIMITS)
        )


def usual_fault_costs(arrivals: Arrivals) -> np.ndarray:
    """Those to assume before there is a path."""
    lists = len(arrivals.counts)
    return _fault_costs(np.full(lists, USUAL_MISSED), np.full(lists, USUAL_SPURIOUS))


def _fault_costs(missed_share: np.ndarray, spurious_share: np.ndarray) -> np.ndarray:
    """(lists, 2 + LONGEST_SPAN): the cost of a spurious pulse, of each span, and of a restart.

    A span of m has m − 1 missed pulses and a heard one. Spurious pulses are a Poisson process of
    about `spurious_share` in a unit of time, so each real pulse also pays for a unit without one.
    """
    missed_counts = np.arange(LONGEST_SPAN)
    heard_cost = spurious_share - np.log1p(-missed_share)
    span_costs = heard_cost[:, None] - missed_counts * np.log(missed_share)[:, None]
    restart_cost = np.full(len(span_costs), RESTART_COST)
    return np.column_stack([-np.log(spurious_share), span_costs, restart_cost])


def median(values: np.ndarray, default: float) -> np.ndarray:
    """(lists,): that of the known values, or the default where there are none."""
    middle = nan_quantile(values, 0.5)
    return np.where(np.isnan(middle), default, middle)

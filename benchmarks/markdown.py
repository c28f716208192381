"""Tables for the docs."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import scipy.stats

UPPER_QUANTILE = 0.975  # of a two-sided 95% interval

Row = Sequence[object]


class MeanInterval(NamedTuple):
    """A mean, and the half-width of its 95% t interval. That is 0 for a single value."""

    mean: float
    margin: float


def table(headings: Row, rows: Iterable[Row]) -> str:
    rule = ["---"] * len(headings)
    lines = [" | ".join(map(str, cells)) for cells in (headings, rule, *rows)]
    return "\n".join(f"| {line} |" for line in lines)


def mean_interval(values: Sequence[float]) -> MeanInterval:
    sample = np.asarray(values, float)
    if len(sample) == 1:
        return MeanInterval(sample.mean(), 0)
    critical_t = scipy.stats.t.ppf(UPPER_QUANTILE, len(sample) - 1)
    return MeanInterval(sample.mean(), critical_t * scipy.stats.sem(sample))


def percent(shares: Sequence[float], digits: int = 1) -> str:
    """The mean of shares from 0 to 1, in percent, with its margin if there are several."""
    mean, margin = mean_interval(shares)
    if len(shares) == 1:
        return f"{100 * mean:.{digits}f}"
    return f"{100 * mean:.{digits}f} ± {100 * margin:.{digits}f}"

"""Tables for the docs."""

import numpy as np
import scipy.stats


def table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def spread(values):
    """The mean, and the half-width of its 95% t interval."""
    values = np.asarray(values, float)
    return values.mean(), scipy.stats.t.ppf(0.975, len(values) - 1) * scipy.stats.sem(values) if len(values) > 1 else 0


def percent(values, digits=1):
    mean, margin = (f"{100 * each:.{digits}f}" for each in spread(values))
    return f"{mean} ± {margin}" if len(values) > 1 else mean

"""Whether pulses come as a train, or at random.

The measure is Moran's: log(mean interval / geometric mean interval). It is 0 for equal intervals,
and tends to 0.577 for a Poisson process.
"""

import numpy as np

SHORTEST_SHARE = 1e-3  # of the mean interval. It stands for a shorter one, whose log has no bound


def irregularity(times: np.ndarray) -> float:
    """Of two or more times, in order."""
    intervals = np.diff(times)
    relative = intervals / max(intervals.mean(), np.finfo(float).tiny)
    return float(-np.log(np.maximum(relative, SHORTEST_SHARE)).mean())


def chance_of_regularity(times: np.ndarray) -> float:
    """The probability that three or more random times are as regular as these.

    With n intervals, 2n × irregularity / (1 + (n + 1) / 6n) is χ² with n − 1 degrees of freedom
    (Bartlett's correction).
    """
    from scipy.special import chdtr

    n = len(times) - 1
    statistic = 2 * n * irregularity(times) / (1 + (n + 1) / (6 * n))
    return float(chdtr(n - 1, max(statistic, 0)))

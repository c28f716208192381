"""How seldom noise may pass for structure: for bursts, for intermittence or for a cycle.

Each of those tests gives a statistic over its threshold, so a window passes where that is over 1.
"""

from math import log

LOG_RARITY = 12  # e⁻¹² is once in 160,000 windows


def rare_level(count: int) -> float:
    """The largest of n unit exponential values passes ln n + t with the probability e⁻ᵗ."""
    return log(count) + LOG_RARITY

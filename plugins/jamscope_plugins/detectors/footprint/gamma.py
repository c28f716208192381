"""The far tail of the gamma distribution.

scipy.special has it too, but importing that would be a tenth of a short command's time.
"""

import math

import numpy as np

STEPS = 6  # of Newton's method, which then has ten digits
TERMS_PER_ROOT = 9  # term m of the series is under exp(−m² / 2 count), so the last is under e⁻⁴⁰


def rare_sum(count: int, log_rarity: float) -> float:
    """What the sum of so many unit exponential values passes with the probability e^−log_rarity."""
    level = count + math.sqrt(2 * count * log_rarity) + log_rarity  # Chernoff's upper bound
    terms = min(count - 1, math.ceil(TERMS_PER_ROOT * math.sqrt(count)))
    falling = count - np.arange(1, terms + 1)
    for _ in range(STEPS):
        log_density = (count - 1) * math.log(level) - level - math.lgamma(count)
        tail_over_density = 1 + float(np.cumprod(falling / level).sum())
        log_tail = log_density + math.log(tail_over_density)
        level += (log_tail + log_rarity) * tail_over_density
    return level

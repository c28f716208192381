"""Sets of lines at close, even steps, as a fast sweep or pulse train has."""

from collections.abc import Sequence

import numpy as np

from jamscope_plugins.detectors.cfar.bins import BINS, FREQUENCIES
from jamscope_plugins.detectors.cfar.lines import Line

COMPARABLE = 20  # a line that is so many times weaker than its neighbour is no part of one comb
WIDEST_STEP = 17  # bins, for a period of 16 samples
EVEN_BINS = 0.4  # by which the gaps of a comb may differ
OFF_STEP_BINS = 2 * EVEN_BINS  # by which a further tooth may miss, as the step's error adds up
MOST_MISSING_TEETH = 3


def find_combs(lines: Sequence[Line]) -> list[list[Line]]:
    combs = []
    left = sorted(line for line in lines if not stands_alone(line, lines))
    while step := _even_step(left):
        seed, gap = step
        comb = [seed, *_teeth(left, seed, gap), *_teeth(left[::-1], seed, -gap)]
        combs.append(comb)
        left = [line for line in left if line not in comb]
    return combs


def stands_alone(line: Line, lines: Sequence[Line]) -> bool:
    """No comparable line is near enough to be the next tooth of a comb."""
    return not any(
        other.power * COMPARABLE > line.power
        for other in lines
        if 0 < abs(other.frequency - line.frequency) * BINS <= WIDEST_STEP
    )


def spread_out(comb: Sequence[Line]) -> np.ndarray:
    """A spectrum (bins,) with the comb's power, which runs straight from each tooth to the next."""
    frequencies, powers, *_ = zip(*sorted(comb), strict=True)
    low, high = frequencies[0] - 1 / BINS, frequencies[-1] + 1 / BINS
    is_inside = np.clip(FREQUENCIES, low, high) == FREQUENCIES
    spread = np.interp(FREQUENCIES, frequencies, powers) * is_inside
    return np.asarray(spread * (sum(powers) * BINS / spread.sum()))


def _even_step(ordered: Sequence[Line]) -> tuple[Line, float] | None:
    """The strongest line that lies midway between two close neighbours, and the gap in bins."""
    steps = []
    for below, line, above in zip(ordered, ordered[1:], ordered[2:], strict=False):
        lower_gap = (line.frequency - below.frequency) * BINS
        upper_gap = (above.frequency - line.frequency) * BINS
        if lower_gap <= WIDEST_STEP and abs(lower_gap - upper_gap) < EVEN_BINS:
            steps.append((line, (lower_gap + upper_gap) / 2))
    return max(steps, key=lambda step: step[0].power, default=None)


def _teeth(ordered: Sequence[Line], seed: Line, gap: float) -> list[Line]:
    """The lines beyond the seed, on one side, that lie on its comb. A few may be missing."""
    teeth = [seed]
    for line in ordered:
        steps = (line.frequency - teeth[-1].frequency) * BINS / gap
        is_on_step = abs((steps - round(steps)) * gap) < OFF_STEP_BINS
        if is_on_step and 1 <= round(steps) <= 1 + MOST_MISSING_TEETH:
            teeth.append(line)
    return teeth[1:]

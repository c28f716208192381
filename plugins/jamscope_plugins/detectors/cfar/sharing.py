"""Which lines are carriers of their own, and which are a part of a wider emission."""

from collections.abc import Sequence

import numpy as np

from jamscope_plugins.detectors.cfar.bands import BRIDGED
from jamscope_plugins.detectors.cfar.bins import BINS, TINY, from_decibels
from jamscope_plugins.detectors.cfar.combs import stands_alone
from jamscope_plugins.detectors.cfar.emission import Emission
from jamscope_plugins.detectors.cfar.lines import Line, covered_by
from jamscope_plugins.detectors.cfar.survey import Survey
from jamscope_plugins.spectra.circular import widened

# A line is a carrier of its own within a wider signal if it has so many times that signal's power.
# Pulses that are on for half of the time put no more than the same power in their strongest line.
DOMINANCE = 2
PEAKED = 1.8  # a line has skirts where the spectrum under it is so many times higher than beside it
# A band that has this share of its power within so many bins of a carrier's own is its drift.
DRIFT_SHARE, SKIRT_BINS = 0.8, 8
SKIRT_SHARE = 0.55  # skirts that fall as 1/f² have two thirds of their power there


def share_out(
    lines: Sequence[Line], emissions: Sequence[Emission], survey: Survey
) -> tuple[list[Line], list[Emission]]:
    """The lines that are carriers of their own, and the emissions with those that are not."""
    if not lines:
        return [], list(emissions)
    strongest = max(line.power for line in lines)
    carriers = list(lines)
    wider = []
    for emission in emissions:
        reach = widened(emission.bins, BRIDGED // 2)
        inside = [line for line in carriers if reach[line.peak_bin]]
        strong = [line for line in inside if line.power > DOMINANCE * emission.power]
        is_product = strongest > emission.power * from_decibels(survey.converter.range_db)
        if is_product or _share_near(emission, strong) > DRIFT_SHARE:
            continue
        apart = [line for line in strong if _is_carrier(line, lines, emission, survey)]
        if parts := [line for line in inside if line not in apart]:
            emission += Emission.of_lines(parts, emission.margin)
            carriers = [line for line in carriers if line not in parts]
        wider.append(emission)
    return carriers, wider


def _is_carrier(line: Line, lines: Sequence[Line], around: Emission, survey: Survey) -> bool:
    if survey.converter.is_coarse or not stands_alone(line, lines):
        return False
    return _share_near(around, [line]) < SKIRT_SHARE or not _has_skirts(line, survey.smooth)


def _has_skirts(line: Line, smooth: np.ndarray) -> bool:
    """Then it is the top of something wider, such as slow phase keying."""
    distance = line.reach + SKIRT_BINS
    below = smooth[(line.peak_bin - distance) % BINS]
    above = smooth[(line.peak_bin + distance) % BINS]
    return bool(smooth[line.peak_bin] > PEAKED * max(below, above))


def _share_near(emission: Emission, lines: Sequence[Line]) -> float:
    near = covered_by(lines, further=SKIRT_BINS)
    return float(emission.density[near].sum() / (emission.density.sum() + TINY))

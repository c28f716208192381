"""From one window's survey to the separate things that are in it."""

from collections.abc import Sequence

import numpy as np

from jamscope_plugins.detectors.cfar import sources
from jamscope_plugins.detectors.cfar.bands import STEADY_POWER
from jamscope_plugins.detectors.cfar.bins import FREQUENCIES, from_decibels, total_power
from jamscope_plugins.detectors.cfar.combs import find_combs
from jamscope_plugins.detectors.cfar.emission import Emission
from jamscope_plugins.detectors.cfar.lines import Line
from jamscope_plugins.detectors.cfar.sharing import share_out
from jamscope_plugins.detectors.cfar.spurs import Spurs
from jamscope_plugins.detectors.cfar.survey import Survey
from jamscope_plugins.detectors.cfar.uncovering import cut_down, uncovered
from jamscope_plugins.detectors.cfar.wide import hidden_emission, wide_emissions

PASSBAND_BINS = np.abs(FREQUENCIES) < 0.15  # in which a passband has its middle
HIDDEN_PASSBAND = 8  # the most by which a passband multiplies the noise, less the spurs' scatter
CYCLIC_ERROR = 0.03  # of the power; the scatter of the share that a cycle shows to be a signal's


def separate(survey: Survey, spurs: Spurs) -> tuple[list[Emission], np.ndarray]:
    """An emission for each jammer, strongest first; and the spectrum of the noise."""
    range_db = survey.converter.range_db
    lines = sources.without_line_products(survey.lines, range_db)
    background = _background(survey, spurs)
    # Each tooth of a comb may lie under a carrier's products, while their sum does not.
    combs = find_combs(lines if survey.converter.is_coarse else survey.lines)
    wide = wide_emissions(survey, background, combs)
    teeth = {line for emission in wide for line in emission.teeth}
    lines = [line for line in lines if line not in teeth]
    noise = _noise(survey, background, wide)

    if not wide and (hidden := _hidden(survey, spurs, lines, total_power(noise))):
        wide = [hidden]
        noise = cut_down(survey.smooth, total_power(survey.smooth) - hidden.power)
    lines, wide = share_out(lines, wide, survey)
    carriers = spurs.carriers(lines, _highest_noise(survey, total_power(noise), wide))
    if len(wide) > 1:
        wide = sources.joined(wide, survey.short_cells)
    return sources.without_products(wide + carriers, range_db), noise


def _background(survey: Survey, spurs: Spurs) -> np.ndarray:
    """The receiver's shape, without any signal that comes and goes or has many lines."""
    if not survey.has_structure and len(survey.lines) <= spurs.most:
        return survey.shape
    # Far under the converter's products of a signal, weak cells say nothing about the noise.
    lowest = from_decibels(-2 * survey.converter.range_db)
    background = uncovered(survey.shape, survey.samples, lowest)
    if not survey.cyclic_share:
        return background
    noise_share = max(1 - survey.cyclic_share, 0) + CYCLIC_ERROR
    return cut_down(background, noise_share * total_power(survey.smooth))


def _noise(survey: Survey, background: np.ndarray, wide: Sequence[Emission]) -> np.ndarray:
    """The background where there is a signal, and the spectrum itself elsewhere."""
    has_signal = background < survey.shape
    for emission in wide:
        has_signal |= emission.bins
    return np.where(has_signal, background, survey.smooth)


def _hidden(survey: Survey, spurs: Spurs, lines: Sequence[Line], noise: float) -> Emission | None:
    """The signal behind a structure that no band explains, unless the receiver has made that."""
    if not survey.has_structure:
        return None
    has_carriers = spurs.margin(lines, noise) > 1
    # Coarse samples give structure to the noise under a carrier, and starved ones to any noise.
    if survey.converter.is_starved or (has_carriers and survey.converter.is_coarse):
        return None
    hidden = hidden_emission(survey)
    if has_carriers and hidden.power <= STEADY_POWER * noise:
        return None
    return hidden


def _highest_noise(survey: Survey, noise: float, wide: Sequence[Emission]) -> float:
    """A signal on the passband hides it, so the noise's power may be higher than it seems."""
    if not any(emission.bins[PASSBAND_BINS].any() for emission in wide):
        return noise
    return min(max(total_power(survey.smooth), noise), HIDDEN_PASSBAND * noise)

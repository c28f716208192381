"""The emissions that are wider than a line."""

from collections.abc import Sequence
from math import log

import numpy as np

from jamscope_plugins.detectors.cfar.bands import (
    OCCUPIED,
    STEADY_HEIGHT,
    STEADY_POWER,
    find_bands,
    steady_margins,
)
from jamscope_plugins.detectors.cfar.bins import BINS, SHORT_BINS, TINY
from jamscope_plugins.detectors.cfar.combs import spread_out
from jamscope_plugins.detectors.cfar.emission import Emission
from jamscope_plugins.detectors.cfar.lines import Line
from jamscope_plugins.detectors.cfar.survey import Survey
from jamscope_plugins.spectra.circular import running_max

# A cell of a short frame is occupied at this many times the background, and is surely a signal's at
# the second. Noise passes them in one window of 150, and of ten million.
WARM_CELL, HOT_CELL = 14, 25
STEP = BINS // SHORT_BINS  # bins in one of a short frame's
NEAREST_SHORT_BIN = (np.arange(BINS) + STEP // 2) // STEP % SHORT_BINS
SMEARED_BINS = 4 * STEP + 1  # a short frame's main lobe: two of its own bins to each side
UNCOVERED_SHARE = 0.5  # of a band's bins; with more, the signal had passed for the background

DIP_QUANTILE = 0.1  # of a spectrum's bins are its dips
HIDDEN_DEPTH = 2  # a signal in the background's shape lies where that is this high over its dips
HUMP_SHARE = 0.25  # of the power; with less over the dips, the signal fills the whole band
# Of the power. The first is given where none can be measured, and the second leaves some noise.
WEAKEST_HIDDEN, STRONGEST_HIDDEN = 0.01, 0.9


def wide_emissions(
    survey: Survey, background: np.ndarray, combs: Sequence[Sequence[Line]]
) -> list[Emission]:
    """Each band that has evidence of its own. The lines of a `comb` count as a part of theirs."""
    spectrum = survey.smooth.copy()
    for comb in combs:
        spectrum += spread_out(comb)
    density = np.maximum(spectrum - background, 0)
    peaks = np.zeros(BINS)
    outline = density
    if survey.has_structure:
        peaks = _peak_heights(survey, background)
        outline = density + peaks * background / len(survey.short_cells)
    height = np.maximum(spectrum / background, peaks * (OCCUPIED / WARM_CELL))
    outline = outline * (height > OCCUPIED)

    emissions = []
    for bins in find_bands(height, spectrum):
        alone = np.where(bins, spectrum, background)
        margin = max(
            float(steady_margins(alone, background, survey.sensitivity)),
            float(peaks[bins].max()) / HOT_CELL,
            _uncovered_margin(survey, background, density, bins),
        )
        if margin > 1:
            teeth = [line for comb in combs for line in comb if bins[line.peak_bin]]
            emissions.append(Emission(bins, density * bins, outline * bins, margin, teeth=teeth))
    return emissions


def hidden_emission(survey: Survey) -> Emission:
    """A signal that shows by its structure alone, since its spectrum could be the receiver's."""
    smooth = survey.smooth
    dips = np.interp(DIP_QUANTILE * (BINS - 1), np.arange(BINS), np.sort(smooth))
    bins = smooth > HIDDEN_DEPTH * dips
    if (smooth[bins] - dips).sum() < HUMP_SHARE * smooth.sum():
        bins = np.ones(BINS, bool)
    share = min(max(survey.cyclic_share, WEAKEST_HIDDEN), STRONGEST_HIDDEN)
    outline = smooth * bins
    density = outline * share * smooth.sum() / (outline.sum() + TINY)
    return Emission(bins, density, outline, survey.structure)


def _peak_heights(survey: Survey, background: np.ndarray) -> np.ndarray:
    """(bins,): the highest cell of a short frame, over what steady noise explains near it."""
    ordered = survey.short_cells.T.copy()
    ordered.sort()
    highest = ordered[NEAREST_SHORT_BIN, -1]
    medians = ordered[NEAREST_SHORT_BIN, ordered.shape[1] // 2]
    usual = medians / log(2)  # the mean of exponential values
    explained = np.maximum(background, np.minimum(usual, STEADY_HEIGHT * survey.shape))
    return np.asarray(highest / running_max(explained, SMEARED_BINS))


def _uncovered_margin(
    survey: Survey, background: np.ndarray, density: np.ndarray, bins: np.ndarray
) -> float:
    """Where the noise has shown under a band, that needs only its power, and not its height."""
    uncovered = np.count_nonzero(bins & (background < survey.shape))
    if not survey.has_structure or uncovered <= UNCOVERED_SHARE * np.count_nonzero(bins):
        return 0.0
    return float(density[bins].sum() / background.sum()) / STEADY_POWER

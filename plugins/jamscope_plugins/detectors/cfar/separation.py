"""From one window's survey to the separate things that are in it."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from jamscope_plugins.detectors.cfar.bands import BRIDGED, OCCUPIED_DB, find_bands
from jamscope_plugins.detectors.cfar.emission import Emission
from jamscope_plugins.detectors.cfar.frames import BINS, FREQUENCIES, TINY, power, stft
from jamscope_plugins.detectors.cfar.lines import Line, covered_by
from jamscope_plugins.detectors.cfar.structure import SHORT_BINS
from jamscope_plugins.detectors.cfar.survey import Survey

OCCUPIED = 10 ** (OCCUPIED_DB / 10)
# Steady noise is a signal if it is this high over the background, and has this much of the noise's
# power. The satellites' hump and the rounded top of a passband reach 6.5 dB between them.
STEADY_HEIGHT, STEADY_POWER = 10**0.75, 0.4
# A cell of a short frame is occupied at this many times the background, and is surely a signal's at
# the second. Noise passes them in one window of 150, and of ten million.
WARM_CELL, HOT_CELL = 14, 25
# A line is a carrier of its own within a wider signal if it has so many times that signal's power.
# Pulses that are on for half of the time put no more than the same power in their strongest line.
DOMINANCE = 2
COMPARABLE = 20  # a line that is so many times weaker than its neighbour is no part of one comb
WIDEST_STEP = 17  # bins, for a period of 16 samples
EVEN_BINS = 0.4  # by which the gaps of a comb may differ
MOST_MISSING_TEETH = 3
PEAKED = 1.8  # a line has skirts where the spectrum under it is so many times higher than beside it
SKIRT_BINS = 8  # a band within so many of a carrier's own is that carrier's drift
HIDDEN_DEPTH = 2  # a signal in the background's shape lies where that is this high over its dips
WEAKEST_HIDDEN = 0.01  # of the noise's power, is given where none can be measured


def steady_margin(smooth: np.ndarray, background: np.ndarray) -> float:
    """Over 1 if the spectrum, in some bins, stands out as no receiver's does."""
    height = smooth / background
    excess = np.sum(smooth - background, where=height > OCCUPIED) / background.sum()
    return float(min(height.max() / STEADY_HEIGHT, excess / STEADY_POWER))


def short_cells(survey: Survey) -> np.ndarray:
    """The power (frames, bins) of the rest, in frames short enough to show pulses and hops."""
    return power(stft(survey.rest, SHORT_BINS))


def wide_emissions(
    survey: Survey, background: np.ndarray, cells: np.ndarray, combs: Sequence[Sequence[Line]]
) -> list[Emission]:
    """Each band that has evidence of its own. The lines of a `comb` count as a part of theirs."""
    spectrum = survey.smooth.copy()
    for comb in combs:
        teeth = sorted(comb)
        between = (teeth[0].frequency - 1 / BINS <= FREQUENCIES) & (
            FREQUENCIES <= teeth[-1].frequency + 1 / BINS
        )
        spread = np.interp(FREQUENCIES[between], *np.array(teeth).T[:2])
        spectrum[between] += spread * (sum(line.power for line in comb) * BINS / spread.sum())
    density = np.maximum(spectrum - background, 0)
    peaks = np.zeros(BINS)
    if survey.structure > 1:
        # A short frame smears the background over two of its own bins to each side.
        step = BINS // SHORT_BINS
        middle = len(cells) // 2
        usual = np.partition(cells, middle, axis=0)[middle] / np.log(2)
        highest, usual = np.roll(
            np.repeat([cells.max(axis=0), usual], step, axis=1), -step // 2, axis=1
        )
        explained = np.maximum(background, np.minimum(usual, STEADY_HEIGHT * survey.shape))
        peaks = highest / ndimage.maximum_filter1d(explained, 4 * step + 1, mode="wrap")
    height = np.maximum(spectrum / background, peaks * OCCUPIED / WARM_CELL)
    outline = np.where(height > OCCUPIED, density + peaks * background / cells.shape[0], 0)
    emissions = []
    for bins in find_bands(height):
        own = np.where(bins, spectrum, background)
        margin = max(steady_margin(own, background), peaks[bins].max() / HOT_CELL)
        is_uncovered = survey.structure > 1 and np.mean(background[bins] < survey.shape[bins]) > 0.5
        if is_uncovered:
            margin = max(margin, density[bins].sum() / background.sum() / STEADY_POWER)
        if margin > 1:
            teeth = [line for comb in combs for line in comb if bins[line.peak_bin]]
            emissions.append(Emission(bins, density * bins, outline * bins, margin, teeth=teeth))
    return emissions


def hidden_emission(survey: Survey) -> Emission:
    """A signal that shows by its structure alone, since its spectrum could be the receiver's."""
    smooth = survey.smooth
    dips = np.quantile(smooth, 0.1)
    bins = smooth > HIDDEN_DEPTH * dips
    if np.sum(smooth - dips, where=bins) < 0.25 * smooth.sum():
        bins = np.ones(BINS, bool)
    share = np.clip(survey.cyclic_share, WEAKEST_HIDDEN, 0.9)
    outline = smooth * bins
    density = outline * share * smooth.sum() / (outline.sum() + TINY)
    return Emission(bins, density, outline, survey.structure)


def find_combs(lines: Sequence[Line]) -> list[list[Line]]:
    """Sets of lines at close, even steps, as a fast sweep or pulse train has."""
    combs = []
    left = sorted(line for line in lines if not _stands_alone(line, lines))
    while step := _even_step(left):
        seed, gap = step
        comb = [seed, *_teeth(left, seed, gap), *_teeth(left[::-1], seed, -gap)]
        combs.append(comb)
        left = [line for line in left if line not in comb]
    return combs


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
        is_on_step = abs((steps - round(steps)) * gap) < 2 * EVEN_BINS
        if is_on_step and 1 <= round(steps) <= 1 + MOST_MISSING_TEETH:
            teeth.append(line)
    return teeth[1:]


def share_out(
    lines: Sequence[Line], emissions: Sequence[Emission], survey: Survey
) -> tuple[list[Line], list[Emission]]:
    """The lines that are carriers of their own, and the emissions with those that are not."""
    carriers = list(lines)
    wider = []
    for emission in emissions:
        reach = ndimage.maximum_filter1d(emission.bins, BRIDGED, mode="wrap")
        inside = [line for line in carriers if reach[line.peak_bin]]
        dominant = [
            line
            for line in inside
            if line.power > DOMINANCE * emission.power
            and _stands_alone(line, lines)
            and not _has_skirts(line, survey.smooth)
            and not survey.converter.is_coarse
        ]
        is_product = any(
            line.power > emission.power * 10 ** (survey.converter.range_db / 10) for line in lines
        )
        if is_product or _is_their_drift(emission, inside):
            continue
        if parts := [line for line in inside if line not in dominant]:
            emission += Emission.of_lines(parts, emission.margin)
            carriers = [line for line in carriers if line not in parts]
        wider.append(emission)
    return carriers, wider


def _stands_alone(line: Line, lines: Sequence[Line]) -> bool:
    return not any(
        other.power * COMPARABLE > line.power
        for other in lines
        if 0 < abs(other.frequency - line.frequency) * BINS <= WIDEST_STEP
    )


def _has_skirts(line: Line, smooth: np.ndarray) -> bool:
    """Then it is the top of something wider, such as slow phase keying."""
    further = smooth[(line.peak_bin + np.array([-1, 1]) * (line.reach + SKIRT_BINS)) % BINS]
    return bool(smooth[line.peak_bin] > PEAKED * further.max())


def _is_their_drift(emission: Emission, lines: Sequence[Line]) -> bool:
    strong = [line for line in lines if line.power > DOMINANCE * emission.power]
    near = ndimage.maximum_filter1d(covered_by(strong), 2 * SKIRT_BINS + 1, mode="wrap")
    return bool(emission.density[near].sum() > 0.8 * emission.density.sum())

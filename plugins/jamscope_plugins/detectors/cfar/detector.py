"""Finding each signal over a background that is taken from the window itself."""

from collections.abc import Sequence

import attrs
import numpy as np

from jamscope.plugin import (
    Background,
    Batch,
    Carrier,
    Detection,
    Signal,
    Unfit,
    Window,
    setting,
)
from jamscope_plugins.detectors.cfar import separation, sources
from jamscope_plugins.detectors.cfar.background import uncovered
from jamscope_plugins.detectors.cfar.emission import Emission
from jamscope_plugins.detectors.cfar.frames import BINS, FREQUENCIES, decibels
from jamscope_plugins.detectors.cfar.lines import Line
from jamscope_plugins.detectors.cfar.normal import Normal
from jamscope_plugins.detectors.cfar.survey import Survey, survey

SHORTEST_WINDOW = 4 * BINS
SAMPLES_AT_ONCE = 1 << 16  # so that every step's arrays stay in the cache
MOST_SIGNALS = 4  # in a window; each costs a pass through the network
EDGE_DEPTH_DB = 20  # under its peak, a signal's band ends
SPUR_SCATTER_DB = 3  # one window may measure a spur so much over its true level
SURPLUS_SHARE = (
    0.4  # of the loudest spur, may lie in lines beyond their number, such as their images
)
CARRIER_RANGE_DB = 12  # a line within so much of a jammer's strongest is one of its carriers
PASSBAND_BINS = np.abs(FREQUENCIES) < 0.15  # in which a passband has its middle
HIDDEN_PASSBAND = 8  # the most by which a passband multiplies the noise, less the spurs' scatter
FOLLOWED_BANDS = 32  # of the background, for trackers


@attrs.frozen
class CFAR:
    """Finds each signal over the receiver's own spectrum, which it needs no calibration to know.

    A passband, an offset, a skirt around 0 Hz and `spurs` steady lines, each under `spur_db` of the
    total noise, are the receiver's own. So are a signal's mirror image and harmonics.
    """

    name = "cfar"
    backends = ()
    spurs: int = setting(5, at_least=0, at_most=100)
    spur_db: float = setting(-8.0, at_least=-40, at_most=100)

    def detect(self, batch: Batch) -> list[Detection]:
        batch.require(Window, self.name)
        windows = batch.examples
        if len(windows[0]) < SHORTEST_WINDOW:
            raise Unfit(f"cfar needs windows of {SHORTEST_WINDOW:,} samples or more")
        normal = Normal.of(batch.baseline, windows[0]) if batch.baseline else None
        step = max(SAMPLES_AT_ONCE // len(windows[0]), 1)
        surveys = (
            surveyed
            for first in range(0, len(windows), step)
            for surveyed in survey(windows[first : first + step], normal)
        )
        return [
            self._detect(window, surveyed, normal)
            for window, surveyed in zip(windows, surveys, strict=True)
        ]

    def _detect(self, window: Window, survey: Survey, normal: Normal | None) -> Detection:
        noise = survey.smooth
        signals: list[Signal] = []
        is_quiet = (
            survey.structure <= 1
            and self._line_margin(survey.lines, noise) <= 1
            and separation.steady_margin(survey.smooth, survey.shape) <= 1
        )
        if not is_quiet:
            emissions, noise = self._emissions(survey)
            depth_db = min(EDGE_DEPTH_DB, survey.converter.range_db + 2)
            signals = [_signal(own, emissions, noise, depth_db, window) for own in emissions]
        scale_db = 20 * np.log10(survey.scale)
        background = Background(
            spectrum_db=decibels(_in_bands(noise)) + scale_db,
            normal_db=10 * np.log10(_in_bands(normal.noise)) if normal else None,
            offset=survey.offset,
        )
        return Detection(signals, decibels(noise.mean()) + scale_db, background)

    def _emissions(self, survey: Survey) -> tuple[list[Emission], np.ndarray]:
        """One for each jammer, strongest first; and the spectrum of the noise."""
        range_db = survey.converter.range_db
        lines = sources.without_line_products(survey.lines, range_db)
        combs = separation.find_combs(lines)
        background = survey.shape
        if survey.structure > 1 or len(survey.lines) > self.spurs:
            background = uncovered(survey.shape, survey.samples, lowest=10 ** (-2 * range_db / 10))
        cells = separation.short_cells(survey)
        wide = separation.wide_emissions(survey, background, cells, combs)
        teeth = {line for emission in wide for line in emission.teeth}
        lines = [line for line in lines if line not in teeth]
        is_taken = np.any([np.zeros(BINS, bool), *(own.bins for own in wide)], axis=0)
        noise = np.where(is_taken | (background < survey.shape), background, survey.smooth)

        has_carriers = self._line_margin(lines, noise) > 1
        # Coarse samples give structure to the noise under a carrier, and starved ones to any noise.
        is_made_here = survey.converter.is_starved or (has_carriers and survey.converter.is_coarse)
        if not wide and survey.structure > 1 and not is_made_here:
            hidden = separation.hidden_emission(survey)
            if not has_carriers or hidden.power > separation.STEADY_POWER * noise.mean():
                wide = [hidden]
                noise = survey.smooth * (1 - hidden.power / survey.smooth.mean())
        lines, wide = separation.share_out(lines, wide, survey)
        # A signal on the passband hides it, so the noise may be higher than it seems.
        hides_passband = any(emission.bins[PASSBAND_BINS].any() for emission in wide)
        hidden_gain = np.clip(survey.smooth.mean() / noise.mean(), 1, HIDDEN_PASSBAND)
        carriers = self._carriers(lines, noise * hidden_gain if hides_passband else noise)
        emissions = sources.without_products(sources.joined(wide, cells) + carriers, range_db)
        return emissions[:MOST_SIGNALS], noise

    def _carriers(self, lines: Sequence[Line], noise: np.ndarray) -> list[Emission]:
        """One emission of all the lines that are no spurs, or none. They come strongest first."""
        margin = self._line_margin(lines, noise)
        if margin <= 1:
            return []
        weakest = min(self._loudest_spur(noise), lines[0].power * 10 ** (-CARRIER_RANGE_DB / 10))
        return [Emission.of_lines([line for line in lines if line.power > weakest], margin)]

    def _line_margin(self, lines: Sequence[Line], noise: np.ndarray) -> float:
        """Over 1 if one line is louder than a spur, or there are too many to be spurs."""
        if not lines:
            return 0.0
        powers = [line.power for line in lines]
        loudest = self._loudest_spur(noise)
        beyond_spurs = sum(powers[self.spurs :]) / (SURPLUS_SHARE * loudest)
        return max(powers[0] / loudest, beyond_spurs)

    def _loudest_spur(self, noise: np.ndarray) -> float:
        return float(noise.mean()) * 10 ** ((self.spur_db + SPUR_SCATTER_DB) / 10)


def _signal(
    own: Emission, emissions: Sequence[Emission], noise: np.ndarray, depth_db: float, window: Window
) -> Signal:
    def hz(share: float) -> float:
        return float(share * window.rate + window.middle)

    def level_db(power: float) -> float:
        return round(float(decibels(power / noise.mean())), 2)

    low, high = own.edges(depth_db)
    others = np.zeros(BINS, bool)
    for other in emissions:
        if other is not own:
            others |= other.bins if other.lines else other.bins & ~own.bins
    run_edges = np.flatnonzero(np.diff(others, prepend=False, append=False)).reshape(-1, 2)
    return Signal(
        low_hz=hz(low),
        high_hz=hz(high),
        level_db=level_db(own.power),
        margin_db=decibels(own.margin),
        carriers=tuple(Carrier(hz(line.frequency), level_db(line.power)) for line in own.carriers),
        others=tuple(
            (hz(FREQUENCIES[first] - 0.5 / BINS), hz(FREQUENCIES[stop - 1] + 0.5 / BINS))
            for first, stop in run_edges
        ),
    )


def _in_bands(spectrum: np.ndarray) -> np.ndarray:
    return spectrum.reshape(FOLLOWED_BANDS, -1).mean(axis=1)

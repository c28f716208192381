"""Finding each signal over a background that is taken from the window itself."""

from math import log10

import attrs
import numpy as np

from jamscope.plugin import Background, Batch, Detection, Signal, Unfit, Window, setting
from jamscope_plugins.detectors.cfar.bins import BINS, decibels, ratio_db, total_power
from jamscope_plugins.detectors.cfar.normal import Normal
from jamscope_plugins.detectors.cfar.separation import separate
from jamscope_plugins.detectors.cfar.signals import as_signals
from jamscope_plugins.detectors.cfar.spurs import Spurs
from jamscope_plugins.detectors.cfar.survey import Survey, survey

SHORTEST_WINDOW = 4 * BINS  # for 7 frames, in which a line can show that it is steady
SAMPLES_AT_ONCE = 1 << 17  # spreads the cost of each NumPy call, while the arrays stay in the cache
MOST_SIGNALS = 4  # in a window; each costs a pass through the network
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
        detections = []
        for first in range(0, len(windows), step):
            group = windows[first : first + step]
            for window, surveyed in zip(group, survey(group, normal), strict=True):
                detections.append(self._detect(window, surveyed, normal))
        return detections

    def _detect(self, window: Window, survey: Survey, normal: Normal | None) -> Detection:
        spurs = Spurs(self.spurs, self.spur_db, survey.sensitivity)
        noise = survey.smooth
        line_margin = spurs.margin(survey.lines, total_power(noise))
        signals: list[Signal] = []
        if max(survey.structure, survey.steady_margin, line_margin) > 1:
            emissions, noise = separate(survey, spurs)
            strongest = emissions[:MOST_SIGNALS]
            range_db = survey.converter.range_db
            signals = as_signals(strongest, window, total_power(noise), range_db, survey.is_normal)

        scale_db = 20 * log10(survey.scale)
        background = Background(
            spectrum_db=decibels(_in_bands(noise)) + np.float64(scale_db),
            normal_db=10 * np.log10(_in_bands(normal.noise)) if normal else None,
            offset=survey.offset,
        )
        return Detection(signals, ratio_db(total_power(noise)) + scale_db, background)


def _in_bands(spectrum: np.ndarray) -> np.ndarray:
    return np.asarray(spectrum.reshape(FOLLOWED_BANDS, -1).sum(axis=1) * (FOLLOWED_BANDS / BINS))

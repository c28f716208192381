"""From a window to its one signal: the band, the level and the pulses."""

import math

import attrs
import numpy as np

from jamscope.plugin import Batch, Detection, Signal, Timing, Unfit, Window, setting
from jamscope_plugins.detectors.footprint.lines import Line, take_lines
from jamscope_plugins.detectors.footprint.outline import Outline, outline
from jamscope_plugins.detectors.footprint.survey import Survey, survey
from jamscope_plugins.spectra.band import Band

FEWEST_SAMPLES = 128
LOWEST_LEVEL = 1e-6  # or −60 dB, is given where the measured power is no more than the noise's
LINE_SHARE = 0.03  # of the signal's power: a weaker line does not widen its band
# What is left of a line once it is taken out is no signal under this share of its power.
LINE_REMAINDER = 3e-3
ALIKE_LINES = 0.25  # of the strongest line's power: a weaker one may be a chance peak of the noise
SLICE_GAP = 0.15  # of a pulse: the usual gap between a repeater's slices is less
LINE_BINS = 2  # the width of a line, in the window's own spectrum


@attrs.frozen
class Footprint:
    """Says `clear` for noise alone, and otherwise gives all that it finds as one signal.

    The receiver's spectrum may ripple by ±`ripple_db`, and roll off at its edges. A DC offset and
    `spurs` steady lines, each under `spur_db` of the total noise, are its own too, unless they have
    sidebands.
    """

    name = "footprint"
    backends = ()
    ripple_db: float = setting(1.5, at_least=0, at_most=100)
    spurs: int = setting(2, at_least=0, at_most=100)
    spur_db: float = setting(-8.0, at_least=-100, at_most=100)

    def detect(self, batch: Batch) -> list[Detection]:
        batch.require(Window, self.name)
        if len(batch.examples[0]) < FEWEST_SAMPLES:
            raise Unfit(f"footprint needs windows of {FEWEST_SAMPLES} samples or more")
        detections = [self._detect(window) for window in batch.examples[: batch.size]]
        return detections + detections[-1:] * (len(batch.examples) - batch.size)

    def _detect(self, window: Window) -> Detection:
        detection, is_whole = self._detect_in(window, window.stored, range(len(window)))
        is_in_doubt = not is_whole or (window.lead > 0 and _may_begin_earlier(detection))
        if not is_in_doubt or window.surroundings is None:
            return detection
        own = range(window.lead, window.lead + len(window))
        wider, _ = self._detect_in(window, window.surroundings.stored, own)
        if wider.signals and wider.signals[0].span is None:  # a neighbour drowns the pulse there
            return detection
        return attrs.evolve(detection, signals=wider.signals)

    def _detect_in(self, window: Window, samples: np.ndarray, own: range) -> tuple[Detection, bool]:
        """In samples of which the window's `own` are a part; and whether a whole pulse is there."""
        lines, rest, cells, unit = take_lines(samples, self.spurs + 1)
        found = survey(rest, cells, self.ripple_db)
        floor_db = 10 * math.log10(found.floor) + 20 * math.log10(unit)
        carriers = self._carriers(lines, found)
        bands = [band for band in (found.band, found.pulsed) if band]
        bands += [line.sidebands for line in carriers if line.sidebands]
        if not (bands or carriers):
            return Detection((), floor_db), True

        shape = Outline(Band(0.0, 0.0), 0.0, np.zeros((0, 2), int))
        if bands:
            carried = sum(line.power for line in carriers)
            shape = outline(rest, found, Band.holding(bands), window.rate, own, carried)
        shape = _with_carriers(shape, carriers, found, len(own))
        level = max(shape.energy / len(own) / found.floor, LOWEST_LEVEL)
        offset = lines[0]
        signal = Signal(
            low_hz=shape.band.low * window.rate + window.middle,
            high_hz=shape.band.high * window.rate + window.middle,
            level_db=round(10 * math.log10(level), 2),
            dc_offset=0j if offset in carriers else offset.amplitude * unit,
        )
        if len(shape.pulses):
            signal = _with_pulses(signal, shape, own.start, len(samples), window.rate)
        elif visit := shape.visit:
            signal = attrs.evolve(
                signal, span=range(visit.start - own.start, visit.stop - own.start)
            )
        return Detection((signal,), floor_db), shape.is_whole

    def _carriers(self, lines: list[Line], found: Survey) -> list[Line]:
        """The lines that are not the receiver's own."""
        offset, *others = lines
        strongest_spur = found.floor * 10 ** (self.spur_db / 10)
        powers = sorted((line.power for line in others), reverse=True)
        if len(others) > self.spurs and powers[-1] > ALIKE_LINES * powers[0]:
            strongest_spur = 0  # there are more of them than the receiver has
        carriers = [line for line in others if line.sidebands or line.power > strongest_spur]
        return [offset, *carriers] if offset.sidebands else carriers


def _may_begin_earlier(detection: Detection) -> bool:
    """Whether the first pulse may be what is left of one whose first slices came before."""
    timing = detection.signals[0].timing if detection.signals else None
    if timing is None or timing.pulses is None:
        return False
    starts, stops = timing.pulses.T
    return bool(starts[0] < SLICE_GAP * (stops[0] - starts[0]))


def _with_carriers(shape: Outline, carriers: list[Line], found: Survey, length: int) -> Outline:
    if not carriers:
        return shape
    line_energy = length * sum(line.power for line in carriers)
    energy = max(shape.energy, 0) + line_energy
    strong = [line for line in carriers if line.power * length > LINE_SHARE * energy]
    if shape.energy < LINE_REMAINDER * line_energy and not len(shape.pulses):
        bands = [Band(line.frequency, 0.0) for line in strong or carriers]
    elif found.band is None:  # only their tie to a carrier shows the sidebands
        bands = [line.band for line in carriers]
    else:
        bands = [shape.band, *(Band(line.frequency, 0.0) for line in strong)]
    band = Band.holding(bands).widened(1, LINE_BINS / length)
    return shape._replace(band=band, energy=energy)


def _with_pulses(signal: Signal, shape: Outline, lead: int, length: int, rate: float) -> Signal:
    """Its `span` is the pulse to draw. An edge that the samples do not show is NaN."""
    start, stop = (shape.pulses[shape.main] - lead).tolist()
    edges = np.where(np.isin(shape.pulses, (0, length)), np.nan, (shape.pulses - lead) / rate)
    timing = Timing(pulses=edges, off_on_ratio=shape.off_on_ratio)
    return attrs.evolve(signal, span=range(start, stop), timing=timing)

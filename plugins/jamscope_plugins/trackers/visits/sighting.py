"""One signal in one window, as a track takes it."""

import math

import attrs

from jamscope.plugin import Signal, Timing, Verdict
from jamscope_plugins.trackers.floor import WOBBLE_DB

TONE, NARROWBAND, PULSED = "tone", "narrowband", "pulsed"
SWEEP, HOPPER, PRN = "sweep", "hopper", "prn"
CARRIER_WIDTH = 1 / 128  # of the band; a detector's frames show a carrier about so wide
NARROW_CARRIERS = 4  # a tone within the width of so many is one carrier
# Evidence is in dB over the detector's threshold. Each sighting adds a little on top, so that a
# signal that only just shows in most windows is believed too.
EVIDENCE_OF_ANY = 0.1
GRAZING_DB = 1.0  # some quiet receivers often pass the threshold by less, so that counts for less
UNKNOWN_MARGIN_DB = 2.0  # for a detector that gives none: three windows start an event


@attrs.frozen(kw_only=True)
class Sighting:
    """In the window `span`. A tone gives one for each of its carriers, at `carrier_hz`.

    A lone carrier off the centre also has its `power_db`, in the file's units. The span counts only
    the samples that were examined, so that a skip is no absence: `skipped` more came before it.
    """

    span: range
    label: str
    nearest: str
    low_hz: float
    high_hz: float
    level_db: float | None
    evidence: float
    carrier_hz: float | None = None
    power_db: float | None = None
    timing: Timing | None = None
    parts: tuple[str, ...] = ()
    skipped: int = 0
    is_inherited: bool = False

    @property
    def samples(self) -> range:
        """In the recording."""
        return range(self.span.start + self.skipped, self.span.stop + self.skipped)

    def after_skipping(self, skipped: int) -> "Sighting":
        """Of one whose span is in the recording's samples."""
        span = range(self.span.start - skipped, self.span.stop - skipped)
        return attrs.evolve(self, span=span, skipped=skipped) if skipped else self

    @classmethod
    def of_carrier(
        cls, span: range, hz: float, level_db: float, evidence: float, band: tuple[float, float]
    ) -> "Sighting":
        half_width = CARRIER_WIDTH * (band[1] - band[0]) / 2
        return cls(
            span=span,
            label=TONE,
            nearest=TONE,
            low_hz=hz - half_width,
            high_hz=hz + half_width,
            level_db=level_db,
            evidence=evidence,
            carrier_hz=hz,
        )


def sightings_in(verdict: Verdict, band: tuple[float, float], hidden_db: float) -> list[Sighting]:
    """Of its signals, in a recording that holds this `band`. Their levels get `hidden_db` more."""
    sightings = []
    for index, signal in enumerate(verdict.signals):
        parts = tuple(verdict.parts or ()) if index == 0 else ()
        if index == 0:
            signal = _with_hidden_power(signal, hidden_db)
        own = _of_signal(signal, verdict.span, band, hidden_db)
        if signal.is_inherited:
            own = [attrs.evolve(sighting, is_inherited=True) for sighting in own]
        power_db = _lone_power_db(signal, verdict.floor_db)
        first = attrs.evolve(own[0], timing=signal.timing, parts=parts, power_db=power_db)
        sightings += [first, *own[1:]]
    return sightings


def _with_hidden_power(signal: Signal, hidden_db: float) -> Signal:
    """What the window's floor has too much of is the signal's."""
    if signal.level_db is None or signal.carriers or hidden_db < WOBBLE_DB:
        return signal
    power = 10 ** (signal.level_db / 10) + 1 - 10 ** (-hidden_db / 10)
    return attrs.evolve(signal, level_db=10 * math.log10(power))


def _lone_power_db(signal: Signal, floor_db: float | None) -> float | None:
    """A carrier on the centre beats with the receiver's offset."""
    is_centred = (signal.low_hz or 0) <= 0 <= (signal.high_hz or 0)
    if len(signal.carriers) != 1 or is_centred or floor_db is None:
        return None
    return signal.carriers[0].level_db + floor_db


def _is_faded_carrier(signal: Signal) -> bool:
    """Beside another signal a cut's ends are faded, which makes a carrier look like one pulse."""
    is_steady = signal.timing is not None and signal.timing.pulses is None
    is_beside = len(signal.carriers) == 1 and bool(signal.others)
    return signal.nearest == PULSED and is_steady and is_beside


def _of_signal(
    signal: Signal, span: range, band: tuple[float, float], hidden_db: float
) -> list[Sighting]:
    margin_db = UNKNOWN_MARGIN_DB if signal.margin_db is None else max(signal.margin_db, 0)
    evidence = EVIDENCE_OF_ANY + margin_db * min(margin_db / GRAZING_DB, 1)
    label = TONE if _is_faded_carrier(signal) else str(signal.label)
    if label == TONE and signal.carriers:
        return [
            Sighting.of_carrier(span, carrier.hz, carrier.level_db + hidden_db, evidence, band)
            for carrier in signal.carriers
        ]
    whole = Sighting(
        span=span,
        label=label,
        nearest=signal.nearest or label,
        low_hz=band[0] if signal.low_hz is None else signal.low_hz,
        high_hz=band[1] if signal.high_hz is None else signal.high_hz,
        level_db=None if signal.level_db is None else signal.level_db + hidden_db,
        evidence=evidence,
    )
    width = (whole.high_hz - whole.low_hz) / (band[1] - band[0])
    is_narrow = width <= NARROW_CARRIERS * CARRIER_WIDTH
    if label == TONE and is_narrow:  # its carrier drifts, or begins in this window
        return [attrs.evolve(whole, carrier_hz=(whole.low_hz + whole.high_hz) / 2)]
    return [whole]

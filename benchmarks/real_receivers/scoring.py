"""Running a model on an incident, and comparing its events with the true ones."""

import logging
from collections.abc import Sequence

import jamscope
from jamscope.engine.scan import Scan
from jamscope.plugin import Event
from jamscope_plugins.scenarios.incidents_site import Incident

PERIOD_TOLERANCE, SLOPE_TOLERANCE, LEVEL_TOLERANCE_DB = 0.02, 0.1, 3.0
# An event may reach so far past its jammer, in samples and in seconds: a few windows, and the time
# in which a carrier on the centre shows its turning.
SPILL_SAMPLES, SPILL_S = 4 * 8192, 0.02


def events_in(model: jamscope.Model, incident: Incident) -> list[Event]:
    # Some receivers clip, and would warn. The level is set here because this may run in a worker.
    logging.getLogger("jamscope").setLevel(logging.ERROR)
    if incident.baseline:
        model = model.with_baseline(incident.baseline.recording())
    recording = incident.recording()
    scan = Scan(recording.name, recording, model, model.judge_pieces(recording, None))
    return scan.run().summary.events.all()


def are_right(events: Sequence[Event], incident: Incident, labels: Sequence[str]) -> bool:
    """One for each true event and no more: with its label, in its band, and within its time."""
    spill = SPILL_SAMPLES + SPILL_S * incident.rate
    left = list(events)
    for truth in incident.events:
        wanted = truth.label if truth.label in (*labels, "noise_floor") else jamscope.UNKNOWN
        others = [other for other in incident.events if other is not truth]
        fits = [
            event
            for event in left
            if event.label == wanted
            and truth.start - spill <= event.start
            and event.end <= truth.end + spill
            and _has_own_band(event, truth, others)
        ]
        if not fits:
            return False
        left.remove(fits[0])
    return not left


def is_within(measured: float | None, true: float, tolerance: float) -> bool:
    return measured is not None and abs(measured - true) <= tolerance


def _has_own_band(event: Event, truth: Event, others: Sequence[Event]) -> bool:
    """It meets the true band, and not the middle of one that is apart from that."""

    def meet(first: Event, second: Event) -> bool:
        return first.low_hz <= second.high_hz and second.low_hz <= first.high_hz

    def holds_middle(other: Event) -> bool:
        return event.low_hz <= (other.low_hz + other.high_hz) / 2 <= event.high_hz

    apart = [other for other in others if not meet(other, truth)]
    return meet(event, truth) and not any(map(holds_middle, apart))

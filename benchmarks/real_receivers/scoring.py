"""Running a model on an incident, and comparing its events with the true ones."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import jamscope
from jamscope.engine.scan import Scan
from jamscope.engine.summary import EventSummary
from jamscope.plugin import Event
from jamscope_plugins.scenarios.incidents.site import Incident

PERIOD_TOLERANCE, SLOPE_TOLERANCE, LEVEL_TOLERANCE_DB = 0.02, 0.1, 3.0
# An event may reach so far past its jammer, in samples and in seconds: a few windows, and the time
# in which a carrier on the centre shows its turning.
SPILL_SAMPLES, SPILL_S = 4 * 8192, 0.02


class Run(NamedTuple):
    incident: Incident
    summary: EventSummary
    labels: Sequence[str]

    @classmethod
    def of(cls, model: jamscope.Model, incident: Incident) -> "Run":
        # Some receivers clip, and would warn. The level is set here, since this may be a worker.
        logging.getLogger("jamscope").setLevel(logging.ERROR)
        if incident.baseline:
            model = model.with_baseline(incident.baseline.recording())
        recording = incident.recording()
        scan = Scan(recording.name, recording, model, model.judge_pieces(recording, None))
        return cls(incident, scan.run().summary, model.labels)


def count_quiet(run: Run) -> tuple[int, int, int]:
    """The windows, the clear ones and the events."""
    return run.summary.windows, run.summary.clear, len(run.summary.events)


def is_right(run: Run) -> bool:
    return are_right(list(run.summary.events), run.incident, run.labels)


def has_right_signatures(run: Run) -> bool:
    """And each chirp that comes again has the `same_as` of its first visit, and no other has."""
    periods = {event.period_s for event in run.incident.events if event.label == "sweep"}
    signatures = [event.same_as for event in run.summary.events if event.label == "sweep"]
    has_several = len(signatures) > 1
    is_told_apart = None not in signatures and len(set(signatures)) == len(periods)
    return is_right(run) and (is_told_apart or not has_several)


def compare_measurements(run: Run) -> dict[str, str]:
    """The outcome of each measure that has a true value, if the one event is right."""
    if not is_right(run):
        return {}
    (event,), (truth,) = run.summary.events, run.incident.events
    outcomes = {"level": _outcome(event.level_db, truth.level_db, LEVEL_TOLERANCE_DB)}
    if truth.period_s:
        outcomes["period"] = _outcome(
            event.period_s, truth.period_s, PERIOD_TOLERANCE * truth.period_s
        )
    if slope := truth.sweep_hz_per_s:
        outcomes["slope"] = _outcome(event.sweep_hz_per_s, slope, SLOPE_TOLERANCE * abs(slope))
    return outcomes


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


def _outcome(measured: float | None, true: float, tolerance: float) -> str:
    if measured is None:
        return "empty"
    return "right" if abs(measured - true) <= tolerance else "wrong"


def _has_own_band(event: Event, truth: Event, others: Sequence[Event]) -> bool:
    """It meets the true band, and not the middle of one that is apart from that."""

    def meet(first: Event, second: Event) -> bool:
        return first.low_hz <= second.high_hz and second.low_hz <= first.high_hz

    def holds_middle(other: Event) -> bool:
        return event.low_hz <= (other.low_hz + other.high_hz) / 2 <= event.high_hz

    apart = [other for other in others if not meet(other, truth)]
    return meet(event, truth) and not any(map(holds_middle, apart))

"""Leaving out of verdicts the signals of events that a user has marked as normal."""

from collections.abc import Sequence

import attrs

from jamscope.engine.signature import PERIOD_RATIO
from jamscope.model.naming import named_fields
from jamscope.model.site_signals import lies_within, without_carriers
from jamscope.types.event import Event
from jamscope.types.labels import CLEAR
from jamscope.types.signal import Signal, level_of
from jamscope.types.timeline import Timeline
from jamscope.types.verdict import Verdict

DRIFT_SHARE = 1 / 256  # of the recorded band: what a detector's frames resolve, to each side
USUAL_SHARE = 0.1  # of an event's windows have each of the labels that it is known by
# A few windows of any signal get another label. So what lies in a mark's band is its own for as
# long as most of about so many windows there have looked like it.
MEMORY_WINDOWS = 16


@attrs.define
class Mark:
    """One marked event. `likeness` is the share of the latest signals in its place that match."""

    place: Signal
    labels: set[str | None]
    period_s: float | None
    likeness: float = 1.0

    @classmethod
    def of(cls, event: Event) -> "Mark":
        level_db = event.level_db if event.peak_db is None else event.peak_db
        place = Signal(
            low_hz=event.low_hz, high_hz=event.high_hz, level_db=level_db, carriers=event.carriers
        )
        usual = [label for label, n in event.votes.items() if n >= USUAL_SHARE * event.windows]
        return cls(place, {event.label, *usual}, event.period_s)

    def claims(self, signal: Signal, drift_hz: float) -> bool:
        if signal.carriers and self.place.carriers:
            return False  # these are compared one by one
        if not lies_within(signal, self.place, drift_hz):
            return False
        is_alike = signal.label in self.labels and self._has_period_of(signal)
        self.likeness += (is_alike - self.likeness) / MEMORY_WINDOWS
        return is_alike or self.likeness > 0.5

    def _has_period_of(self, signal: Signal) -> bool:
        period_s = signal.timing.period_s if signal.timing else None
        if not (period_s and self.period_s):
            return True
        return 1 / PERIOD_RATIO < period_s / self.period_s < PERIOD_RATIO


class NormalSignals:
    """Takes a stream's verdicts in order."""

    def __init__(self, events: Sequence[Event], timeline: Timeline) -> None:
        self._marks = [Mark.of(event) for event in events]
        self._carriers = [carrier for event in events for carrier in event.carriers]
        self._drift_hz = DRIFT_SHARE * (timeline.band[1] - timeline.band[0])

    def removed_from(self, verdict: Verdict) -> Verdict:
        if not self._marks or verdict.label == CLEAR:
            return verdict
        left = [self._new_part(signal) for signal in verdict.signals]
        signals = sorted(filter(None, left), key=level_of, reverse=True)
        fields = named_fields(signals)
        if not signals or signals[0] is not left[0]:
            fields["parts"] = None  # they were those of the strongest before
        return verdict.adding(fields)

    def _new_part(self, signal: Signal) -> Signal | None:
        if any(mark.claims(signal, self._drift_hz) for mark in self._marks):
            return None
        return without_carriers(signal, self._carriers, self._drift_hz)

"""Scoring a tracker's events against labelled spans. A span with a jammer is an incident."""

import itertools
from collections.abc import Sequence

import attrs
import numpy as np

from jamscope.contracts.stages import Tracker
from jamscope.engine.tracking import Tracking
from jamscope.io.labelled import LabelledSpan
from jamscope.model.model import Model
from jamscope.types.errors import JamscopeError
from jamscope.types.event import Event
from jamscope.types.labels import CLEAR, UNKNOWN
from jamscope.types.timeline import Timeline
from jamscope.types.verdict import Verdict


@attrs.frozen
class Stretch:
    """Samples that ought to get one label."""

    span: range
    wanted: str


@attrs.frozen
class JudgedRecording:
    timeline: Timeline
    verdicts: list[Verdict]
    truth: list[Stretch]

    def events(self, tracker: Tracker) -> list[Event]:
        tracking = Tracking([tracker], self.timeline)
        events = [event for verdict in self.verdicts for event in tracking.update(verdict)]
        return events + tracking.finish()


@attrs.define
class EventScores:
    """For each incident: how many events overlap it, and whether one has the right label.

    A false event lies only in spans that are labelled clear.
    """

    event_counts: list[int] = attrs.field(factory=list)
    is_named: list[bool] = attrs.field(factory=list)
    false_events: int = 0

    def add(self, events: Sequence[Event], truth: Sequence[Stretch]) -> None:
        starts = np.array([event.start for event in events])
        ends = np.array([event.end for event in events])
        in_clear = np.zeros(len(events), bool)
        in_incident = np.zeros(len(events), bool)
        for stretch in truth:
            overlaps = (starts < stretch.span.stop) & (ends > stretch.span.start)
            if stretch.wanted == CLEAR:
                in_clear |= overlaps
                continue
            in_incident |= overlaps
            labels = [events[index].label for index in np.flatnonzero(overlaps).tolist()]
            self.event_counts.append(len(labels))
            self.is_named.append(stretch.wanted in labels)
        self.false_events += int(np.sum(in_clear & ~in_incident))


def judge_recordings(model: Model, spans: Sequence[LabelledSpan]) -> list[JudgedRecording]:
    """The verdicts of each recording that the spans are in, for every tracker to take in turn."""
    judged = []
    for recording, own in itertools.groupby(spans, lambda labelled: labelled.recording):
        if recording.timeline is None:
            raise JamscopeError(f"{model.name}'s examples share no clock, so it has no events")
        verdicts = [attrs.evolve(v, activations=None) for v in model.judge_recording(recording)]
        judged.append(JudgedRecording(recording.timeline, verdicts, _truth(model, list(own))))
    return judged


def _truth(model: Model, spans: list[LabelledSpan]) -> list[Stretch]:
    """Spans of one label that touch are one stretch."""
    stretches: list[Stretch] = []
    last_label = None
    for labelled in sorted(spans, key=lambda labelled: labelled.span.start):
        span = labelled.span
        if labelled.label == last_label and span.start <= stretches[-1].span.stop:
            earlier = stretches.pop().span
            span = range(earlier.start, max(earlier.stop, span.stop))
        last_label = labelled.label
        is_known = labelled.label in (*model.labels, CLEAR)
        stretches.append(Stretch(span, labelled.label if is_known else UNKNOWN))
    return stretches

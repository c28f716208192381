"""One pass over one recording, from its pieces to its events."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing

from jamscope.contracts.data import Recording
from jamscope.engine.event_log import EventLog
from jamscope.engine.example_summary import ExampleSummary
from jamscope.engine.list_summary import ListSummary
from jamscope.engine.numbering import Numbering
from jamscope.engine.summary import EventSummary, Summary
from jamscope.engine.tracking import Tracking
from jamscope.io.notices import Notices
from jamscope.model.model import Model
from jamscope.model.pieces import PieceResult, verdicts_in
from jamscope.types.errors import JamscopeError
from jamscope.types.event import Event
from jamscope.types.example_array import ExampleArray
from jamscope.types.verdict import Verdict


class Listener:
    """Is told what a scan finds, as it finds it. Override what you need."""

    def on_verdict(self, verdict: Verdict) -> None:
        """Takes each verdict, in order."""

    def on_begin(self, event: Event) -> None:
        """An event has begun. Only a live recording tells of that."""

    def on_end(self, events: Sequence[Event]) -> None:
        """These events have ended. However the scan stops, those still open end with it.

        Only a live recording's have their `id` yet.
        """


class Scan:
    """One pass over one recording: iterate it for the verdicts, or `run` it.

    Either fills `summary` and `notices`, once.

    `results` are those of the recording's pieces, in order. They are worked out as they are taken.
    The scans of one run share their `numbering`. A live recording's events are numbered as they
    end, and a file's when the scan is over, in the order of their starts.
    """

    def __init__(
        self,
        file: str,
        recording: Recording,
        model: Model,
        results: Iterable[PieceResult],
        numbering: Numbering | None = None,
    ) -> None:
        self.file = file
        self.recording = recording
        self.model = model
        self.numbering = numbering or Numbering()
        self.notices = Notices(recording.name, recording.live)
        self.verdict_count = 0
        self._results: Iterable[PieceResult] | None = results
        trackers = model.pipeline.trackers
        events = EventLog([tracker.name for tracker in trackers])
        self.summary = _summary_for(recording, events)
        self._tracking = Tracking(trackers, recording.timeline) if recording.timeline else None

    def __iter__(self) -> Iterator[Verdict]:
        return self._verdicts(Listener())

    def run(self, listener: Listener | None = None) -> "Scan":
        """Runs the scan to its end. Once it has run, this does nothing."""
        if self._results is None:
            return self
        listener = listener or Listener()
        with closing(self._verdicts(listener)) as verdicts:
            for verdict in verdicts:
                listener.on_verdict(verdict)
        return self

    def _verdicts(self, listener: Listener) -> Generator[Verdict, None, None]:
        if self._results is None:
            raise JamscopeError(f"this scan of {self.file} has run already: open the file again")
        results, self._results = self._results, None
        try:
            with closing(verdicts_in(results, self.recording, self.notices)) as verdicts:
                for verdict in verdicts:
                    self.verdict_count += 1
                    self.summary.add(verdict)
                    self._track(verdict, listener)
                    yield verdict
        finally:
            if self._tracking:
                self._end(self._tracking.finish(), listener)
                if not self.recording.live:
                    self._number_by_start()

    def _track(self, verdict: Verdict, listener: Listener) -> None:
        if self._tracking is None:
            return
        self._end(self._tracking.update(verdict), listener)
        if self.recording.live:
            for event in self._tracking.begun():
                listener.on_begin(event)

    def _end(self, events: list[Event], listener: Listener) -> None:
        if not events:
            return
        if self.recording.live:
            events = list(self._numbered(events))
        self.summary.events.add(events)
        listener.on_end(events)

    def _number_by_start(self) -> None:
        numbered = EventLog()  # which keeps events of one start in the order in which they come
        numbered.add(self._numbered(self.summary.events))
        self.summary.events = numbered

    def _numbered(self, events: Iterable[Event]) -> Iterator[Event]:
        timeline = self.recording.timeline
        assert timeline, "only a recording with a timeline has events"
        return (self.numbering.number(event, timeline) for event in events)


def _summary_for(recording: Recording, events: EventLog) -> Summary:
    if recording.timeline:
        return EventSummary(recording, events, recording.timeline)
    if isinstance(recording, ExampleArray):
        return ExampleSummary(recording, events, recording.labels)
    return ListSummary(recording, events)

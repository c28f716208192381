"""What a scan has found, in the words that the terminal and the report both show."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import ClassVar, NamedTuple

import attrs

from jamscope.contracts.data import Recording
from jamscope.engine.event_log import EventLog
from jamscope.io.text import counted
from jamscope.types.event import Event
from jamscope.types.labels import CLEAR, NOISE_FLOOR
from jamscope.types.place import Place
from jamscope.types.timeline import Timeline
from jamscope.types.verdict import Verdict

# So many rows get a picture, which keeps a report to a few megabytes.
MOST_EVENT_PICTURES, MOST_LIST_PICTURES = 12, 5000
# So many labels fit on a line.
MOST_VOTES_SHOWN, MOST_LABELS_SHOWN = 4, 12


@attrs.frozen
class Row:
    """A row of the table, and the `example` to draw beside it, if any."""

    cells: Sequence[str]
    example: Place | None = None


@attrs.define
class Summary:
    """It is given the recording's verdicts in order, and its events as they end."""

    recording: Recording
    events: EventLog
    headings: ClassVar[tuple[str, ...]]

    @property
    def legend(self) -> str:
        raise NotImplementedError

    def add(self, verdict: Verdict) -> None:
        raise NotImplementedError

    def headline(self) -> str:
        raise NotImplementedError

    def table(self) -> Iterator[Row]:
        raise NotImplementedError

    def rows(self) -> list[list[str]]:
        """The whole table's cells, under `headings`."""
        return [list(row.cells) for row in self.table()]


class EventCells(NamedTuple):
    start_s: str
    length_ms: str
    label: str
    band_mhz: str
    level_db: str
    windows: str


@attrs.define
class EventSummary(Summary):
    """For a recording with a timeline: a row for each event."""

    timeline: Timeline
    windows: int = 0
    clear: int = 0
    _reached: int = 0  # the sample at which the last window ends
    headings = ("start (s)", "length (ms)", "label", "band (MHz)", "level (dB)", "windows")

    @property
    def legend(self) -> str:
        frequencies = "absolute" if any(self.timeline.centres) else "from the centre"
        return (
            f"A label names a signal's shape, not its intent. Frequencies are {frequencies}. "
            "The level is the signal's mean power over the noise in the whole band; "
            f"for {NOISE_FLOOR}, it is the step. Windows with the event's label are counted first, "
            "then any others. The longest events show one."
        )

    def add(self, verdict: Verdict) -> None:
        self.windows += 1
        self.clear += verdict.label == CLEAR
        self._reached = verdict.span.stop

    def headline(self) -> str:
        rate = self.timeline.rate
        duration = f"{len(self.recording) / rate:.4g} s"
        if self._reached < len(self.recording):
            duration = f"the first {self._reached / rate:.4g} s of {duration}"
        return (
            f"{counted(len(self.events), 'event')} in {duration} at {rate / 1e6:g} MS/s; "
            f"{self.clear:,} of {self.windows:,} windows are clear"
        )

    def table(self) -> Iterator[Row]:
        pictured = [] if self.recording.live else self.events.longest(MOST_EVENT_PICTURES)
        for event in self.events:
            example = Place(event.example) if event.example and event in pictured else None
            yield Row(event_cells(event, self.timeline), example)


def event_cells(event: Event, timeline: Timeline) -> EventCells:
    label = event.label
    if event.parts and event.nearest != event.label:
        label += f" ({' + '.join(event.parts)})"
    elif event.nearest not in (None, event.label):
        label += f" (nearest: {event.nearest})"
    return EventCells(
        start_s=f"{event.start / timeline.rate:.6f}",
        length_ms=f"{event.length / timeline.rate * 1e3:,.2f}",
        label=label,
        band_mhz=_band_text(event, timeline),
        level_db="" if event.level_db is None else f"{event.level_db:.1f}",
        windows=_votes_text(event),
    )


def _band_text(event: Event, timeline: Timeline) -> str:
    centre = timeline.centre_at(event.start)
    band = event.band(centre)
    if band is None:
        return ""
    sign = "" if centre else "+"
    decimals = 2 if timeline.rate >= 1e6 else 4
    return " to ".join(f"{edge / 1e6:{sign}.{decimals}f}" for edge in band)


def _votes_text(event: Event) -> str:
    counts = []
    if event.label in event.votes:
        counts.append(f"{event.votes[event.label]} of {event.windows}")
    for label, count in Counter(event.votes).most_common(MOST_VOTES_SHOWN):
        if label != event.label:
            counts.append(f"{label} {count}")
    return "; ".join(counts)


class Answer(NamedTuple):
    label: str
    rf_modulation: str
    pri_modulation: str
    source: str
    note: str


@attrs.define
class Run:
    """Parts of one list that have the same answer, from the `first` up to pulse `end`."""

    first: Place
    end: int
    label: str | None
    answer: Answer

    @property
    def title(self) -> str:
        if self.first.span is None:
            return str(self.first.list)
        return f"{self.first.list} (pulses {self.first.span.start + 1:,} to {self.end:,})"


@attrs.define
class ListSummary(Summary):
    """For a recording without a timeline: a row for each list."""

    _runs: list[Run] = attrs.field(factory=list)
    headings = ("list", "label", "RF", "PRI", "answered by", "note")

    @property
    def legend(self) -> str:
        return (
            "Each plot shows the list's first pulses. "
            "A label from the network is a prediction; the library's is stored."
        )

    def add(self, verdict: Verdict) -> None:
        answer = _answer(verdict)
        continues_a_list = bool(verdict.start and self._runs)
        if continues_a_list and self._runs[-1].answer == answer:
            self._runs[-1].end = verdict.span.stop
        else:
            self._runs.append(Run(verdict.place, verdict.span.stop, verdict.label, answer))

    def headline(self) -> str:
        list_count = len({run.first.list for run in self._runs})
        labels = Counter(run.label for run in self._runs)
        tally = [f"{label} ×{count:,}" for label, count in labels.most_common(MOST_LABELS_SHOWN)]
        if len(labels) > MOST_LABELS_SHOWN:
            tally.append("…")
        return f"{counted(list_count, 'list')}: {', '.join(tally)}"

    def table(self) -> Iterator[Row]:
        for number, run in enumerate(self._runs):
            yield Row([run.title, *run.answer], run.first if number < MOST_LIST_PICTURES else None)


def _answer(verdict: Verdict) -> Answer:
    label = verdict.label or ""
    if verdict.nearest not in (None, verdict.label):
        label += f" (nearest: {verdict.nearest})"
    source = "network" if verdict.source == verdict.decider else verdict.source or ""
    if verdict.matched_type:
        source += f": {verdict.matched_type}"
    modulations = verdict.rf_modulation or "", verdict.pri_modulation or ""
    return Answer(label, *modulations, source, verdict.note or "")

"""What a scan has found, in the words that the terminal and the report both show."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence

import attrs

from jamscope.contracts.data import Recording
from jamscope.engine.event_cells import HEADINGS, EventCells, event_cells
from jamscope.engine.event_log import EventLog
from jamscope.io.text import counted
from jamscope.types.labels import CLEAR
from jamscope.types.place import Place
from jamscope.types.quantities import quantity
from jamscope.types.timeline import Timeline
from jamscope.types.verdict import Verdict

# These get a column only if an event has one.
OPTIONAL_CELLS = ("start_utc", "period", "width", "slope", "pull", "same_as")
MOST_LABELS_SHOWN = 12  # so many fit on a line


def tally(label_counts: Counter[str | None]) -> str:
    texts = [f"{label} ×{count:,}" for label, count in label_counts.most_common(MOST_LABELS_SHOWN)]
    if len(label_counts) > MOST_LABELS_SHOWN:
        texts.append("…")
    return ", ".join(texts)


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

    @property
    def headings(self) -> tuple[str, ...]:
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


@attrs.define
class EventSummary(Summary):
    """For a recording with a timeline: a row for each event."""

    timeline: Timeline
    windows: int = 0
    clear: int = 0
    _reached: int = 0  # the sample at which the last window ends

    @property
    def headings(self) -> tuple[str, ...]:
        return tuple(itertools.compress(HEADINGS, self._shown_columns()))

    def add(self, verdict: Verdict) -> None:
        self.windows += 1
        self.clear += verdict.label == CLEAR
        self._reached = verdict.span.stop

    def headline(self) -> str:
        rate = self.timeline.rate
        seconds = len(self.recording) / rate
        duration = f"{seconds:.4g} s" if seconds >= 1e-3 else quantity(seconds, "s")
        if self._reached < len(self.recording):
            duration = f"the first {self._reached / rate:.4g} s of {duration}"
        began = self.timeline.utc_at(0)
        since = f", from {began:%Y-%m-%d %H:%M:%S} UTC" if began else ""
        jamming = self.events.jamming_count
        events = counted(jamming, "event")
        if jamming < len(self.events):
            events = f"the radar's echo and {counted(jamming, 'jamming event')}"
        return (
            f"{events} in {duration} at {rate / 1e6:g} MS/s{since}; "
            f"{self.clear:,} of {self.windows:,} windows are clear"
        )

    def table(self) -> Iterator[Row]:
        shown = self._shown_columns()
        for event in self.events:
            cells = event_cells(event, self.timeline)
            yield Row(list(itertools.compress(cells, shown)))

    def _shown_columns(self) -> list[bool]:
        filled: set[str] = set()
        for event in self.events:
            filled.update(itertools.compress(EventCells._fields, event_cells(event, self.timeline)))
        return [name in filled or name not in OPTIONAL_CELLS for name in EventCells._fields]

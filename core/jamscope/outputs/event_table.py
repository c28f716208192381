"""Events as CSV."""

from collections.abc import Iterable
from pathlib import Path

from jamscope.contracts.data import Recording
from jamscope.io.files import is_stream
from jamscope.io.text import csv_lines, spreadsheet_text
from jamscope.io.writing import append, check_output, csv_kind, writing
from jamscope.types.errors import JamscopeError
from jamscope.types.event import Event
from jamscope.types.timeline import Timeline

HEADINGS = (
    "file",
    "start_s",
    "duration_s",
    "low_hz",
    "high_hz",
    "centre_hz",
    "level_db",
    "label",
    "nearest",
    "parts",
)
EVENT_TABLE = csv_kind("table of events", HEADINGS)


class EventTable:
    """It replaces an earlier table of events. With `append`, or for a stream, it adds to that.

    A stream cannot be run again, so only `force` replaces a table that holds its events.
    The band is absolute where `centre_hz` is known, and otherwise from the centre.
    """

    def __init__(self, path: str | Path, *, append: bool = False, force: bool = False) -> None:
        self._path = Path(path)
        self._appends = append
        self._force = force
        self._unsaved: bytearray | None = None
        check_output(self._path, EVENT_TABLE)

    def check_no_stream_is_lost(self) -> None:
        if self._appends or self._force or not self._path.exists():
            return
        with self._path.open(encoding="utf-8", errors="replace") as table:
            files = {line.partition(",")[0].strip('"') for line in table}
        if any(map(is_stream, files)):
            raise JamscopeError(
                f"{self._path} is the log of a stream, so it is not replaced: "
                "name a new file, or pass --force"
            )

    def write(self, file: str, recording: Recording, events: Iterable[Event]) -> None:
        """Adds a row for each event, and saves them."""
        self.add(file, recording, events)
        self.save()

    def add(self, file: str, recording: Recording, events: Iterable[Event]) -> None:
        """Adds a row for each event, for `save` to write."""
        timeline = recording.timeline
        assert timeline, "only a recording with a timeline has events"
        self._appends |= recording.live
        self._unsaved = self._unsaved or bytearray()
        self._unsaved += csv_lines(_row(file, timeline, event) for event in events)

    def save(self) -> None:
        """Writes all rows since the last call, or none. Before any `add`, it does nothing."""
        if self._unsaved is None:
            return
        lines, self._unsaved = bytes(self._unsaved), None
        if self._appends:
            append(self._path, EVENT_TABLE, csv_lines([HEADINGS]), lines)
            return
        self.check_no_stream_is_lost()
        with writing(self._path, EVENT_TABLE) as file:
            file.write(csv_lines([HEADINGS]) + lines)
        self._appends = True


def _row(file: str, timeline: Timeline, event: Event) -> list[str]:
    centre = timeline.centre_at(event.start)
    low, high = event.band(centre) or (None, None)
    return [
        spreadsheet_text(file),
        _number(event.start / timeline.rate, decimals=9),
        _number(event.length / timeline.rate, decimals=9),
        _number(low, decimals=0),
        _number(high, decimals=0),
        _number(centre, decimals=0),
        _number(event.level_db, decimals=1),
        spreadsheet_text(event.label),
        spreadsheet_text(event.nearest or ""),
        spreadsheet_text("+".join(event.parts)),
    ]


def _number(value: float | None, decimals: int) -> str:
    return "" if value is None else f"{value:.{decimals}f}"

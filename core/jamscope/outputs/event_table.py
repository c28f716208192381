"""Events as CSV."""

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from jamscope.contracts.data import Recording
from jamscope.io.files import is_stream
from jamscope.io.text import csv_lines, spreadsheet_text
from jamscope.io.writing import append, check_output, writing
from jamscope.outputs.event_columns import EVENT_TABLE, HEADINGS, highest_id, upgrade
from jamscope.outputs.measurements import measurements
from jamscope.types.errors import JamscopeError
from jamscope.types.event import Event
from jamscope.types.timeline import Timeline

ROWS_AT_ONCE = 1000
DECIMALS = {"start_s": 9, "duration_s": 9, "low_hz": 0, "high_hz": 0, "centre_hz": 0, "level_db": 1}


class EventTable:
    """A CSV file of events, as `--events` writes it.

    It replaces an earlier table. With `append`, or for a stream, it adds to that.

    A stream cannot be run again, so only `force` replaces a table that holds its events.
    The band is absolute where `centre_hz` is known, and otherwise from the centre.
    Events whose ids the table has used already are counted on from its last.
    """

    def __init__(self, path: str | Path, *, append: bool = False, force: bool = False) -> None:
        self._path = Path(path)
        self._appends = append
        self._force = force
        self._unsaved: bytearray | None = None
        self._last_id = 0
        self._id_shift = 0
        self._knows_earlier_ids = False
        check_output(self._path, EVENT_TABLE)

    def last_id(self, recording: Recording) -> int:
        """The highest among the rows that this recording's will follow."""
        self._appends |= recording.live
        if self._appends and not self._knows_earlier_ids:
            self._last_id = max(self._last_id, highest_id(self._path))
            self._knows_earlier_ids = True
        return self._last_id

    def check_no_stream_is_lost(self, remedy: str = "name a new file, or pass --force") -> None:
        if self._appends or self._force or not self._path.exists():
            return
        with self._path.open(encoding="utf-8", errors="replace") as table:
            files = {line.partition(",")[0].strip('"') for line in table}
        if any(map(is_stream, files)):
            raise JamscopeError(
                f"{self._path} is the log of a stream, so it is not replaced: {remedy}"
            )

    def write(self, file: str, recording: Recording, events: Iterable[Event]) -> None:
        """Adds a row for each event, and saves them."""
        self.add(file, recording, events)
        self.save()

    def add(self, file: str, recording: Recording, events: Iterable[Event]) -> None:
        """Adds a row for each event, for `save` to write."""
        timeline = recording.timeline
        assert timeline, "only a recording with a timeline has events"
        if isinstance(events, Iterator):  # they are read twice
            events = list(events)
        next_id = self.last_id(recording) + 1
        if lowest_id := min((event.id for event in events if event.id), default=None):
            self._id_shift = max(self._id_shift, next_id - lowest_id)
        self._unsaved = self._unsaved or bytearray()
        self._unsaved += csv_lines(_row(file, timeline, self._numbered(event)) for event in events)

    def save(self) -> None:
        """Writes all rows since the last call, or none. Before any `add`, it does nothing."""
        if self._unsaved is None:
            return
        lines, self._unsaved = bytes(self._unsaved), None
        if self._appends:
            upgrade(self._path)
            append(self._path, EVENT_TABLE, csv_lines([HEADINGS]), lines)
            return
        self.check_no_stream_is_lost()
        with writing(self._path, EVENT_TABLE) as file:
            file.write(csv_lines([HEADINGS]) + lines)
        self._appends = True

    def replace(self, rows: Iterable[tuple[str, Timeline, Event]]) -> None:
        """With events that keep their ids, each after its file and its timeline."""
        self.check_no_stream_is_lost(remedy="name a new file")
        with writing(self._path, EVENT_TABLE) as file:
            file.write(csv_lines([HEADINGS]))
            cells = itertools.starmap(_row, rows)
            while lines := csv_lines(itertools.islice(cells, ROWS_AT_ONCE)):
                file.write(lines)

    def _numbered(self, event: Event) -> Event:
        number = event.id + self._id_shift if event.id else self._last_id + 1
        self._last_id = max(self._last_id, number)
        same_as = event.same_as and event.same_as + self._id_shift
        return attrs.evolve(event, id=number, same_as=same_as)


def event_values(file: str, timeline: Timeline, event: Event) -> dict[str, Any]:
    """By their headings. What was not measured is None."""
    centre = timeline.centre_at(event.start)
    low, high = event.band(centre) or (None, None)
    values: dict[str, Any] = {
        "file": file,
        "start_s": event.start / timeline.rate,
        "duration_s": event.length / timeline.rate,
        "low_hz": low,
        "high_hz": high,
        "centre_hz": centre,
        "level_db": event.level_db,
        "label": event.label,
        "nearest": event.nearest,
        "parts": event.parts,
    }
    for name, decimals in DECIMALS.items():
        values[name] = values[name] and round(values[name], decimals)
    return values | measurements(event, timeline)._asdict()


def _row(file: str, timeline: Timeline, event: Event) -> list[str]:
    values = event_values(file, timeline, event) | {"parts": "+".join(event.parts)}
    return [_cell(value, DECIMALS.get(name)) for name, value in values.items()]


def _cell(value: str | float | None, decimals: int | None) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return spreadsheet_text(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    if decimals is not None:
        return f"{value:.{decimals}f}"
    return np.format_float_positional(value, trim="-") if isinstance(value, float) else str(value)

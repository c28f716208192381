"""Events as CSV, written as they finish."""

import csv
from collections.abc import Iterable
from pathlib import Path

from jamscope.data.writing import check_table, inert
from jamscope.iq.events import Event
from jamscope.iq.recording import IQRecording

HEADINGS = ["file", "start_s", "duration_s", "low_hz", "high_hz", "centre_hz", "level_db", "label", "nearest", "parts"]


class EventTable:
    """The band is absolute where `centre_hz` is known, and otherwise from the centre."""

    def __init__(self, path: str | Path) -> None:
        check_table(path, HEADINGS)
        self._path, self._begun = Path(path), False

    def write(self, file: str, recording: IQRecording, events: Iterable[Event]) -> None:
        with self._path.open("a" if self._begun else "w", newline="", encoding="utf-8") as out:
            rows = [_row(file, recording, event) for event in events]
            csv.writer(out).writerows(rows if self._begun else [HEADINGS, *rows])
        self._begun = True


def _row(file: str, recording: IQRecording, event: Event) -> list[str]:
    centre, band = recording.centre_at(event.start), ["", "", ""]
    if event.band:
        band = [*(f"{(centre or 0) + edge:.0f}" for edge in event.band[:2]), f"{event.band[2]:.1f}"]
    times = [f"{samples / recording.rate:.9f}" for samples in (event.start, event.end - event.start)]
    labels = map(inert, (event.label, event.likeliest, "+".join(event.inside)))
    return [inert(file), *times, *band[:2], "" if centre is None else f"{centre:.0f}", band[2], *labels]

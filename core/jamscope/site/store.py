"""Reading a monitor's store. Any number of readers may do so while the monitor writes."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import attrs

from jamscope.site import schema
from jamscope.site.records import (
    ALL_TIME,
    CLIP_KINDS,
    Clip,
    Coverage,
    Period,
    Run,
    StoredEvent,
)
from jamscope.types.errors import JamscopeError
from jamscope.types.labels import ECHO
from jamscope.types.sigmf import SIGMF_META

Values = Sequence[Any] | Mapping[str, Any]
LARGEST_ID = 2**63 - 1  # SQLite's


@attrs.frozen
class EventFilter:
    """The events that overlap the `period`, and have all else that is given."""

    period: Period = ALL_TIME
    label: str | None = None
    least_peak_db: float | None = None
    same_as: int | None = None

    def where(self) -> tuple[str, dict[str, Any]]:
        """A condition on the table `events`, and its values."""
        values = {
            "start": self.period.start.timestamp(),
            "end": self.period.end.timestamp(),
            "label": self.label and schema.as_text(self.label),
            "peak_db": self.least_peak_db,
            "same_as": self.same_as and min(self.same_as, LARGEST_ID),
        }
        tests = {
            "start": "end > :start",
            "end": "start < :end",
            "label": "label = :label",
            "peak_db": "peak_db >= :peak_db",
            "same_as": "same_as = :same_as",
        }
        return " AND ".join(tests[name] for name in tests if values[name] is not None), values


class Store:
    """The store in a monitor's `folder`, as it stood at the first read. Use it in `with`."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self.path = self.folder / schema.FILE_NAME
        self._runs: dict[int, Run] = {}
        try:
            self._connection = self._connect()
        except sqlite3.Error as error:
            raise JamscopeError(f"{self.path} cannot be opened: {error}") from error
        self._connection.row_factory = sqlite3.Row

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self.close()
        if isinstance(error, sqlite3.DatabaseError):
            raise JamscopeError(f"{self.path} cannot be used: {error}") from error

    def close(self) -> None:
        self._connection.close()

    def query(self, statement: str, values: Values = ()) -> sqlite3.Cursor:
        """Rows, whose columns have names. schema.py has the tables."""
        return self._connection.execute(statement, values)

    @property
    def name(self) -> str:
        """The site's."""
        return str(self.query("SELECT name FROM site").fetchone()["name"])

    def run(self, run_id: int) -> Run:
        if run_id not in self._runs:
            row = self.query("SELECT * FROM runs WHERE id = ?", [run_id]).fetchone()
            self._runs[run_id] = Run(**row)
        return self._runs[run_id]

    def runs(self, period: Period = ALL_TIME) -> list[Run]:
        """Those that watched some of it."""
        where, values = EventFilter(period).where()
        rows = self.query(f"SELECT DISTINCT run FROM watches WHERE {where} ORDER BY run", values)
        return [self.run(row["run"]) for row in rows]

    def period(self) -> Period | None:
        """From the first moment that was watched to the last."""
        start, end = self.query("SELECT min(start), max(end) FROM watches").fetchone()
        return None if start is None else Period(schema.as_time(start), schema.as_time(end))

    def events(self, which: EventFilter = EventFilter()) -> Iterator[StoredEvent]:
        """By their start, and without their `levels` and `pull`."""
        where, values = which.where()
        return self._events(f"{where} ORDER BY start, id", values)

    def latest_events(self, which: EventFilter, count: int, skip: int = 0) -> list[StoredEvent]:
        """The newest first, and without their `levels` and `pull`."""
        where, values = which.where()
        order = "ORDER BY start DESC LIMIT :count OFFSET :skip"
        return list(self._events(f"{where} {order}", values | {"count": count, "skip": skip}))

    def outlines(self, period: Period) -> Iterable[tuple[int, str, float, float]]:
        """Each event's id, label, and start and end in seconds within the period.

        They are far quicker to read than whole events.
        """
        where, values = EventFilter(period).where()
        times = "max(start, :start) - :start, min(end, :end) - :start"
        query = f"SELECT id, label, {times} FROM events WHERE {where} ORDER BY start"
        return self.query(query, values)

    def strongest_events(self, which: EventFilter, count: int) -> list[StoredEvent]:
        """Jamming before a radar's own echo, and the longest of those whose peaks are alike."""
        where, values = which.where()
        order = "ORDER BY label = :echo, peak_db DESC, end - start DESC"
        ids = f"SELECT id FROM events WHERE {where} {order} LIMIT :count"
        return list(self._events(f"id IN ({ids}) {order}", values | {"count": count, "echo": ECHO}))

    def counts_by_label(self) -> dict[str, int]:
        return dict(self.query("SELECT label, count(*) FROM events GROUP BY label").fetchall())

    def open_events(self) -> list[StoredEvent]:
        return list(self._events("ending IS NULL ORDER BY id"))

    def normal_events(self) -> list[StoredEvent]:
        """Those whose signals have been marked as the site's own."""
        return list(self._events("id IN (SELECT event FROM normal_events) ORDER BY id"))

    def count(self, which: EventFilter = EventFilter()) -> int:
        where, values = which.where()
        return int(self.query(f"SELECT count(*) FROM events WHERE {where}", values).fetchone()[0])

    def event(self, event_id: int) -> StoredEvent | None:
        """With its `levels` and `pull`."""
        if not 0 < event_id <= LARGEST_ID:
            return None
        found = list(self._events("id = ?", [event_id]))
        curves = self.query("SELECT * FROM curves WHERE event = ?", [event_id]).fetchone()
        if not found:
            return None
        levels, pull = (list(map(tuple, json.loads(curves[name]))) for name in ("levels", "pull"))
        return attrs.evolve(found[0], event=attrs.evolve(found[0].event, levels=levels, pull=pull))

    def coverage(self, period: Period) -> Coverage:
        """A watch that the period cuts counts in proportion."""
        where, values = EventFilter(period).where()
        share = "(min(end, :end) - max(start, :start)) / (end - start)"
        sums = f"total(watched_s * {share}), total(examined_s * {share})"
        return Coverage(*self.query(f"SELECT {sums} FROM watches WHERE {where}", values).fetchone())

    def clips(self, event_id: int) -> list[Clip]:
        """The event's onset and its peak, as far as their files are still there."""
        rows = self.query("SELECT * FROM clips WHERE event = ? ORDER BY kind", [event_id])
        clips = [clip_from(row) for row in rows if row["kind"] in CLIP_KINDS]
        return [clip for clip in clips if self.clip_path(clip).is_file()]

    def clip_path(self, clip: Clip, ending: str = SIGMF_META) -> Path:
        return self.folder / schema.CLIPS / (clip.stem + ending)

    def _events(self, where: str, values: Values = ()) -> Iterator[StoredEvent]:
        for row in self.query(f"SELECT * FROM events WHERE {where}", values):
            yield schema.event_from(row, self.run(row["run"]))

    def _connect(self) -> sqlite3.Connection:
        if not self.path.is_file():
            raise JamscopeError(
                f"{self.folder} holds no monitor's store: name the --out of jamscope monitor"
            )
        try:
            connection = connect(self.path, "mode=ro")
        except sqlite3.OperationalError:
            if self.path.with_name(f"{self.path.name}-wal").exists():
                raise
            connection = connect(self.path, "immutable=1")  # on a full or a read-only disk
        connection.execute("BEGIN")  # so that all reads agree
        return connection


def connect(path: Path, options: str) -> sqlite3.Connection:
    """To a store of this release or an earlier one. The `options` are those of SQLite's URIs."""
    address = f"{path.absolute().as_uri()}?{options}"
    connection = sqlite3.connect(address, uri=True, isolation_level=None)
    try:
        connection.execute("PRAGMA trusted_schema = OFF")
        [application] = connection.execute("PRAGMA application_id").fetchone()
        [version] = connection.execute("PRAGMA user_version").fetchone()
        if application != schema.APPLICATION_ID:
            raise JamscopeError(f"{path} is no store of jamscope's: name another folder")
        if version > schema.VERSION:
            raise JamscopeError(
                f"{path} has version {version} of the store's format, and this jamscope reads "
                f"up to {schema.VERSION}: upgrade jamscope"
            )
    except Exception:
        connection.close()
        raise
    return connection


def clip_from(row: Mapping[str, Any]) -> Clip:
    samples = range(row["first_sample"], row["first_sample"] + row["sample_count"])
    return Clip(int(row["event"]), row["kind"], samples, row["size"])

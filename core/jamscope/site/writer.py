"""Writing a monitor's store. What a full disk does not take waits in memory, and is tried again."""

import json
import logging
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import attrs

from jamscope.engine.signature import Signature
from jamscope.io.text import counted
from jamscope.io.writing import check_replaceable
from jamscope.site import schema
from jamscope.site.disk import Disk
from jamscope.site.folder import Claim, create_store
from jamscope.site.records import Run, StoredEvent, Watch
from jamscope.site.store import Store, connect

log = logging.getLogger(__name__)
MOST_WAITING = 20_000  # events, and as many watches: some tens of MB
# To wait for another writer: `jamscope normal` takes less, and a longer wait would delay alerts.
BUSY_MS, LAST_BUSY_MS = 20, 5000
LONGEST_LOG_BYTES = 8 << 20  # a slow reader can make the write-ahead log grow; it shrinks to this
FIRSTS = """
    SELECT id, signature FROM events INDEXED BY first_events
    WHERE same_as = id AND label = :label AND (period_s BETWEEN :shortest AND :longest OR :steady)
    AND coalesce(high_hz >= :low AND low_hz <= :high, 1)
    ORDER BY id
"""


class StoreWriter(Store):
    """The one writer of a folder's store, which it makes if there is none.

    A commit goes to SQLite's write-ahead log, so it outlasts a kill at any moment. A new
    `name` or `clip_budget` is stored with the run, so that a command that fails changes neither.
    """

    def __init__(
        self, folder: str | Path, name: str | None = None, clip_budget: int | None = None
    ) -> None:
        self.disk = Disk(Path(folder))
        self._new_name = name
        self._has_run = False
        self._waiting_rows: list[tuple[str, Mapping[str, Any]]] = []  # each after its table
        self._waiting_events: dict[int, StoredEvent] = {}  # by their id
        self._waiting_watches: dict[float, Watch] = {}  # by their start
        with ExitStack() as on_failure:
            self._claim = on_failure.enter_context(closing(Claim(Path(folder))))
            super().__init__(folder)
            on_failure.push(self)
            [stored_budget] = self.query("SELECT clip_budget FROM site").fetchone()
            self.clip_budget: int = stored_budget if clip_budget is None else clip_budget
            self.last_id: int = self.query("SELECT coalesce(max(id), 0) FROM events").fetchone()[0]
            for stored in self.open_events():
                self._close_after_crash(stored.id)
            on_failure.pop_all()

    @property
    def unstored_events(self) -> int:
        return len(self._waiting_events)

    def close(self) -> None:
        super().close()
        self._claim.close()
        if not self._has_run:
            self._claim.remove_if_new()

    def begin_run(self, run: Run) -> Run:
        """The run, with its id."""
        [last] = self.query("SELECT coalesce(max(id), 0) FROM runs").fetchone()
        source, model = schema.as_text(run.source), schema.as_text(run.model)
        run = self._runs[last + 1] = attrs.evolve(run, id=last + 1, source=source, model=model)
        name = self.name if self._new_name is None else schema.as_text(self._new_name)
        self.put_later("site", {"rowid": 1, "name": name, "clip_budget": self.clip_budget})
        self.put_later("runs", attrs.asdict(run))
        self._has_run = True
        return run

    def new_id(self) -> int:
        self.last_id += 1
        return self.last_id

    def with_same_as(self, stored: StoredEvent) -> StoredEvent:
        """Only once it has ended, and is fully measured, can it be the first with a signature."""
        same_as = None
        if signature := Signature.of(stored.event, stored.timeline):
            firsts = self._firsts_like(signature)
            matches = (first_id for first_id, first in firsts if signature.matches(first))
            same_as = next(matches, None if stored.ending in (None, "withdrawn") else stored.id)
        return attrs.evolve(stored, event=attrs.evolve(stored.event, same_as=same_as))

    def put_later(self, table: str, row: Mapping[str, Any]) -> None:
        """For the next `flush`."""
        self._waiting_rows.append((table, row))

    def put_event(self, stored: StoredEvent) -> None:
        """For the next `flush`."""
        if stored.id in self._waiting_events or len(self._waiting_events) < MOST_WAITING:
            self._waiting_events[stored.id] = stored

    def put_watch(self, watch: Watch) -> None:
        """For the next `flush`. It replaces this run's watch with the same start."""
        if len(self._waiting_watches) < MOST_WAITING:
            self._waiting_watches[watch.period.start.timestamp()] = watch

    def flush(self) -> None:
        try:
            self._write_waiting()
            self.disk.note_success()
        except sqlite3.OperationalError as error:
            self.disk.note_failure(error)

    def flush_at_last(self) -> None:
        self.query(f"PRAGMA busy_timeout = {LAST_BUSY_MS}")
        self.flush()
        if lost := self.unstored_events:
            log.warning("%s could not be stored: only the output has them", counted(lost, "event"))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.query("BEGIN IMMEDIATE")
        with self._connection:
            yield

    def put(self, table: str, row: Mapping[str, Any]) -> None:
        """Within a `transaction`."""
        places = ", ".join(f":{column}" for column in row)
        self.query(f"REPLACE INTO {table} ({', '.join(row)}) VALUES ({places})", row)

    def _write_waiting(self) -> None:
        with self.transaction():
            for table, row in self._waiting_rows:
                self.put(table, row)
            for watch in self._waiting_watches.values():
                self.put("watches", _watch_row(watch))
            for stored in self._waiting_events.values():
                self.put("events", schema.event_row(stored))
                self.put("curves", schema.curves_row(stored.event))
        self._waiting_rows.clear()
        self._waiting_events.clear()
        self._waiting_watches.clear()

    def _firsts_like(self, signature: Signature) -> Iterator[tuple[int, Signature]]:
        shortest, longest = signature.period_bounds
        low, high = signature.band_bounds
        values = {"label": schema.as_text(signature.label), "steady": not longest}
        values |= {"shortest": shortest, "longest": longest, "low": low, "high": high}
        for first_id, text in self.query(FIRSTS, values).fetchall():
            yield first_id, schema.signature_from(text)
        for waiting in self._waiting_events.values():
            if waiting.event.same_as == waiting.id:
                first = Signature.of(waiting.event, waiting.timeline)
                assert first, "only an event with a signature is the first with it"
                yield waiting.id, first

    def _close_after_crash(self, event_id: int) -> None:
        stored = self.event(event_id)
        assert stored
        self.put_event(self.with_same_as(attrs.evolve(stored, ending="crash")))
        log.warning("event %d was left open by a crash, and ends where it was last seen", event_id)

    def _connect(self) -> sqlite3.Connection:
        check_replaceable(self.path)
        if not self.path.exists():
            create_store(self.path, self._new_name)
        connection = connect(self.path, "mode=rw")
        connection.executescript(f"""
            PRAGMA journal_mode = WAL;
            PRAGMA busy_timeout = {BUSY_MS};
            PRAGMA synchronous = NORMAL;
            PRAGMA journal_size_limit = {LONGEST_LOG_BYTES};
        """)
        return connection


def _watch_row(watch: Watch) -> dict[str, Any]:
    background = watch.background_db
    return {
        "run": watch.run_id,
        "start": watch.period.start.timestamp(),
        "end": watch.period.end.timestamp(),
        "watched_s": watch.watched_s,
        "examined_s": watch.examined_s,
        "background_db": None if background is None else json.dumps(background.round(2).tolist()),
    }

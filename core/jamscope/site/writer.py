"""Writing a monitor's store. What a full disk does not take waits in memory, and is tried again."""

import json
import logging
import shutil
import sqlite3
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import attrs

from jamscope.engine.signature import Signature
from jamscope.io.writing import check_replaceable, check_writable, staging
from jamscope.site import schema
from jamscope.site.records import Run, StoredEvent, Watch
from jamscope.site.store import Store, connect
from jamscope.types.errors import JamscopeError

log = logging.getLogger(__name__)
LOCK_NAME = ".monitor-lock"
MOST_WAITING = 20_000  # events, and as many watches: some tens of MB
BUSY_MS = 2000  # to wait for `jamscope normal`, which is the only other writer
LONGEST_LOG_BYTES = 8 << 20  # a slow reader can make the write-ahead log grow; it shrinks to this
CLIP_BUDGET = 1_000_000_000  # bytes: the clips of about a thousand events at 8 bits
# Clips leave so much of the disk free, or this share of a small one, for the events and the system.
RESERVE_BYTES, RESERVE_SHARE = 256 << 20, 0.1
RECOVERY_S = 60  # without a failed write, before a full disk counts as having room again
DISK_FULL = (
    "the disk of %s is full, or takes no more (%s): watching goes on, new clips may be left out, "
    "and events wait in memory until they fit"
)
FIRSTS = """
    SELECT id, signature FROM events INDEXED BY first_events
    WHERE same_as = id AND label = :label AND (period_s BETWEEN :shortest AND :longest OR :steady)
    AND coalesce(high_hz >= :low AND low_hz <= :high, 1)
    ORDER BY id
"""


class StoreWriter(Store):
    """The one writer of a folder's store, which it makes if there is none.

    A commit goes to SQLite's write-ahead log, so it outlasts a kill at any moment.
    """

    def __init__(
        self, folder: str | Path, name: str | None = None, clip_budget: int | None = None
    ) -> None:
        folder = Path(folder)
        self._made = [path for path in _own_paths(folder) if not path.exists()]
        self._failed_at: float | None = None
        self._waiting_rows: list[tuple[str, Mapping[str, Any]]] = []  # each after its table
        self._waiting_events: dict[int, StoredEvent] = {}  # by their id
        self._waiting_watches: dict[float, Watch] = {}  # by their start
        with ExitStack() as on_failure:
            self._lock = on_failure.enter_context(closing(_lock(folder)))
            super().__init__(folder)
            on_failure.push(self)
            site = self.query("SELECT * FROM site").fetchone()
            self.clip_budget: int = site["clip_budget"] if clip_budget is None else clip_budget
            self.last_id: int = self.query("SELECT coalesce(max(id), 0) FROM events").fetchone()[0]
            for stored in self.open_events():
                self._close_after_crash(stored.id)
            on_failure.pop_all()
        name = site["name"] if name is None else schema.as_text(name)
        self.put_later("site", {"rowid": 1, "name": name, "clip_budget": self.clip_budget})

    @property
    def is_full(self) -> bool:
        return self._failed_at is not None

    @property
    def unstored_events(self) -> int:
        return len(self._waiting_events)

    def close(self) -> None:
        """A new store that never had a run goes again, so that a mistyped command leaves none."""
        super().close()
        self._lock.close()
        if self.path in self._made and not self._runs:
            for path in self._made:
                with suppress(OSError):
                    path.rmdir() if path.is_dir() else path.unlink()

    def begin_run(self, run: Run) -> Run:
        """The run, with its id."""
        [last] = self.query("SELECT coalesce(max(id), 0) FROM runs").fetchone()
        source, model = schema.as_text(run.source), schema.as_text(run.model)
        run = self._runs[last + 1] = attrs.evolve(run, id=last + 1, source=source, model=model)
        self.put_later("runs", attrs.asdict(run))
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
        except sqlite3.OperationalError as error:
            self.note_full(error)
        if self._failed_at is None or time.monotonic() - self._failed_at < RECOVERY_S:
            return
        if self.spare_bytes() > 0:
            self._failed_at = None
            log.warning("%s can be written again", self.folder)

    def spare_bytes(self) -> int:
        """What is free on the disk, less the reserve."""
        disk = shutil.disk_usage(self.folder)
        return disk.free - min(RESERVE_BYTES, round(RESERVE_SHARE * disk.total))

    def note_full(self, cause: object) -> None:
        """It is said once, until all has been well for a while."""
        if not self.is_full:
            log.warning(DISK_FULL, self.folder, cause)
        self._failed_at = time.monotonic()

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
            _create(self.path)
        connection = connect(self.path, "mode=rw")
        connection.executescript(f"""
            PRAGMA busy_timeout = {BUSY_MS};
            PRAGMA journal_mode = WAL;
            PRAGMA synchronous = NORMAL;
            PRAGMA journal_size_limit = {LONGEST_LOG_BYTES};
        """)
        return connection


def _create(path: Path) -> None:
    """It is whole before it has its name, so that a kill leaves no half of a store."""
    clips = path.with_name(schema.CLIPS)
    if clips.is_dir() and any(clips.iterdir()):
        raise JamscopeError(
            f"{clips} holds files, and {path} is missing: move them away, or choose another --out"
        )
    with staging(path.parent) as draft, closing(sqlite3.connect(draft / path.name)) as new:
        new.executescript(f"BEGIN; {schema.TABLES} COMMIT; PRAGMA journal_mode = WAL;")
        name = schema.as_text(path.parent.resolve().name)
        with new:
            new.execute("INSERT INTO site VALUES (?, ?)", [name, CLIP_BUDGET])


def _own_paths(folder: Path) -> list[Path]:
    return [folder / schema.FILE_NAME, folder / LOCK_NAME, folder]


def _lock(folder: Path) -> sqlite3.Connection:
    """SQLite's own lock on an empty file, which the system lifts however this process ends."""
    if folder.exists() and not folder.is_dir():
        raise JamscopeError(f"{folder} is a file: name a folder for the store")
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / LOCK_NAME
    check_replaceable(path)
    check_writable(folder)
    lock = sqlite3.connect(path, timeout=0, isolation_level=None)
    try:
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE;")
    except sqlite3.DatabaseError as error:
        lock.close()
        raise JamscopeError(
            f"another monitor is running on {folder}: stop it, or choose another --out"
        ) from error
    return lock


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

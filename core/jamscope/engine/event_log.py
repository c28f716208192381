"""A recording's ended events. They wait on disk, so that a stream can run for ever."""

import heapq
import pickle
import sqlite3
import weakref
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from jamscope.types.event import Event

CACHE_KB = 256  # of events stay in memory; a recording with fewer never touches the disk
SCHEMA = f"""
    PRAGMA cache_size = -{CACHE_KB};
    PRAGMA journal_mode = OFF;
    CREATE TABLE events (
        start INTEGER, tracker INTEGER, number INTEGER, event BLOB,
        PRIMARY KEY (start, tracker, number)
    ) WITHOUT ROWID;
"""


class EventLog:
    """Iterating gives the events by their start, and then in the order of their `trackers`."""

    def __init__(self, trackers: Sequence[str] = ()) -> None:
        self._ranks = {name: rank for rank, name in enumerate(trackers)}
        self._count = 0

    def add(self, events: Iterable[Event]) -> None:
        for event in events:
            rank = self._ranks.get(event.source or "", 0)
            row = (event.start, rank, self._count, pickle.dumps(event))
            try:
                self._database.execute("INSERT INTO events VALUES (?, ?, ?, ?)", row)
            except sqlite3.OperationalError as error:
                raise OSError(f"the events do not fit in TMPDIR: {error}") from error
            self._count += 1

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Event]:
        if not self._count:
            return
        query = "SELECT event FROM events ORDER BY start, tracker, number"
        for (pickled,) in self._database.execute(query):
            yield pickle.loads(pickled)  # this process wrote it, in a file that has no name

    def all(self) -> list[Event]:
        return list(self)

    def longest(self, count: int) -> list[Event]:
        return heapq.nlargest(count, self, key=lambda event: event.length)

    @cached_property
    def _database(self) -> sqlite3.Connection:
        database = sqlite3.connect("", isolation_level=None, check_same_thread=False)
        weakref.finalize(self, database.close)
        database.executescript(SCHEMA)
        return database

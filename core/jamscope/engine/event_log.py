"""A recording's ended events. They wait on disk, so that a stream can run for ever."""

import pickle
from collections.abc import Iterable, Iterator, Sequence

from jamscope.io.scratch import ScratchDatabase
from jamscope.types.event import Event

SCHEMA = """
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
        self.jamming_count = 0
        self._database = ScratchDatabase("the events", SCHEMA)

    def add(self, events: Iterable[Event]) -> None:
        for event in events:
            rank = self._ranks.get(event.source or "", 0)
            row = (event.start, rank, self._count, pickle.dumps(event))
            self._database.execute("INSERT INTO events VALUES (?, ?, ?, ?)", row)
            self._count += 1
            self.jamming_count += event.is_jamming

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Event]:
        if not self._count:
            return
        query = "SELECT event FROM events ORDER BY start, tracker, number"
        for (pickled,) in self._database.execute(query):
            yield pickle.loads(pickled)  # this process wrote it, in a file that has no name

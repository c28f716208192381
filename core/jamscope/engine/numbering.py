"""The `id` and `same_as` of a run's events."""

import math
import pickle

import attrs

from jamscope.engine.signature import Signature
from jamscope.io.scratch import ScratchDatabase
from jamscope.types.event import Event
from jamscope.types.timeline import Timeline

SCHEMA = """
    CREATE TABLE firsts (
        label TEXT, period REAL, low REAL, high REAL, id INTEGER, signature BLOB
    );
    CREATE INDEX search ON firsts (label, period, low, high);
"""
CANDIDATES = """
    SELECT id, signature FROM firsts
    WHERE label = ? AND period BETWEEN ? AND ? AND high >= ? AND low <= ?
    ORDER BY id
"""


class Numbering:
    """Counts on from `last_id`. It keeps only each signature's first event, and that on disk."""

    def __init__(self) -> None:
        self.last_id = 0
        self._firsts = ScratchDatabase("the events' signatures", SCHEMA)

    def continue_after(self, taken_id: int) -> None:
        """The ids up to this one belong to others, such as the rows of an earlier log."""
        self.last_id = max(self.last_id, taken_id)

    def number(self, event: Event, timeline: Timeline) -> Event:
        self.last_id += 1
        signature = Signature.of(event, timeline)
        same_as = self._first_with(signature) if signature else None
        return attrs.evolve(event, id=self.last_id, same_as=same_as)

    def _first_with(self, signature: Signature) -> int:
        """Its id. A new signature is entered under the last."""
        period = signature.period_s or 0
        low, high = signature.band or (-math.inf, math.inf)
        bounds = *signature.period_bounds, *signature.band_bounds
        candidates = self._firsts.execute(CANDIDATES, (signature.label, *bounds))
        for first_id, pickled in candidates:
            if signature.matches(pickle.loads(pickled)):  # this process wrote it
                return int(first_id)
        row = (signature.label, period, low, high, self.last_id, pickle.dumps(signature))
        self._firsts.execute("INSERT INTO firsts VALUES (?, ?, ?, ?, ?, ?)", row)
        return self.last_id

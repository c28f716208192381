"""From what the trackers give to stored events, each with one id from its beginning to its end."""

from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

import attrs

from jamscope.io.live.clock import StreamClock
from jamscope.site.records import Ending, Period, Run, StoredEvent
from jamscope.site.writer import StoreWriter
from jamscope.types.event import Event

SURE_S = 0.05  # an event is announced at this age, when its first odd windows have been sorted out
REFRESH_S = 1.0  # an open event is stored again when it has grown by this, or has doubled
DATING_S = 10.0  # for so long after an event's start, the clock may still correct its time


class News(NamedTuple):
    """The events that have `changed`, and the ids of those that have only just `begun`."""

    changed: list[StoredEvent]
    begun: set[int]


class Ledger:
    def __init__(self, store: StoreWriter, run: Run, clock: StreamClock) -> None:
        self._store = store
        self._run = run
        self._clock = clock
        self._open: dict[tuple[str | None, int], StoredEvent] = {}  # by the event's identity

    @property
    def open_events(self) -> tuple[StoredEvent, ...]:
        return tuple(sorted(self._open.values(), key=lambda stored: stored.id))

    def update(
        self, ended: Sequence[Event], ongoing: Sequence[Event], now: int, ending: Ending
    ) -> News:
        """Puts all changes in the store. The trackers have seen the samples up to `now`."""
        news = News([], set())
        for event in ended:
            self._put(event, now, ending, news)
        identities = {event.identity for event in ongoing}
        for identity in sorted(self._open.keys() - identities, key=lambda key: self._open[key].id):
            self._put(self._open[identity].event, now, "withdrawn", news)
        for event in ongoing:
            if self._is_due(event, now):
                self._put(event, now, None, news)
        return news

    def _is_due(self, event: Event, now: int) -> bool:
        earlier = self._open.get(event.identity)
        if earlier is None:
            return now - event.start >= SURE_S * self._run.rate
        growth = event.length - earlier.event.length
        return growth >= min(earlier.event.length, REFRESH_S * self._run.rate)

    def _put(self, event: Event, now: int, ending: Ending | None, news: News) -> None:
        earlier = self._open.pop(event.identity, None)
        rate = self._run.rate
        start = self._clock.utc_at(event.start)
        if earlier and now - event.start > DATING_S * rate:
            start = earlier.timeline.utc_at(event.start) or start
        # If the radio dropped samples, it has lasted longer than those that came.
        by_samples = start + timedelta(seconds=event.length / rate)
        period = Period(start, max(self._clock.utc_at(event.end - 1), by_samples))
        event = attrs.evolve(event, id=earlier.id if earlier else self._store.new_id())
        stored = self._store.with_same_as(StoredEvent(event, self._run, period, ending))
        self._store.put_event(stored)
        news.changed.append(stored)
        if earlier is None:
            news.begun.add(stored.id)
        if stored.is_open:
            self._open[event.identity] = stored

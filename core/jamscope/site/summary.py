"""What a store says about one period: when it was watched, when events came, and who came again."""

import math
from collections import Counter, defaultdict
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple, Self

import attrs

from jamscope.site import schema
from jamscope.site.records import Coverage, Period, StoredEvent
from jamscope.site.store import EventFilter, Store
from jamscope.types.errors import JamscopeError
from jamscope.types.utc import as_utc, utc_text

HOUR_S, DAY_HOURS = 3600, 24
DAY_S = HOUR_S * DAY_HOURS
MOST_DAYS = 62  # a longer period leaves out its days without a watch or an event
ROUNDING_S = 1e-4  # times are stored to the microsecond, and many are summed
MOST_VISITORS = 20
SHORTEST_BREAK_S = 1.0  # between two watches; the clock is corrected by less


class Hour(NamedTuple):
    """So many `events` began in it. `length_s` of it lies within the period."""

    events: int
    watched_s: float
    length_s: float


class Day(NamedTuple):
    date: date
    hours: list[Hour]

    @property
    def events(self) -> int:
        return sum(hour.events for hour in self.hours)

    @property
    def watched_share(self) -> float:
        length_s = sum(hour.length_s for hour in self.hours)
        return _share(sum(hour.watched_s for hour in self.hours), length_s)


class Visitor(NamedTuple):
    """The events of one signature. `first` is the store's first with it, in any period."""

    first: StoredEvent
    visits: int
    period: Period
    total_s: float
    peak_db: float | None


@attrs.frozen
class SiteSummary:
    """`visitors` has the most frequent, and `breaks` the times that were not watched."""

    name: str
    period: Period
    events: int
    coverage: Coverage
    days: list[Day]
    breaks: list[Period]
    visitors: list[Visitor]

    @classmethod
    def of(cls, store: Store, start: datetime | None = None, end: datetime | None = None) -> Self:
        """Without a start or an end, those of all that was watched."""
        period = _period(store, start, end)
        where, values = EventFilter(period).where()
        query = f"SELECT start, end, watched_s FROM watches WHERE {where} ORDER BY start"
        watches = [tuple(row) for row in store.query(query, values)]
        return cls(
            name=store.name,
            period=period,
            events=store.count(EventFilter(period)),
            coverage=store.coverage(period),
            days=_days(store, period, watches),
            breaks=_breaks(period, watches),
            visitors=_visitors(store, period),
        )

    @property
    def watched_share(self) -> float:
        return _share(self.coverage.watched_s, self.period.seconds)

    @property
    def examined_share(self) -> float:
        """Of the time that was watched."""
        return self.coverage.examined_s / self.coverage.watched_s if self.coverage.watched_s else 0

    @property
    def events_by_hour(self) -> list[int]:
        """Of the day, over all days."""
        return [sum(day.hours[hour].events for day in self.days) for hour in range(DAY_HOURS)]


def _period(store: Store, start: datetime | None, end: datetime | None) -> Period:
    start = start and as_utc(start)
    end = end and as_utc(end)
    if start and end and start >= end:
        raise JamscopeError(
            f"--to {utc_text(end)} is not after --from {utc_text(start)}: a date alone is its "
            "first moment, so give the next day to include it"
        )
    watched = store.period()
    if watched is None:
        raise JamscopeError(f"{store.folder} has watched nothing yet: send the monitor samples")
    period = Period(start or watched.start, end or watched.end)
    present = max(datetime.now(UTC), watched.end)
    if period.seconds <= 0:  # the one time that was given lies outside all that was watched
        period = (
            Period(start, present) if start else Period(period.end - timedelta(days=1), period.end)
        )
    if period.start >= present:
        raise JamscopeError(
            f"--from {utc_text(period.start)} is still to come: "
            f"the last that was watched is {utc_text(watched.end)}"
        )
    return Period(period.start, min(period.end, present))


def _days(store: Store, period: Period, watches: list[tuple[float, ...]]) -> list[Day]:
    """Hours are numbered from the start of Unix time."""
    first, last = period.start.timestamp(), period.end.timestamp()
    where, values = EventFilter(period).where()
    starts = store.query(f"SELECT max(start, :start) FROM events WHERE {where}", values)
    events = Counter(int(start // HOUR_S) for (start,) in starts)
    watched_s = defaultdict[int, float](float)
    for start, end, seconds in watches:
        for hour in range(int(start // HOUR_S), math.ceil(end / HOUR_S)):
            shared_s = _within_hour(hour, max(start, first), min(end, last))
            watched_s[hour] += seconds * shared_s / (end - start)
    numbers = {hour // DAY_HOURS for hour in [*events, *filter(watched_s.get, watched_s)]}
    all_numbers = range(int(first // DAY_S), math.ceil(last / DAY_S))
    days = []
    for number in all_numbers if len(all_numbers) <= MOST_DAYS else sorted(numbers):
        own = range(number * DAY_HOURS, (number + 1) * DAY_HOURS)
        hours = [Hour(events[n], watched_s[n], _within_hour(n, first, last)) for n in own]
        days.append(Day(schema.as_time(own.start * HOUR_S).date(), hours))
    return days


def _within_hour(hour: int, start: float, end: float) -> float:
    return max(min(end, (hour + 1) * HOUR_S) - max(start, hour * HOUR_S), 0)


def _breaks(period: Period, watches: list[tuple[float, ...]]) -> list[Period]:
    breaks = []
    reached, last = period.start.timestamp(), period.end.timestamp()
    for start, end, _ in [*watches, (last, last, 0)]:
        if start - reached >= SHORTEST_BREAK_S:
            breaks.append(Period(schema.as_time(reached), schema.as_time(start)))
        reached = max(reached, end)
    return breaks


def _visitors(store: Store, period: Period) -> list[Visitor]:
    """One that comes only once in the period counts too, if it had come before."""
    where, values = EventFilter(period).where()
    query = f"""
        SELECT same_as, count(*), min(start), max(start), total(end - start), max(peak_db)
        FROM events INDEXED BY events_by_time WHERE {where} AND same_as IS NOT NULL
        GROUP BY same_as HAVING count(*) > 1 OR max(id) != same_as
        ORDER BY count(*) DESC, same_as LIMIT {MOST_VISITORS}
    """
    visitors = []
    for first_id, visits, earliest, latest, total_s, peak_db in store.query(query, values):
        if first := store.event(first_id):
            seen = Period(schema.as_time(earliest), schema.as_time(latest))
            visitors.append(Visitor(first, visits, seen, total_s, peak_db))
    return visitors


def _share(watched_s: float, length_s: float) -> float:
    return 1.0 if watched_s > length_s - ROUNDING_S else watched_s / length_s

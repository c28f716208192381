"""One page of a store's events, as a browser's filters ask for it."""

import math
from collections.abc import Mapping
from typing import Self
from urllib.parse import urlencode

import attrs

from jamscope.site.records import ALL_TIME, Period, StoredEvent
from jamscope.site.store import EventFilter, Store
from jamscope.types.errors import JamscopeError
from jamscope.types.utc import as_utc, parse_day_or_time

PAGE_EVENTS = 50
FILTERS = ("label", "from", "to", "peak_db", "same_as")
LARGEST_NUMBER = 1e12  # in a filter


@attrs.frozen
class History:
    """`asked` has the filters as they were typed. If one cannot be read, `problem` says why."""

    asked: dict[str, str]
    page: int = 1
    count: int = 0
    events: list[StoredEvent] = attrs.field(factory=list)
    problem: str | None = None

    @classmethod
    def of(cls, store: Store, query: Mapping[str, str]) -> Self:
        asked = {name: query[name] for name in FILTERS if query.get(name, "").strip()}
        try:
            which = _filter(asked)
            page = max(int(_number(query.get("page", "1"))), 1)
        except JamscopeError as error:
            return cls(asked, problem=str(error))
        events = store.latest_events(which, PAGE_EVENTS, (page - 1) * PAGE_EVENTS)
        return cls(asked, page, store.count(which), events)

    @property
    def pages(self) -> int:
        return math.ceil(self.count / PAGE_EVENTS)

    def query_for(self, page: int) -> str:
        return "?" + urlencode(self.asked | {"page": page})


def _filter(asked: dict[str, str]) -> EventFilter:
    start, end = (
        as_utc(parse_day_or_time(asked[name])) if name in asked else unbounded
        for name, unbounded in zip(("from", "to"), ALL_TIME, strict=True)
    )
    return EventFilter(
        Period(start, end),
        asked.get("label"),
        _number(asked["peak_db"]) if "peak_db" in asked else None,
        int(_number(asked["same_as"])) if "same_as" in asked else None,
    )


def _number(text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not abs(number) < LARGEST_NUMBER:
        raise JamscopeError(f"{text!r} is not a number such as 12")
    return number

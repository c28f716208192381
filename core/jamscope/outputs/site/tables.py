"""A store's events as tables in a terminal."""

from collections.abc import Sequence
from pathlib import Path

from jamscope.io.text import counted
from jamscope.outputs import units
from jamscope.outputs.site import words
from jamscope.outputs.terminal import print_line, print_table
from jamscope.site.normal import baseline_names
from jamscope.site.records import StoredEvent
from jamscope.site.store import EventFilter, Store
from jamscope.site.summary import SiteSummary, Visitor

MOST_PRINTED = 50  # the latest events
MOST_BREAKS = 20  # of the times that were not watched
EVENT_COLUMNS = ("start", "duration", "label", "band", "level", "peak", "period")
VISITOR_HEADINGS = ("first event", "label", "band", "period", "visits", "time", "peak", "latest")


def print_normal(folder: str | Path) -> None:
    with Store(folder) as store:
        marked = store.normal_events()
        print_line(f"{store.name}: {counted(len(marked), 'event')} marked as normal")
        _print_events(marked)
        for name in dict.fromkeys(baseline_names(store)):
            print_line(f"it keeps a baseline from {name}")


def print_period(store: Store, summary: SiteSummary) -> None:
    print_line(f"{summary.name}: {words.headline(summary)}")
    if summary.events > MOST_PRINTED:
        print_line(f"The latest {MOST_PRINTED} events (--events or --json gives all)")
    _print_events(store.latest_events(EventFilter(summary.period), MOST_PRINTED)[::-1])
    days = [(day.date, f"{day.events:,}", units.percent(day.watched_share)) for day in summary.days]
    hours = [(f"{hour:02}:00", f"{n:,}") for hour, n in enumerate(summary.events_by_hour) if n]
    breaks = [
        (*map(words.moment, period), units.duration(period.seconds))
        for period in summary.breaks[-MOST_BREAKS:]
    ]
    _print_titled("By day", ("day (UTC)", "events", "watched"), days)
    _print_titled("By hour", ("hour (UTC)", "events"), hours)
    _print_titled("Repeat visitors", VISITOR_HEADINGS, list(map(visitor_cells, summary.visitors)))
    _print_titled("Not watched", ("from", "to", "for"), breaks)


def visitor_cells(visitor: Visitor) -> list[str]:
    """Under `VISITOR_HEADINGS`."""
    facts = words.stored_facts(visitor.first)
    return [
        str(visitor.first.id),
        *(facts.get(name, "") for name in ("label", "band", "period")),
        f"{visitor.visits:,}",
        units.duration(visitor.total_s),
        "" if visitor.peak_db is None else units.decibels(visitor.peak_db),
        words.moment(visitor.period.end),
    ]


def _print_titled(title: str, headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    if rows:
        print_line("")
        print_line(title)
        print_table(headings, rows)


def _print_events(events: list[StoredEvent]) -> None:
    rows = []
    for stored in events:
        facts = words.stored_facts(stored) | {"start": words.moment(stored.start)}
        same_as = stored.event.same_as if stored.event.is_repeat else ""
        rows.append([stored.id, *(facts.get(name, "") for name in EVENT_COLUMNS), same_as])
    print_table(("id", *EVENT_COLUMNS, "same as"), rows)

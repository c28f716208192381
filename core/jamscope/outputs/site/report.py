"""What `jamscope report` gives for a period of a store: tables, JSON, a CSV and a page."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from pathlib import Path

from jamscope.io.text import counted
from jamscope.io.writing import check_output
from jamscope.outputs import units
from jamscope.outputs.event_table import EventTable
from jamscope.outputs.pages import REPORT, check_two_files, render, save_page
from jamscope.outputs.plots.event_charts import Figure
from jamscope.outputs.plots.overview import lay_out_lanes
from jamscope.outputs.report_events import WORST_COUNT, Entry
from jamscope.outputs.report_facts import Facts, tally
from jamscope.outputs.site import words
from jamscope.outputs.site.figures import stored_figures
from jamscope.outputs.site.lines import event_json
from jamscope.outputs.terminal import print_line, print_table
from jamscope.site.normal import baseline_names
from jamscope.site.records import StoredEvent
from jamscope.site.store import EventFilter, Store
from jamscope.site.summary import SiteSummary, Visitor
from jamscope.types.event import Event
from jamscope.types.timeline import Timeline

log = logging.getLogger(__name__)
MOST_PRINTED, MOST_LISTED = 50, 500  # the latest events, in a terminal and on the page
MOST_SECTIONS = 12  # the worst events, with their pictures
MOST_BREAKS = 20  # the longest times that were not watched
TICKS_PER_S = 1e6  # a period holds many runs, so its timeline counts these in place of samples
EVENT_COLUMNS = ("start", "duration", "label", "band", "level", "peak", "period")
VISITOR_HEADINGS = ("first event", "label", "band", "period", "visits", "time", "peak", "latest")


def report_site(
    folder: str | Path,
    start: datetime | None = None,
    end: datetime | None = None,
    *,
    json: bool = False,
    events: Path | None = None,
    report: Path | None = None,
) -> SiteSummary:
    """Prints a monitor's events that overlap a period, as `jamscope report` does."""
    check_two_files(events, report)
    if report:
        check_output(Path(report), REPORT)
    table = EventTable(events) if events else None
    with Store(folder) as store:
        summary = SiteSummary.of(store, start, end)
        within = EventFilter(summary.period)
        if table:
            table.replace((str(folder), each.timeline, each.event) for each in store.events(within))
        if report:
            page = render("site_report.html", report=SiteReport(store, summary), words=words)
            save_page(Path(report), page)
            log.info("the report is %s", report)
        if json:
            for stored in store.events(within):
                print_line(event_json(stored, "event", str(folder)))
        else:
            _print_tables(store, summary)
    return summary


def print_normal(folder: str | Path) -> None:
    with Store(folder) as store:
        marked = store.normal_events()
        print_line(f"{store.name}: {counted(len(marked), 'event')} marked as normal")
        _print_events(marked)
        for name in dict.fromkeys(baseline_names(store)):
            print_line(f"it keeps a baseline from {name}")


class SiteReport:
    """What templates/site_report.html shows."""

    visitor_headings = VISITOR_HEADINGS

    def __init__(self, store: Store, summary: SiteSummary) -> None:
        self._store = store
        self.summary = summary
        length = max(round(summary.period.seconds * TICKS_PER_S), 1)
        self.timeline = Timeline(TICKS_PER_S, (0, 0), clock=[(0, summary.period.start)])
        outlines = list(self._outlines())
        self.total, self.by_label = tally(outlines)
        self.lanes = lay_out_lanes(outlines, self.timeline, length)
        self.visitors = [(visitor.first.id, visitor_cells(visitor)) for visitor in summary.visitors]
        longest = sorted(summary.breaks, key=lambda period: -period.seconds)[:MOST_BREAKS]
        self.breaks = sorted(longest)

        within = EventFilter(summary.period)
        self._worst = store.strongest_events(within, MOST_SECTIONS)
        self.section_ids = {stored.id for stored in self._worst}
        jamming = [stored for stored in self._worst if stored.event.is_jamming]
        self.worst = words.entries(jamming[:WORST_COUNT])
        self.listed = words.entries(reversed(store.latest_events(within, MOST_LISTED)))

    @property
    def facts(self) -> Facts:
        store, summary = self._store, self.summary
        runs = store.runs(summary.period)
        watched = units.duration(summary.coverage.watched_s)
        marked = [f"{each.id} ({each.event.label})" for each in store.normal_events()]
        facts = {
            "time": " to ".join(map(words.moment, summary.period)),
            "watched": f"{watched}, or {units.percent(summary.watched_share)} of the time",
            "examined": runs and f"{units.percent(summary.examined_share)} of what was watched",
            "receiver": _listed(map(words.receiver, runs)),
            "source": _listed(run.source for run in runs if run.source != "-"),
            "baseline": _listed(baseline_names(store)),
            "now marked as normal": marked and f"the signals of events {', '.join(marked)}",
            "analysis": _listed(f"jamscope {run.version}, model {run.model}" for run in runs),
        }
        return {name: text for name, text in facts.items() if isinstance(text, str) and text}

    def sections(self) -> Iterator[tuple[Entry, list[Figure]]]:
        for stored in sorted(self._worst, key=lambda stored: stored.start):
            whole = self._store.event(stored.id) or stored
            yield (
                Entry(whole.event, words.stored_facts(whole)),
                stored_figures(self._store, whole, with_onset=False),
            )

    def _outlines(self) -> Iterator[Event]:
        """Each event's id, label and place in the period, which is far quicker to read than all."""
        where, values = EventFilter(self.summary.period).where()
        times = "max(start, :start) - :start, min(end, :end) - :start"
        query = f"SELECT id, label, {times} FROM events WHERE {where} ORDER BY start"
        for event_id, label, start_s, end_s in self._store.query(query, values):
            start, end = round(start_s * TICKS_PER_S), round(end_s * TICKS_PER_S)
            yield Event(id=event_id, label=label, start=start, end=end)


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


def _listed(texts: Iterable[str]) -> str:
    return "; ".join(dict.fromkeys(texts))


def _print_tables(store: Store, summary: SiteSummary) -> None:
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

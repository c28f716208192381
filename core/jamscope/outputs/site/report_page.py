"""A period of a store as a page."""

from collections.abc import Iterable, Iterator

from jamscope.outputs import units
from jamscope.outputs.plots.event_charts import Figure
from jamscope.outputs.plots.overview import lay_out_lanes
from jamscope.outputs.report_facts import WORST_COUNT, Entry, Facts, tally
from jamscope.outputs.site import words
from jamscope.outputs.site.figures import stored_figures
from jamscope.outputs.site.tables import MOST_BREAKS, VISITOR_HEADINGS, visitor_cells
from jamscope.site.normal import baseline_names
from jamscope.site.store import EventFilter, Store
from jamscope.site.summary import SiteSummary
from jamscope.types.event import Event
from jamscope.types.timeline import Timeline

MOST_LISTED = 500  # the latest events
MOST_SECTIONS = 12  # the worst events, with their pictures
TICKS_PER_S = 1e6  # a period holds many runs, so its timeline counts these in place of samples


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
        marked = [f"{stored.id} ({stored.event.label})" for stored in store.normal_events()]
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
        for event_id, label, start_s, end_s in self._store.outlines(self.summary.period):
            start, end = round(start_s * TICKS_PER_S), round(end_s * TICKS_PER_S)
            yield Event(id=event_id, label=label, start=start, end=end)


def _listed(texts: Iterable[str]) -> str:
    return "; ".join(dict.fromkeys(texts))

"""What `jamscope report` gives for a period of a store: tables, JSON, a CSV and a page."""

import logging
from datetime import datetime
from pathlib import Path

from jamscope.io.writing import check_output
from jamscope.outputs.event_table import EventTable
from jamscope.outputs.pages import REPORT, check_two_files, render, save_page
from jamscope.outputs.site import words
from jamscope.outputs.site.lines import event_json
from jamscope.outputs.site.report_page import SiteReport
from jamscope.outputs.site.tables import print_period
from jamscope.outputs.terminal import print_line
from jamscope.site.store import EventFilter, Store
from jamscope.site.summary import SiteSummary

log = logging.getLogger(__name__)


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
            table.replace(
                (str(folder), stored.timeline, stored.event) for stored in store.events(within)
            )
        if report:
            page = render("site_report.html", report=SiteReport(store, summary), words=words)
            save_page(Path(report), page)
            log.info("the report is %s", report)
        if json:
            for stored in store.events(within):
                print_line(event_json(stored, "event", str(folder)))
        else:
            print_period(store, summary)
    return summary

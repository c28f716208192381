"""The report of `recognize`."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from jamscope.engine.scan import Scan
from jamscope.io.spool import Spool
from jamscope.io.writing import check_output
from jamscope.outputs import units
from jamscope.outputs.pages import REPORT, render, save_page
from jamscope.outputs.plots.examples import thumbnail
from jamscope.outputs.report_events import EventReport
from jamscope.types.errors import JamscopeError, describe

log = logging.getLogger(__name__)
# So many of a page's events get a section with pictures, of about 30 kB. Once they are used up,
# each further file still gets the second number.
MOST_SECTIONS, FEWEST_SECTIONS = 1000, 12


class FileLine(NamedTuple):
    """What the top of a page says of each of several files."""

    name: str
    start: str
    headline: str


class ScanReport:
    """A page with a part for each scan, which is drawn as soon as the scan is added."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self.files: list[FileLine] = []
        self._html = Spool[str]()
        self._failure: OSError | None = None
        self._sections_left = MOST_SECTIONS
        self._has_timeline = False
        check_output(self.path, REPORT)

    def add(self, scan: Scan) -> None:
        """If the recording can no longer be read, its part has what was found, undrawn."""
        timeline = scan.recording.timeline
        number = len(self.files) + 1
        start = ""
        if timeline is None:
            html = _render_lists(scan, number)
        else:
            report = EventReport(scan, timeline, max(self._sections_left, FEWEST_SECTIONS))
            self._sections_left -= len(report.section_ids)
            self._has_timeline = True
            html = render("events.html", scan=scan, report=report, number=number)
            if timeline.utc_at(0):
                start = units.moment(timeline, 0)
        try:
            for text in html:
                self._html.append(text)
        except OSError as error:  # it is raised on saving, so that the other outputs go on
            self._failure = OSError(error.errno, f"{error.strerror}, in TMPDIR", str(self.path))
        self.files.append(FileLine(scan.file, start, scan.summary.headline()))

    def save(self) -> None:
        if self._failure:
            raise self._failure
        values = {"files": self.files, "parts": self._html, "has_timeline": self._has_timeline}
        save_page(self.path, render("scans.html", **values))


def _render_lists(scan: Scan, number: int) -> Iterator[str]:
    notes = list(scan.notices.notes)
    try:
        pictures = _row_pictures(scan)
    except (JamscopeError, OSError) as error:
        notes.append(f"it could not be read again for its pictures ({describe(error)})")
        log.warning("%s: %s", scan.file, notes[-1])
        pictures = {}
    rows = (row.cells for row in scan.summary.table())
    values = {"scan": scan, "number": number, "notes": notes}
    return render("lists.html", rows=rows, pictures=pictures, **values)


def _row_pictures(scan: Scan) -> dict[int, str]:
    """By the row's number."""
    segmenter = scan.model.pipeline.segmenter
    return {
        number: thumbnail(segmenter.example_at(scan.recording, row.example))
        for number, row in enumerate(scan.summary.table())
        if row.example
    }

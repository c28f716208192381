"""Self-contained HTML reports."""

import itertools
import logging
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from jamscope.engine.scan import Scan
from jamscope.io.spool import Spool
from jamscope.io.text import counted
from jamscope.io.writing import FileKind, check_output, writing
from jamscope.outputs import units
from jamscope.outputs.plots.examples import thumbnail
from jamscope.outputs.plots.figures import embed, figure
from jamscope.outputs.report_events import EventReport
from jamscope.outputs.results.contents import document_of
from jamscope.outputs.results.document import Document, Plot
from jamscope.types.errors import JamscopeError, describe
from jamscope.workflows.bench.row import BenchRow
from jamscope.workflows.discover import Discovery
from jamscope.workflows.metrics import Evaluation

log = logging.getLogger(__name__)
REPORT = FileKind("report", (".html", ".htm"), rb"<title>jamscope: ")
PIECES_AT_ONCE = 1000  # of a page's text: some tens of rows
GALLERY_SIZE = 8  # examples of a group: two rows on a laptop
# So many of a page's events get a section with pictures, of about 30 kB. Once they are used up,
# each further file still gets the second number.
MOST_SECTIONS, FEWEST_SECTIONS = 1000, 12


def check_two_files(events: Path | None, report: Path | None) -> None:
    """Raises if the report would replace the table of events."""
    if events and report and Path(events).resolve() == Path(report).resolve():
        raise JamscopeError(f"{report} is named for the events and the report: name two files")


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


def write_report(
    result: Evaluation | Discovery | Sequence[BenchRow] | Sequence[Scan], path: str | Path
) -> None:
    """Writes one HTML page for an evaluation, a discovery, a bench's rows, or finished scans."""
    if isinstance(result, Evaluation):
        save_page(Path(path), _render_results(document_of(result)))
    elif isinstance(result, Discovery):
        rows = [group.cells() for group in result.groups]
        values = {"discovery": result, "thumbnail": thumbnail, "gallery_size": GALLERY_SIZE}
        save_page(Path(path), render("discovery.html", rows=rows, **values))
    else:
        _write_parts(iter(result), Path(path))


def _write_parts(parts: Iterator[Any], path: Path) -> None:
    """Scans are taken one at a time, so that each can be let go once it is drawn."""
    first = list(itertools.islice(parts, 1))
    if first and isinstance(first[0], BenchRow):
        save_page(path, _render_results(document_of([*first, *parts])))
        return
    report = ScanReport(path)
    for scan in itertools.chain(first, parts):
        report.add(scan)
    report.save()


def _render_results(document: Document) -> Iterator[str]:
    images = {}
    for number, part in enumerate(document.parts):
        if isinstance(part, Plot):
            with figure(*part.size) as canvas:
                part.draw(canvas)
                images[number] = embed(canvas)
    return render("results.html", document=document, images=images)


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


def render(template: str, **values: Any) -> Iterator[str]:
    """The page a little at a time, so that a long table takes no memory."""
    stream = _templates().get_template(template).stream(**values)
    stream.enable_buffering(PIECES_AT_ONCE)
    return stream


@cache
def _templates() -> Any:
    import jinja2

    loader = jinja2.PackageLoader("jamscope.outputs")
    templates = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    templates.globals.update(units=units, counted=counted)
    return templates


def save_page(path: Path, html: Iterable[str]) -> None:
    with writing(path, REPORT) as file:
        for text in html:
            file.write(text.encode("utf-8", "replace"))

"""Self-contained HTML reports."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from jamscope.engine.scan import Scan
from jamscope.io.spool import Spool
from jamscope.io.writing import FileKind, check_output, writing
from jamscope.outputs.plots.evaluation import confusion_picture, scores_picture
from jamscope.outputs.plots.examples import thumbnail
from jamscope.outputs.plots.overview import overview
from jamscope.types.errors import JamscopeError, describe
from jamscope.workflows.discover import Discovery
from jamscope.workflows.metrics import Evaluation

log = logging.getLogger(__name__)
REPORT = FileKind("report", (".html", ".htm"), rb"<title>jamscope: ")
PIECES_AT_ONCE = 1000  # of a page's text: some tens of rows
GALLERY_SIZE = 8  # examples of a group: two rows on a laptop


class ScanReport:
    """A page with a section for each scan, which is drawn as soon as the scan is added."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self.files: list[str] = []
        self._html = Spool[str]()
        self._failure: OSError | None = None
        check_output(self.path, REPORT)

    def add(self, scan: Scan) -> None:
        """If the recording can no longer be read, its section has what was found, undrawn."""
        notes = list(scan.notices.notes)
        try:
            pictures = _row_pictures(scan)
            whole = overview(scan, spectrogram=not scan.recording.live)
        except (JamscopeError, OSError) as error:
            notes.append(f"it could not be read again for its pictures ({describe(error)})")
            log.warning("%s: %s", scan.file, notes[-1])
            pictures = {}
            whole = overview(scan, spectrogram=False)
        rows = (row.cells for row in scan.summary.table())
        values = {"scan": scan, "notes": notes, "overview": whole}
        try:
            for text in _render("scan.html", rows=rows, pictures=pictures, **values):
                self._html.append(text)
        except OSError as error:  # it is raised on saving, so that the other outputs go on
            self._failure = OSError(error.errno, f"{error.strerror}, in TMPDIR", str(self.path))
        self.files.append(scan.file)

    def save(self) -> None:
        if self._failure:
            raise self._failure
        _save(self.path, _render("scans.html", files=self.files, sections=self._html))


def write_report(result: Evaluation | Discovery | Sequence[Scan], path: str | Path) -> None:
    """One page for an evaluation, a discovery, or finished scans."""
    if isinstance(result, Evaluation):
        pictures = {"matrix": confusion_picture(result), "histogram": scores_picture(result)}
        _save(Path(path), _render("evaluation.html", evaluation=result, **pictures))
    elif isinstance(result, Discovery):
        rows = [group.cells() for group in result.groups]
        values = {"discovery": result, "thumbnail": thumbnail, "gallery_size": GALLERY_SIZE}
        _save(Path(path), _render("discovery.html", rows=rows, **values))
    else:
        report = ScanReport(path)
        for scan in result:
            report.add(scan)
        report.save()


def _row_pictures(scan: Scan) -> dict[int, str]:
    """By the row's number."""
    segmenter = scan.model.pipeline.segmenter
    return {
        number: thumbnail(segmenter.example_at(scan.recording, row.example))
        for number, row in enumerate(scan.summary.table())
        if row.example
    }


def _render(template: str, **values: Any) -> Iterator[str]:
    """The page a little at a time, so that a long table takes no memory."""
    stream = _templates().get_template(template).stream(**values)
    stream.enable_buffering(PIECES_AT_ONCE)
    return stream


@cache
def _templates() -> Any:
    import jinja2

    loader = jinja2.PackageLoader("jamscope.outputs")
    return jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)


def _save(path: Path, html: Iterable[str]) -> None:
    with writing(path, REPORT) as file:
        for text in html:
            file.write(text.encode("utf-8", "replace"))

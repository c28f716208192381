"""The report of any result."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from jamscope.engine.scan import Scan
from jamscope.outputs.pages import render, save_page
from jamscope.outputs.plots.examples import thumbnail
from jamscope.outputs.plots.figures import embed, figure
from jamscope.outputs.results.contents import document_of
from jamscope.outputs.results.document import Document, Plot
from jamscope.outputs.scan_report import ScanReport
from jamscope.workflows.bench.row import BenchRow
from jamscope.workflows.discover import Discovery
from jamscope.workflows.metrics import Evaluation

GALLERY_SIZE = 8  # examples of a group: two rows on a laptop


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

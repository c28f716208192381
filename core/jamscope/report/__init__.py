"""Self-contained HTML reports."""

from collections.abc import Sequence
from pathlib import Path

from jamscope.data.writing import check_output, replacing
from jamscope.evaluation.metrics import Evaluation
from jamscope.model.scan import Scan
from jamscope.novelty.discovery import Discovery
from jamscope.report.evaluation import plots


def check_report(path: str | Path) -> None:
    check_output(path, ".html", ".htm")


def write_report(result: Evaluation | Discovery | Sequence[Scan], path: str | Path) -> None:
    """One page for an evaluation, a discovery, or finished scans."""
    import jinja2

    check_report(path)
    pages = jinja2.Environment(loader=jinja2.PackageLoader("jamscope.report"), autoescape=True, trim_blocks=True)
    if isinstance(result, Evaluation):
        page = pages.get_template("evaluation.html").render(evaluation=result, **plots(result))
    elif isinstance(result, Discovery):
        page = pages.get_template("discovery.html").render(discovery=result, rows=[e.cells() for e in result.groups])
    else:
        page = pages.get_template("scans.html").render(scans=result)
    with replacing(Path(path)) as file:
        file.write(page.encode("utf-8", "replace"))

"""Self-contained HTML reports."""

from collections.abc import Sequence
from pathlib import Path

from jamscope.data.files import check_output
from jamscope.evaluation.metrics import Evaluation
from jamscope.model.recognizer import Scan
from jamscope.report.evaluation import plots


def check_report(path: str | Path) -> None:
    check_output(path, ".html", ".htm")


def write_report(result: Evaluation | Sequence[Scan], path: str | Path) -> None:
    """One page for an evaluation, or for finished scans."""
    import jinja2

    check_report(path)
    pages = jinja2.Environment(loader=jinja2.PackageLoader("jamscope.report"), autoescape=True, trim_blocks=True)
    if isinstance(result, Evaluation):
        page = pages.get_template("evaluation.html").render(evaluation=result, **plots(result))
    else:
        page = pages.get_template("scans.html").render(scans=result)
    Path(path).write_text(page, "utf-8", "replace")

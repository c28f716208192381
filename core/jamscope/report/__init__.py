"""Self-contained HTML reports. Matplotlib is imported when one is written."""

from collections.abc import Sequence
from pathlib import Path

from jamscope.data.files import check_output
from jamscope.evaluation.metrics import Evaluation
from jamscope.model.recognizer import Scan


def check_report(path: str | Path) -> None:
    check_output(path, ".html", ".htm")


def write_report(result: Evaluation | Sequence[Scan], path: str | Path) -> None:
    """One page for an evaluation, or for finished scans."""
    from jamscope.report.evaluation import write_evaluation
    from jamscope.report.scans import write_scans

    check_report(path)
    if isinstance(result, Evaluation):
        write_evaluation(result, path)
    else:
        write_scans(result, path)

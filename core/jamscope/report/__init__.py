"""Self-contained HTML reports. Matplotlib is imported when one is written."""

from collections.abc import Sequence
from pathlib import Path

from jamscope.errors import JamscopeError
from jamscope.evaluation.metrics import Evaluation
from jamscope.model.recognizer import Scan


def check_report(path: str | Path) -> None:
    """A report replaces only a page: `--report *.cf32` must not cost a recording."""
    if Path(path).exists() and Path(path).suffix.lower() not in (".html", ".htm"):
        raise JamscopeError(f"--report {path} exists and is not an .html file: name a new one")


def write_report(result: Evaluation | Sequence[Scan], path: str | Path) -> None:
    """One page for an evaluation, or for finished scans."""
    from jamscope.report.evaluation import write_evaluation
    from jamscope.report.scans import write_scans

    check_report(path)
    if isinstance(result, Evaluation):
        write_evaluation(result, path)
    else:
        write_scans(result, path)

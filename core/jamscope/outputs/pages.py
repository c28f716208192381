"""Self-contained HTML pages, from templates."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from jamscope.io.text import counted
from jamscope.io.writing import FileKind, writing
from jamscope.outputs import units
from jamscope.types.errors import JamscopeError

REPORT = FileKind("report", (".html", ".htm"), rb"<title>jamscope: ")
# Of a page's text: some hundreds of rows. A template's pieces are no measure, since one may be a
# cell, or a part of the page that is already rendered.
LETTERS_AT_ONCE = 64 << 10


def check_two_files(table: Path | None, report: Path | None, contents: str = "events") -> None:
    """Raises if the report would replace the table."""
    if table and report and Path(table).resolve() == Path(report).resolve():
        raise JamscopeError(f"{report} is named for the {contents} and the report: name two files")


def render(template: str, **values: Any) -> Iterator[str]:
    """The page a little at a time, so that a long table takes no memory."""
    pieces: list[str] = []
    letters = 0
    for piece in _templates().get_template(template).generate(**values):
        pieces.append(piece)
        letters += len(piece)
        if letters >= LETTERS_AT_ONCE:
            yield "".join(pieces)
            pieces, letters = [], 0
    yield "".join(pieces)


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

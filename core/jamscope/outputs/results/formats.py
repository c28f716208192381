"""A table as CSV or LaTeX, and a plot as PDF. Each file carries its provenance, as JSON."""

import io
import json
from collections.abc import Iterable, Sequence

import attrs

from jamscope.io.text import csv_lines, printable, spreadsheet_text
from jamscope.outputs.plots.figures import figure
from jamscope.outputs.results.document import Cell, Plot, Table
from jamscope.workflows.metrics import Measure, Result
from jamscope.workflows.provenance import Provenance

LATEX_ESCAPES = str.maketrans(
    {
        **{special: f"\\{special}" for special in "&%$#_{}"},
        **{option: f"{{{option}}}" for option in "[*"},  # or the \\ before a row would take them
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "–": "--",
    }
)


def as_csv(table: Table, provenance: Provenance | None) -> bytes:
    """Numbers are unrounded, and shares run from 0 to 1. The provenance is in the first row."""
    columns: list[tuple[str, Sequence[object]]] = []
    for heading, *cells in zip(table.headings, *table.rows, strict=True):
        columns += _columns(heading, cells)
    headings = [heading for heading, _ in columns]
    rows = [[*cells, None] for cells in zip(*(cells for _, cells in columns), strict=True)]
    if rows:
        rows[0][-1] = _as_json(provenance)
    lines: list[Sequence[object]] = [[*headings, "provenance"], *rows]
    return csv_lines(
        [spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in line]
        for line in lines
    )


def as_latex(table: Table, provenance: Provenance | None, notes: Iterable[str]) -> bytes:
    """A bare tabular, for the user's own float and caption."""
    comments = [f"{table.title}. It needs \\usepackage{{booktabs}}.", *filter(None, notes)]
    comments.append(_as_json(provenance))
    columns = zip(table.headings, *table.rows, strict=True)
    is_text = [any(isinstance(cell, str) for cell in cells) for _, *cells in columns]
    alignment = "".join("l" if text else "r" for text in is_text)
    lines = [
        *(f"% {printable(comment)}" for comment in comments),
        f"\\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        _latex_row(table.headings),
        r"\midrule",
        *map(_latex_row, table.text_rows()),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "".join(f"{line}\n" for line in lines).encode()


def as_pdf(plot: Plot, provenance: Provenance | None) -> bytes:
    """The provenance is the document's Subject."""
    metadata = {
        "Title": printable(plot.title),
        "Subject": _as_json(provenance),
        "Creator": "jamscope",
        "CreationDate": None,  # so that the same results give the same file
    }
    file = io.BytesIO()
    with figure(*plot.size) as canvas:
        plot.draw(canvas)
        canvas.savefig(file, format="pdf", metadata=metadata)
    return file.getvalue()


def _as_json(provenance: Provenance | None) -> str:
    return json.dumps(provenance and attrs.asdict(provenance))


def _columns(heading: str, cells: Sequence[Cell]) -> list[tuple[str, Sequence[object]]]:
    """A column of results is spread over those of its value, its interval and its count."""
    if not any(isinstance(cell, Measure) for cell in cells):
        return [(heading, cells)]
    results = [cell if isinstance(cell, Measure) else Result() for cell in cells]
    lows, highs = zip(*(result.interval or (None, None) for result in results), strict=True)
    counts = [result.count for result in results]
    further = [(f"{heading} low", lows), (f"{heading} high", highs), (f"{heading} count", counts)]
    filled = [(name, own) for name, own in further if set(own) != {None}]
    return [(heading, [result.value for result in results]), *filled]


def _latex_row(texts: Iterable[str]) -> str:
    return " & ".join(printable(text).translate(LATEX_ESCAPES) for text in texts) + r" \\"

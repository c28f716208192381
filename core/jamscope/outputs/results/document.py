"""Results as a list of tables and plots, before they are given any format."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import attrs
import numpy as np

from jamscope.workflows.metrics import Measure
from jamscope.workflows.provenance import Provenance

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Cell = str | float | Measure | None


@attrs.frozen
class Table:
    """`name` is for its files."""

    name: str
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    def text_rows(self) -> list[list[str]]:
        return [[cell_text(cell) for cell in row] for row in self.rows]


@attrs.frozen
class Plot:
    """`name` is for its file, and `size` is in inches."""

    name: str
    title: str
    size: tuple[float, float]
    draw: Callable[[Figure], None]


@attrs.frozen
class Document:
    """`name` begins the names of its files. The `notes` are sentences on how to read it."""

    name: str
    title: str
    notes: Sequence[str]
    parts: Sequence[Table | Plot]
    provenance: Provenance | None


def cell_text(cell: Cell) -> str:
    """A share is in percent. A plain number gets three significant digits, and no exponent."""
    if isinstance(cell, Measure):
        return _result_text(cell)
    if isinstance(cell, float):
        return np.format_float_positional(round(cell, 4), 3, fractional=False, trim="-")
    return "" if cell is None else str(cell)


def _result_text(result: Measure) -> str:
    if result.value is None:
        return ""
    scale, decimals, unit = (1, 3, "") if result.count is None else (100, 1, "%")
    text = f"{scale * result.value:.{decimals}f}{unit}"
    if result.interval is None:
        return text
    low, high = (f"{scale * end:.{decimals}f}" for end in result.interval)
    return text if low == high else f"{text} ({low}–{high})"  # as DeLong's is at an AUROC of 1

"""Numbers as spreadsheets write them: 9400.5, 9,400.5, 9400,5, 9.400,5 or (9400.5)."""

import contextlib
import re
from collections.abc import Iterable, Sequence

import numpy as np

OTHER_MARK = {",": ".", ".": ","}
# A whole number whose thousands are grouped by this mark, by spaces or by apostrophes.
GROUPED_BY = {
    mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}([{mark} '’\u00a0\u202f]\d{{3}})+") for mark in ",."
}
LAST_MARK = re.compile(r"(?P<mark>[.,])\d+(e[+-]?\d+)?$", re.IGNORECASE)
PLAIN_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
MAX_QUOTED_CHARACTERS = 40  # of a cell, in a message


class BadCell(ValueError):
    """The cell at `index` cannot be read."""

    def __init__(self, index: int, cause: str) -> None:
        super().__init__(cause)
        self.index = index


def decimal_mark(cells: Iterable[str]) -> str | None:
    """That of the first number that shows it. 9,400 and 9.400 do not: they may be thousands."""
    for cell in cells:
        text = cell.strip().strip("()")
        match = LAST_MARK.search(text)
        if match is None:
            continue
        mark = match["mark"]
        if cell.count(mark) > 1:
            return OTHER_MARK[mark]
        if not GROUPED_BY[mark].fullmatch(text):
            return mark
    return None


def normalise(cell: str, mark: str | None) -> str:
    """The cell with a decimal point and no grouping. `mark` is its file's decimal mark."""
    assumed_mark = mark or "."
    text = cell.strip().replace("\N{MINUS SIGN}", "-")
    if text.startswith("(") and text.endswith(")"):  # the accounting format of a negative number
        text = f"-{text[1:-1]}"
    whole, _, fraction = text.partition(assumed_mark)
    if GROUPED_BY[OTHER_MARK[assumed_mark]].fullmatch(whole):
        if mark is None and "," in whole:
            raise ValueError(_ambiguous(cell, "comma"))
        whole = re.sub(r"[^\d+-]", "", whole)
    if mark == "," and "." in whole:
        raise ValueError(
            f"{cell} has a decimal point, and other numbers have a decimal comma: use one kind"
        )
    return f"{whole}.{fraction}" if fraction else whole


def refuse_ambiguous_points(cells: Sequence[str]) -> None:
    """Raises BadCell for a number such as 9.400."""
    for index, cell in enumerate(cells):
        if GROUPED_BY["."].fullmatch(cell.strip()):
            raise BadCell(index, _ambiguous(cell, "point"))


def _ambiguous(cell: str, mark_name: str) -> str:
    return (
        f"{cell} may have a decimal {mark_name} or a thousands mark: "
        "save the numbers without either"
    )


def parse(cells: Sequence[str], mark: str | None, *, optional: bool = False) -> np.ndarray:
    """float64 (cells,), with NaN for an empty cell.

    A cell that is no number raises BadCell, or is NaN too if the column is `optional`.
    """
    if mark != ",":
        with contextlib.suppress(ValueError):  # NumPy is much faster, if all of them are plain
            values = np.array(cells, float)
            return without_infinities(values) if optional else values

    values = np.full(len(cells), np.nan)
    for index, cell in enumerate(cells):
        try:
            text = normalise(cell, mark)
        except ValueError as error:
            raise BadCell(index, str(error)) from error
        if PLAIN_NUMBER.fullmatch(text):
            values[index] = float(text)
        elif text and not optional:
            raise BadCell(index, f"{cell[:MAX_QUOTED_CHARACTERS]!r} is not a number")
    return values


def without_infinities(values: np.ndarray) -> np.ndarray:
    return np.where(np.isinf(values), np.nan, values)

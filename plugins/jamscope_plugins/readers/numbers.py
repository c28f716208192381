"""Numbers as spreadsheets write them: 9400.5, 9,400.5, 9400,5 or 9.400,5."""

import contextlib
import re
from collections.abc import Iterable, Sequence

import numpy as np

GROUPED = {mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}([{mark} '’\u00a0\u202f]\d{{3}})+") for mark in ",."}
OTHER = {",": ".", ".": ","}


class BadCell(ValueError):
    def __init__(self, at: int, cause: str) -> None:
        super().__init__(cause)
        self.at = at


def decimal_mark(cells: Iterable[str]) -> str | None:
    """That of the first number that shows it. 9,400 and 9.400 do not: either mark might group thousands."""
    for cell in cells:
        if (last := re.search(r"([.,])\d+(e[+-]?\d+)?$", cell.strip(), re.IGNORECASE)) is None:
            continue
        if cell.count(last[1]) > 1:
            return OTHER[last[1]]
        if not GROUPED[last[1]].fullmatch(cell.strip()):
            return last[1]
    return None


def plain(cell: str, mark: str | None) -> str:
    """The cell with a decimal point and no grouping, where `mark` is its file's decimal mark."""
    whole, _, fraction = cell.strip().replace("−", "-").partition(mark or ".")
    if GROUPED[OTHER[mark or "."]].fullmatch(whole):
        if mark is None and "," in whole:
            raise ValueError(f"{cell} may have a decimal comma or a thousands mark: save the numbers without either")
        whole = re.sub(r"[^\d+-]", "", whole)
    if mark == "," and "." in whole:
        raise ValueError(f"{cell} has a decimal point, and other numbers have a decimal comma: use one kind")
    return f"{whole}.{fraction}" if fraction else whole


def parse(cells: Sequence[str], mark: str | None) -> np.ndarray:
    """float64, with NaN for an empty cell. Raises BadCell at the first that is no number."""
    if mark != ",":
        with contextlib.suppress(ValueError):
            return np.array(cells, float)
    values = np.empty(len(cells))
    for at, cell in enumerate(cells):
        try:
            text = plain(cell, mark)
        except ValueError as error:
            raise BadCell(at, str(error)) from error
        try:
            values[at] = float(text or "nan")
        except ValueError as error:
            raise BadCell(at, f"{cell[:40]!r} is not a number") from error
    return values

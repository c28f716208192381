"""Numbers as spreadsheets write them: 9400.5, 9,400.5, 9400,5 or 9.400,5."""

import contextlib
import re
from collections.abc import Iterable, Sequence

import numpy as np

GROUPED = {mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}([{mark} '’\u00a0\u202f]\d{{3}})+") for mark in ",."}
NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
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


def refuse_grouped(cells: Sequence[str]) -> None:
    for at, cell in enumerate(cells):
        if GROUPED["."].fullmatch(cell.strip()):
            raise BadCell(at, f"{cell} may have a decimal point or a thousands mark: save the numbers without either")


def parse(cells: Sequence[str], mark: str | None, *, optional: bool = False) -> np.ndarray:
    """float64, with NaN for an empty cell. One that is no number raises BadCell, or is NaN too if `optional`."""
    if mark != ",":
        with contextlib.suppress(ValueError):
            values = np.array(cells, float)
            return np.where(np.isinf(values), np.nan, values) if optional else values
    values = np.full(len(cells), np.nan)
    for at, cell in enumerate(cells):
        try:
            values[at] = float(text) if NUMBER.fullmatch(text := plain(cell, mark)) else np.nan
        except ValueError as error:
            raise BadCell(at, str(error)) from error
        if text and np.isnan(values[at]) and not optional:
            raise BadCell(at, f"{cell[:40]!r} is not a number")
    return values

"""Delimited text as a spreadsheet saves it: any usual separator, a title on top, empty rows."""

import csv
import io
import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import attrs

from jamscope.plugin import JamscopeError
from jamscope_plugins.readers.tables.source import open_source

Row = tuple[int, list[str]]  # its number in the file, from 1, and its cells
Rows = Iterator[Row]

SEPARATORS = ",;\t|"
HEAD_LINES = 50  # the headings must be among the first so many
MAX_LINE_CHARACTERS = 1 << 16  # so that a file with no line breaks is not read whole


@attrs.frozen
class _HeadingRow:
    number: int
    separator: str
    cells: list[str]


@contextmanager
def read_sheet(
    path: Path, recognised: Callable[[list[str]], int]
) -> Iterator[tuple[list[str], Rows, str]]:
    """The headings, the rows under them that are not empty, and the separator.

    The headings are the line in which the most cells are `recognised`.
    """
    with io.TextIOWrapper(open_source(path), "utf-8-sig", errors="replace", newline="") as file:
        lines = _checked_lines(path, file)
        head = list(itertools.islice(lines, HEAD_LINES))
        if not any(line.strip() for line in head):
            raise JamscopeError(f"{path} is empty")
        headings = _find_headings(head, recognised)

        body = itertools.chain(head[headings.number :], lines)
        reader = csv.reader(body, delimiter=headings.separator, skipinitialspace=True)
        numbered = enumerate(reader, headings.number + 1)
        rows = ((number, cells) for number, cells in numbered if "".join(cells).strip())
        try:
            yield headings.cells, rows, headings.separator
        except csv.Error as error:
            number = headings.number + reader.line_num
            raise JamscopeError(f"{path}, row {number}: {error}; is a quote left open?") from error


def _checked_lines(path: Path, file: TextIO) -> Iterator[str]:
    lines = iter(lambda: file.readline(MAX_LINE_CHARACTERS), "")
    for number, line in enumerate(lines, 1):
        if "\0" in line:
            raise JamscopeError(f"{path} is not UTF-8 text: save it as CSV UTF-8")
        if len(line) == MAX_LINE_CHARACTERS:
            raise JamscopeError(
                f"{path}, row {number}: it is over {MAX_LINE_CHARACTERS:,} characters, "
                "the limit for a row"
            )
        yield line


def _find_headings(head: list[str], recognised: Callable[[list[str]], int]) -> _HeadingRow:
    """Tries each line with each separator. A tie goes to more cells, then to the earlier line."""
    candidates = [
        _HeadingRow(number, separator, _split(line, separator))
        for number, line in enumerate(head, 1)
        if line.strip()
        for separator in SEPARATORS
    ]
    return max(candidates, key=lambda row: (recognised(row.cells), len(row.cells), -row.number))


def _split(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]

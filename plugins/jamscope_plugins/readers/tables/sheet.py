"""Delimited text as a spreadsheet saves it: any usual separator, a title above the headings, empty rows."""

import csv
import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from jamscope.plugin import JamscopeError

SEPARATORS = ",;\t|"
TITLE_LINES = 50  # the headings must be among the first so many
LONGEST_LINE = 1 << 16
Rows = Iterator[tuple[int, list[str]]]  # each with its number in the file, from 1


@contextmanager
def read_sheet(path: Path, recognised: Callable[[list[str]], int]) -> Iterator[tuple[list[str], Rows, str]]:
    """Headings, rows and separator. The headings are the line in which the most cells are `recognised`."""
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        lines = _lines(path, iter(lambda: file.readline(LONGEST_LINE), ""))
        head = list(itertools.islice(lines, TITLE_LINES))
        if not any(line.strip() for line in head):
            raise JamscopeError(f"{path} is empty")
        ways = [(at, mark, _cells(line, mark)) for at, line in enumerate(head) if line.strip() for mark in SEPARATORS]
        at, separator, headings = max(ways, key=lambda way: (recognised(way[2]), len(way[2]), -way[0]))
        reader = csv.reader(itertools.chain(head[at + 1 :], lines), delimiter=separator, skipinitialspace=True)
        try:
            yield (
                headings,
                ((row, cells) for row, cells in enumerate(reader, at + 2) if "".join(cells).strip()),
                separator,
            )
        except csv.Error as error:
            raise JamscopeError(f"{path}, row {at + 1 + reader.line_num}: {error}; is a quote left open?") from error


def _lines(path: Path, lines: Iterator[str]) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        if "\0" in line:
            raise JamscopeError(f"{path} is not UTF-8 text: save it as CSV UTF-8")
        if len(line) == LONGEST_LINE:
            raise JamscopeError(f"{path}, row {number}: it is over {LONGEST_LINE:,} characters, the limit for a row")
        yield line


def _cells(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]

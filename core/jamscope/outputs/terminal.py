"""Printing results. Users' text is never markup, and its control characters are spelt out."""

import itertools
import json
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from jamscope.io.text import printable

PAGE_ROWS = 500  # a longer table is laid out in pages, so that it takes no more memory
PIPE_WIDTH = 400  # columns, so that no row is folded for a program that reads it


def print_line(text: str) -> None:
    print(printable(text), flush=True)


def print_json(value: Any) -> None:
    line = json.dumps(value, default=lambda array: array.tolist())
    print(line + "\n", end="", flush=True)  # in one write, so that Ctrl-C leaves no half line


def print_table(headings: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Without rows, it prints nothing."""
    console = Console(width=None if sys.stdout.isatty() else PIPE_WIDTH)
    remaining = iter(rows)
    while page := list(itertools.islice(remaining, PAGE_ROWS)):
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for heading in headings:
            table.add_column(heading, overflow="fold")
        for row in page:
            table.add_row(*(Text(printable(cell)) for cell in row))
        console.print(table)

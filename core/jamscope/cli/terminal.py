"""Printing. Users' text stays text: it is never markup, and its control characters are spelt out."""

import json
import logging
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from jamscope.data.writing import plain
from jamscope.errors import JamscopeError


def print_json(value: Any) -> None:
    print(json.dumps(value, default=lambda each: each.tolist()) + "\n", end="", flush=True)


def print_table(headings: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*(Text(plain(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else 400).print(table)


def print_error(error: Exception) -> None:
    if isinstance(error, OSError) and error.strerror:
        lines = [f"{error.filename}: {error.strerror}" if error.filename else error.strerror]
    else:
        lines = list(getattr(error, "problems", [str(error)]))
    for line in lines:
        print(f"error: {plain(line)}", file=sys.stderr)


class Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(plain(record.getMessage()), file=sys.stderr)


class Failures:
    """One bad file among many is reported, the rest are done, and the exit status says so."""

    count = 0

    def __call__(self, error: Exception) -> None:
        print_error(error)
        self.count += 1

    @contextmanager
    def caught(self) -> Iterator[None]:
        try:
            yield
        except BrokenPipeError:
            raise
        except (JamscopeError, OSError) as error:
            self(error)

    def exit(self) -> None:
        if self.count:
            sys.exit(2)

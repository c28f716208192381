"""The bytes of a table, from a file, a FIFO or standard input."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from jamscope.plugin import JamscopeError

STANDARD_INPUT = 0  # its file descriptor


def open_source(path: Path) -> BinaryIO:
    if str(path) != "-":
        return path.open("rb")
    if os.isatty(STANDARD_INPUT):
        raise JamscopeError(
            "- reads a table from a pipe, and this is a terminal: "
            "try cat pulses.csv | jamscope recognize - --format csv"
        )
    return os.fdopen(STANDARD_INPUT, "rb", closefd=False)


@contextmanager
def open_seekable(path: Path) -> Iterator[BinaryIO]:
    """A stream is copied to a temporary file first."""
    with open_source(path) as source:
        if source.seekable():
            yield source
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(source, copy)
            yield copy

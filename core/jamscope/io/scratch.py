"""Tables that wait on disk, so that memory stays flat."""

import sqlite3
import weakref
from collections.abc import Sequence
from functools import cached_property
from typing import Any

CACHE_KB = 256  # stay in memory; a smaller database never touches the disk
SETTINGS = f"PRAGMA cache_size = -{CACHE_KB}; PRAGMA journal_mode = OFF;"


class ScratchDatabase:
    """SQLite tables of this `schema`, in a file that has no name. Errors call them `contents`."""

    def __init__(self, contents: str, schema: str) -> None:
        self._contents = contents
        self._schema = schema

    def execute(self, statement: str, values: Sequence[Any] = ()) -> sqlite3.Cursor:
        try:
            return self._connection.execute(statement, values)
        except sqlite3.OperationalError as error:
            raise OSError(f"{self._contents} do not fit in TMPDIR: {error}") from error

    @cached_property
    def _connection(self) -> sqlite3.Connection:
        connection = sqlite3.connect("", isolation_level=None, check_same_thread=False)
        weakref.finalize(self, connection.close)
        connection.executescript(SETTINGS + self._schema)
        return connection

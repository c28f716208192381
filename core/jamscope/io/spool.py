"""A list that waits on disk, so that memory stays flat."""

import os
import pickle
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Generic, TypeVar

T = TypeVar("T")
MEMORY_BYTES = 256 << 10  # a shorter list takes no file, of which a process may have only so many


class Spool(Generic[T]):
    """It unpickles only what this process has put in, from a file that has no name."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(MEMORY_BYTES)  # noqa: SIM115
        self._count = 0
        weakref.finalize(self, _discard, self._file)

    def append(self, item: T) -> None:
        try:
            self._file.seek(0, os.SEEK_END)
            pickle.dump(item, self._file)
            self._file.flush()
        except OSError as error:
            raise OSError(f"the results do not fit in TMPDIR: {error.strerror}") from error
        self._count += 1

    def __iter__(self) -> Iterator[T]:
        position = 0
        for _ in range(self._count):
            self._file.seek(position)
            item = pickle.load(self._file)
            position = self._file.tell()
            yield item


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # closing flushes, which a full disk fails
        file.close()

"""A list that waits on disk, so that memory stays flat."""

import os
import pickle
import tempfile
import weakref
from collections.abc import Iterator
from typing import Generic, TypeVar

T = TypeVar("T")


class Spool(Generic[T]):
    """It unpickles only what this process has put in, from a file that has no name."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._count = 0
        weakref.finalize(self, self._file.raw.close)  # without a flush, which a full disk fails

    def append(self, item: T) -> None:
        self._file.seek(0, os.SEEK_END)
        pickle.dump(item, self._file)
        self._file.flush()
        self._count += 1

    def __iter__(self) -> Iterator[T]:
        position = 0
        for _ in range(self._count):
            self._file.seek(position)
            item = pickle.load(self._file)
            position = self._file.tell()
            yield item

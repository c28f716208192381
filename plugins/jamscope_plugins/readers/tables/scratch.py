"""A table waits on disk, because a list's rows need not be together. So memory stays flat."""

import os
import pickle
import tempfile
import threading
import weakref
from array import array
from collections.abc import Iterator, Sequence
from typing import overload

import numpy as np

from jamscope.plugin import PulseList

SMALL_BYTES = 1 << 20  # stay in memory, so that a folder of small tables holds no files open


class ScratchFile:
    """Bytes in a file that has no name. Several threads may read it."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(SMALL_BYTES, buffering=0)  # noqa: SIM115
        self._lock = threading.Lock()
        self.size = 0
        weakref.finalize(self, self._file.close)

    def append(self, data: bytes) -> None:
        try:
            self._file.seek(0, os.SEEK_END)
            unwritten = memoryview(data)
            while unwritten:
                unwritten = unwritten[self._file.write(unwritten) :]
        except OSError as error:
            raise OSError(f"the pulse table does not fit in TMPDIR: {error.strerror}") from error
        self.size += len(data)

    def read(self, start: int, stop: int) -> bytes:
        with self._lock:
            self._file.seek(start)
            return self._file.read(stop - start)


class GroupedRows:
    """Rows of `width` float64 values. They come in any order, and go a group at a time."""

    def __init__(self, width: int) -> None:
        self._width = width
        self._file = ScratchFile()
        self._runs: list[np.ndarray] = []  # each (runs, 3): a group, and its bytes' start and stop

    def add(self, rows: np.ndarray, groups: np.ndarray) -> None:
        """`groups` (rows,) has the number of each row's group."""
        row_bytes = self._width * rows.itemsize
        present, counts = np.unique(groups, return_counts=True)
        stops = self._file.size + row_bytes * np.cumsum(counts)
        self._runs.append(np.column_stack([present, stops - row_bytes * counts, stops]))
        self._file.append(rows[np.argsort(groups, kind="stable")].tobytes())

    def __iter__(self) -> Iterator[np.ndarray]:
        """Each group's rows (rows, width), in the order in which they came."""
        runs = np.concatenate(self._runs)
        runs = runs[np.argsort(runs[:, 0], kind="stable")]
        first = 0
        for end in np.cumsum(np.bincount(runs[:, 0])):
            parts = [self._file.read(start, stop) for _, start, stop in runs[first:end].tolist()]
            yield np.frombuffer(b"".join(parts)).reshape(-1, self._width)
            first = end


class StoredLists(Sequence[PulseList]):
    """It unpickles only what this process has put in."""

    def __init__(self) -> None:
        self._file = ScratchFile()
        self._edges = array("q", [0])

    def append(self, pulse_list: PulseList) -> None:
        self._file.append(pickle.dumps(pulse_list))
        self._edges.append(self._file.size)

    def __len__(self) -> int:
        return len(self._edges) - 1

    @overload
    def __getitem__(self, index: int) -> PulseList: ...

    @overload
    def __getitem__(self, index: slice) -> list[PulseList]: ...

    def __getitem__(self, index: int | slice) -> PulseList | list[PulseList]:
        chosen = range(len(self))[index]
        if isinstance(chosen, range):
            return [self[number] for number in chosen]
        return pickle.loads(self._file.read(self._edges[chosen], self._edges[chosen + 1]))

"""A run of bytes in a file."""

from collections.abc import Sequence
from pathlib import Path

import attrs
import numpy as np

from jamscope.plugin import JamscopeError

BYTE = np.dtype("u1")


def _absolute(path: Path) -> Path:
    """A worker may start in another folder."""
    return path.absolute()


@attrs.frozen
class Extent:
    """`size` bytes of a file, from `offset`.

    `scratch` is the temporary folder of an unpacked file. Holding it here keeps the folder from
    being deleted while the file can still be read.
    """

    path: Path = attrs.field(converter=_absolute)
    offset: int
    size: int
    scratch: object = None

    @classmethod
    def whole(cls, path: Path) -> "Extent":
        return cls(path, 0, path.stat().st_size)

    def part(self, offset: int, size: int) -> "Extent":
        """`size` bytes from `offset`, which counts from the start of this extent."""
        return attrs.evolve(self, offset=self.offset + offset, size=size)

    def read(self, offset: int, dtype: np.dtype, count: int) -> np.ndarray:
        """(count,) values, from `offset` bytes into this extent."""
        values = np.fromfile(self.path, dtype, count, offset=self.offset + offset)
        if len(values) < count:
            raise JamscopeError(f"{self.path} became shorter while it was being read")
        return values

    def read_runs(self, firsts: Sequence[int], dtype: np.dtype, count: int) -> np.ndarray:
        """(runs, count): so many values from each of the `firsts`, which count values too."""
        runs = np.empty((len(firsts), count * dtype.itemsize), BYTE)
        with self.path.open("rb") as file:
            for first, run in zip(firsts, runs, strict=True):
                file.seek(self.offset + first * dtype.itemsize)
                if file.readinto(run.data) < len(run):
                    raise JamscopeError(f"{self.path} became shorter while it was being read")
        return runs.view(dtype)

    def read_bytes(self, offset: int, size: int) -> bytes:
        return self.read(offset, BYTE, size).tobytes()

"""Interleaved samples on disk, as SigMF's datatypes describe them."""

import bisect
import logging
from collections.abc import Sequence
from pathlib import Path

import attrs
import numpy as np

from jamscope.plugin import JamscopeError

log = logging.getLogger(__name__)


def _absolute(path: Path) -> Path:
    """A worker may start in another folder."""
    return path.absolute()


@attrs.frozen
class Extent:
    """`size` bytes of a file, from `offset`. `scratch` is the temporary folder that it lies in, which lives as long."""

    path: Path = attrs.field(converter=_absolute)
    offset: int
    size: int
    scratch: object = None

    @classmethod
    def whole(cls, path: Path) -> "Extent":
        return cls(path, 0, path.stat().st_size)

    def read(self, at: int, kind: np.dtype, count: int) -> np.ndarray:
        values = np.fromfile(self.path, kind, count, offset=self.offset + at)
        if len(values) < count:
            raise JamscopeError(f"{self.path} became shorter while it was being read")
        return values


def rail_of(datatype: str) -> np.dtype:
    """The type of one I or Q value: ci16_be gives >i2. NumPy has no integer of 24 bits, so that is three bytes."""
    name, _, order = datatype.partition("_")
    return np.dtype("V3" if name[1:] == "i24" else f"{'>' if order == 'be' else '<'}{name[1]}{int(name[2:]) // 8}")


@attrs.frozen
class SampleFile:
    """Reads one channel. `segments` pairs the first sample of each run with the byte at which it starts."""

    extent: Extent
    datatype: str
    segments: Sequence[tuple[int, int]] = ((0, 0),)
    channels: int = 1
    channel: int = 0

    @property
    def real(self) -> bool:
        return self.datatype[0] == "r"

    @property
    def stride(self) -> int:
        """Bytes from one sample to the next."""
        return (2 - self.real) * self.channels * rail_of(self.datatype).itemsize

    def __call__(self, start: int, count: int) -> np.ndarray:
        at, parts, end = bisect.bisect_right(self.segments, start, key=lambda segment: segment[0]), [], start + count
        while start < end:
            first, offset = self.segments[at - 1]
            stop = min(end, self.segments[at][0]) if at < len(self.segments) else end
            parts.append(self._run(offset + (start - first) * self.stride, stop - start))
            start, at = stop, at + 1
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def count(self, name: object, other_bytes: int = 0) -> int:
        """How many samples there are, beside so many bytes that are none."""
        count, left = divmod(self.extent.size - other_bytes, self.stride)
        if count < 0:
            raise JamscopeError(f"{name} is shorter than the headers that its metadata claims: is it cut off?")
        if left and count:
            log.warning("%s ends with part of a sample, which is left out", name)
        return count

    def _run(self, at: int, count: int) -> np.ndarray:
        rail, width = rail_of(self.datatype), 2 - self.real
        values = self.extent.read(at, rail, count * self.channels * width)
        if rail.kind == "V":
            values = np.pad(values.view(np.uint8).reshape(-1, 3), [(0, 0), (1, 0)]).view("<i4")
        return values.reshape(count, self.channels, width)[:, self.channel]

"""MATLAB's Level 5 format (v5 to v7), by its specification, so that each claimed size is checked before it is used."""

import math
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path

import attrs
import numpy as np

from jamscope.plugin import JamscopeError
from jamscope_plugins.readers.iq.arrays import Columns, Shape
from jamscope_plugins.readers.iq.samples import Extent
from jamscope_plugins.readers.iq.unpacking import Unpacker

MATRIX, COMPRESSED, COMPLEX, LOGICAL = 14, 15, 0x800, 0x200
STORED = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 9: "f8", 12: "i8", 13: "u8"}
CLASSES = dict(enumerate(["f8", "f4", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"], 6))
MOST_BYTES, MOST_VARIABLES = 2 << 30, 10_000
HEAD, BYTES = 1024, np.dtype("u1")
FAULTS = (struct.error, zlib.error, ValueError, KeyError)


@attrs.frozen
class Matrix:
    """`element` is the variable in the file. Its values begin `start` bytes into it, once unpacked to `size`."""

    path: Path
    element: Extent
    packed: bool
    order: str
    size: int
    start: int
    sizes: tuple[int, ...]
    complex: bool
    meant: np.dtype

    def reader(self, shape: Shape, picks: list[int]) -> Columns:
        if self.size > MOST_BYTES:
            raise JamscopeError(f"{self.path} has a variable over {MOST_BYTES >> 30} GB, the limit: save it with -v7.3")
        try:
            whole, at, parts = self._unpacked(), self.start, []
            for _ in range(1 + self.complex):
                code, span, after = _tag(whole.read(at, BYTES, min(8, whole.size - at)).tobytes(), 0, self.order)
                kind = np.dtype(self.order + STORED[code])
                if len(span) != math.prod(self.sizes) * kind.itemsize or at + span.stop > whole.size:
                    raise ValueError("a variable is not of the size that it claims")
                parts.append((attrs.evolve(whole, offset=whole.offset + at + span.start, size=len(span)), kind))
                at = min(at + after, whole.size)
        except FAULTS as error:
            raise _damaged(self.path, error) from error
        return Columns(parts, shape, picks, self.meant)

    def _unpacked(self) -> Extent:
        if not self.packed:
            return self.element
        unpacker, pieces = Unpacker(self.path), _inflated(self.element, 1 << 20)
        unpacker.check(self.size)
        return unpacker.unpack(lambda _: next(pieces, b""))


def variables(path: Path) -> dict[str, Matrix]:
    file, found, at = Extent.whole(path), dict[str, Matrix](), 128
    order = "<" if file.read(126, BYTES, 2).tobytes() == b"IM" else ">"
    try:
        for _ in range(MOST_VARIABLES):
            if at + 8 > file.size:
                return found
            code, length = struct.unpack(order + "II", file.read(at, BYTES, 8).tobytes())
            if at + 8 + length > file.size:
                raise ValueError(f"a variable claims {length:,} bytes")
            element = Extent(path, at + 8, length) if code == COMPRESSED else Extent(path, at, 8 + length)
            found.update(_matrix(path, element, code == COMPRESSED, order))
            at += 8 + length
    except FAULTS as error:
        raise _damaged(path, error) from error
    raise JamscopeError(f"{path} has over {MOST_VARIABLES:,} variables, the limit: save the recording by itself")


def _matrix(path: Path, element: Extent, packed: bool, order: str) -> dict[str, Matrix]:
    """By its name, if it is numeric."""
    head = next(_inflated(element, HEAD), b"") if packed else element.read(0, BYTES, min(HEAD, element.size)).tobytes()
    code, size = struct.unpack_from(order + "II", head)
    if code != MATRIX or not size:
        return {}
    flags = struct.unpack_from(order + "I", head, 16)[0]
    if flags & 0xFF not in CLASSES or flags & LOGICAL:
        return {}
    _, sizes, at = _tag(head, 24, order)
    _, name, at = _tag(head, at, order)
    shape = tuple(np.frombuffer(head[sizes.start : sizes.stop], order + "i4")[::-1].tolist())
    facts = (shape, bool(flags & COMPLEX), np.dtype(CLASSES[flags & 0xFF]))
    if at > (size + 8 if packed else element.size):
        raise ValueError("a variable's name runs past its end")
    return {head[name.start : name.stop].decode("latin-1"): Matrix(path, element, packed, order, size, at, *facts)}


def _tag(data: bytes, at: int, order: str) -> tuple[int, range, int]:
    """An element's type, its bytes, and where the next begins. Up to four bytes fit in the tag itself."""
    code, length = struct.unpack_from(order + "II", data, at)
    if code >> 16:
        return code & 0xFFFF, range(at + 4, at + 4 + (code >> 16)), at + 8
    return code, range(at + 8, at + 8 + length), at + 8 + -(-length // 8) * 8


def _inflated(element: Extent, most: int) -> Iterator[bytes]:
    inflater = zlib.decompressobj()
    for at in range(0, element.size, 1 << 16):
        packed = element.read(at, BYTES, min(1 << 16, element.size - at)).tobytes()
        while not inflater.eof and (data := inflater.decompress(packed, most)):
            packed = inflater.unconsumed_tail
            yield data
    if not inflater.eof:
        raise ValueError("a compressed variable is incomplete")


def _damaged(path: Path, error: Exception) -> JamscopeError:
    return JamscopeError(f"{path} is a damaged MATLAB file ({error}): is it cut off?")

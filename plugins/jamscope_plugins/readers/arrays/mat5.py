"""Where the arrays lie in a MATLAB file of v5 to v7 (the Level 5 MAT-file format).

After its header, the file is a series of elements, each a tag (type and length) and then data. A
variable is one element, perhaps compressed, that holds further ones: flags, dimensions, name, real
values and imaginary values. Every length is checked before it is used.

SciPy (1.17) cannot do this within the limits that we promise:

- `loadmat` reads a variable whole, in twice its size of memory, and one wrong byte in the type of
  its values ends the process with a segmentation fault.
- `whosmat` says neither where the values lie nor whether they are complex, so the same elements
  would have to be walked here anyway. It unpacks a name of any length, so that a file of 2 MB can
  take 900 MB, and it fails on a file that also holds an opaque object, such as a MATLAB string.
"""

import math
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import attrs
import numpy as np

from jamscope.plugin import JamscopeError
from jamscope_plugins.readers.arrays import matlab_text
from jamscope_plugins.readers.arrays.variables import (
    MOST_VARIABLES,
    Kind,
    Part,
    Stored,
    Texts,
    Variable,
)
from jamscope_plugins.readers.extent import Extent
from jamscope_plugins.readers.unpacking import BLOCK_BYTES, Unpacker

FILE_HEADER_BYTES = 128
TAG_BYTES = 8  # elements are also padded to a multiple of this
FLAGS_OFFSET = 2 * TAG_BYTES  # in a variable, after its own tag and that of the flags
DIMENSIONS_OFFSET = FLAGS_OFFSET + 8

# The types of elements.
MI_MATRIX = 14
MI_COMPRESSED = 15
MI_NUMBERS = {
    1: "i1",
    2: "u1",
    3: "i2",
    4: "u2",
    5: "i4",
    6: "u4",
    7: "f4",
    9: "f8",
    12: "i8",
    13: "u8",
}
MI_TEXT = {2: "latin-1", 4: "utf-16", 16: "utf-8", 17: "utf-16", 18: "utf-32"}

# A variable's flags. The numeric classes run from mxDOUBLE_CLASS, which is 6, to mxUINT64_CLASS.
CLASS_MASK = 0xFF
MX_CELL, MX_CHAR, MX_OPAQUE = 1, 4, 17
LOGICAL_FLAG = 0x200
COMPLEX_FLAG = 0x800
MX_CLASSES = dict(enumerate(["f8", "f4", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"], 6))

MAX_VARIABLE_BYTES = 2 << 30  # MATLAB's own limit for this format
HEAD_BYTES = 1024  # of a variable, which is ample for its flags, dimensions and name
PACKED_BLOCK_BYTES = 1 << 16  # read at once


@attrs.frozen
class Head:
    """The start of a variable. Its `shape` is in the file's order.

    Once it is unpacked, it claims to have `size` bytes, and its values begin at `values_offset`.
    """

    name: str
    flags: int
    shape: tuple[int, ...]
    size: int
    values_offset: int

    @classmethod
    def parse(cls, head: bytes, byte_order: str) -> "Head | None":
        """None, if the element is empty or is no variable."""
        element_type, size = struct.unpack_from(byte_order + "II", head)
        if element_type != MI_MATRIX or not size:
            return None
        (flags,) = struct.unpack_from(byte_order + "I", head, FLAGS_OFFSET)
        name_tag = _parse_tag(head, DIMENSIONS_OFFSET, byte_order)
        dimensions = []
        if flags & CLASS_MASK != MX_OPAQUE:  # which has no dimensions before its name
            dimensions = np.frombuffer(name_tag.data(head), byte_order + "i4").tolist()
            name_tag = _parse_tag(head, name_tag.next_offset, byte_order)
        if name_tag.next_offset > TAG_BYTES + size or min(dimensions, default=0) < 0:
            raise ValueError("a variable's name or size runs past its end")
        name = name_tag.data(head).decode("latin-1")
        return cls(name, flags, tuple(dimensions[::-1]) or (1,), size, name_tag.next_offset)

    @property
    def matlab_class(self) -> int:
        return self.flags & CLASS_MASK

    @property
    def kind(self) -> Kind:
        if self.flags & LOGICAL_FLAG:
            return "logical"
        return "complex" if self.flags & COMPLEX_FLAG else "real"


@attrs.frozen
class Matrix:
    """A variable, which is `element` of the file."""

    path: Path
    element: Extent
    compressed: bool
    byte_order: str
    head: Head

    def variable(self) -> Variable | None:
        """None for a struct, a sparse matrix or the like."""
        head = self.head
        if dtype := MX_CLASSES.get(head.matlab_class):
            return Stored(
                shape=head.shape,
                kind=head.kind,
                backwards=True,
                find_parts=self._find_parts,
                dtype=np.dtype(dtype),
            )
        texts = {
            MX_CHAR: Texts(head.shape[-1], self._read_lines),
            MX_CELL: Texts(math.prod(head.shape), self._read_cells),
            MX_OPAQUE: Texts(None, matlab_text.refuse_objects),
        }
        return texts.get(head.matlab_class)

    def _unpack(self) -> Extent:
        if self.head.size > MAX_VARIABLE_BYTES:
            raise JamscopeError(
                f"{self.path} has a variable over {MAX_VARIABLE_BYTES >> 30} GB, the limit: "
                "save it with -v7.3"
            )
        if not self.compressed:
            return self.element
        unpacker = Unpacker(self.path)
        unpacker.check_room(self.head.size)
        blocks = _inflate(self.element, BLOCK_BYTES)
        return unpacker.unpack(lambda _: next(blocks, b""))

    def _find_parts(self) -> list[Part]:
        """The real values, and then any imaginary ones."""
        parts = []
        offset = self.head.values_offset
        with _reporting_damage(self.path):
            variable = self._unpack()
            for _ in range(2 if self.head.kind == "complex" else 1):
                tag_bytes = variable.read_bytes(offset, min(TAG_BYTES, variable.size - offset))
                tag = _parse_tag(tag_bytes, 0, self.byte_order)
                dtype = np.dtype(self.byte_order + MI_NUMBERS[tag.type])
                size = math.prod(self.head.shape) * dtype.itemsize
                start = offset + tag.start
                if tag.size != size or start + size > variable.size:
                    raise ValueError("a variable is not of the size that it claims")
                parts.append(Part(variable.part(start, size), dtype))
                offset = min(offset + tag.next_offset, variable.size)
        return parts

    def _read_lines(self) -> list[str]:
        with _reporting_damage(self.path):
            variable = self._unpack()
            return _parse_lines(variable.read_bytes(0, variable.size), self.head, self.byte_order)

    def _read_cells(self) -> list[str]:
        """Each cell is a variable with no name."""
        texts = []
        offset = self.head.values_offset
        with _reporting_damage(self.path):
            variable = self._unpack()
            for _ in range(math.prod(self.head.shape)):
                tag = _parse_tag(variable.read_bytes(offset, TAG_BYTES), 0, self.byte_order)
                cell = variable.read_bytes(offset, min(tag.next_offset, HEAD_BYTES))
                head = Head.parse(cell, self.byte_order)
                is_empty = head is None or 0 in head.shape
                if not (is_empty or (head and head.matlab_class == MX_CHAR)):
                    raise matlab_text.not_all_text()
                lines = _parse_lines(cell, head, self.byte_order) if head and not is_empty else []
                texts.append("".join(lines))
                offset += tag.next_offset
        return texts


def list_variables(path: Path, byte_order: str) -> dict[str, Variable]:
    """The numbers and the texts, by name. `byte_order` is < or >."""
    file = Extent.whole(path)
    variables: dict[str, Variable] = {}
    offset = FILE_HEADER_BYTES
    with _reporting_damage(path):
        for _ in range(MOST_VARIABLES):
            start = offset + TAG_BYTES
            if start > file.size:
                return variables
            tag_bytes = file.read_bytes(offset, TAG_BYTES)
            element_type, size = struct.unpack(byte_order + "II", tag_bytes)
            if start + size > file.size:
                raise ValueError(f"a variable claims {size:,} bytes")
            # What is compressed has a tag of its own, so either way a variable begins with one.
            compressed = element_type == MI_COMPRESSED
            element = file.part(start, size) if compressed else file.part(offset, TAG_BYTES + size)
            variables |= _parse_variable(path, element, compressed, byte_order)
            offset = start + size
    raise JamscopeError(
        f"{path} has over {MOST_VARIABLES:,} variables, the limit: save the recording by itself"
    )


def _parse_variable(
    path: Path, element: Extent, compressed: bool, byte_order: str
) -> dict[str, Variable]:
    """The variable by its name, or nothing if it is of no use."""
    if compressed:
        start = next(_inflate(element, HEAD_BYTES), b"")
    else:
        start = element.read_bytes(0, min(HEAD_BYTES, element.size))
    head = Head.parse(start, byte_order)
    if head is None or not head.name:  # MATLAB keeps its objects in one that has no name
        return {}
    variable = Matrix(path, element, compressed, byte_order, head).variable()
    return {head.name: variable} if variable else {}


def _parse_lines(variable: bytes, head: Head, byte_order: str) -> list[str]:
    tag = _parse_tag(variable, head.values_offset, byte_order)
    encoding = MI_TEXT[tag.type]
    if encoding in ("utf-16", "utf-32"):
        encoding += "-le" if byte_order == "<" else "-be"
    text = tag.data(variable).decode(encoding, "replace")
    codes = np.frombuffer(text.encode("utf-32-le"), "<u4")
    return matlab_text.lines_of(codes.reshape(-1, head.shape[-1]))


@attrs.frozen
class _Tag:
    """An element's data are `size` bytes from `start`, in the buffer that holds its tag."""

    type: int
    start: int
    size: int
    next_offset: int

    def data(self, buffer: bytes) -> bytes:
        return buffer[self.start : self.start + self.size]


def _parse_tag(buffer: bytes, offset: int, byte_order: str) -> _Tag:
    element_type, size = struct.unpack_from(byte_order + "II", buffer, offset)
    end = offset + TAG_BYTES
    # A small element has its size and its type in the tag's first word, and data in the second.
    small_size, small_type = divmod(element_type, 1 << 16)
    if small_size:
        return _Tag(small_type, start=offset + TAG_BYTES // 2, size=small_size, next_offset=end)
    padding = -size % TAG_BYTES
    return _Tag(element_type, start=end, size=size, next_offset=end + size + padding)


def _inflate(element: Extent, block_bytes: int) -> Iterator[bytes]:
    """What a compressed element holds, in blocks of at most `block_bytes`."""
    inflater = zlib.decompressobj()
    for offset in range(0, element.size, PACKED_BLOCK_BYTES):
        packed = element.read_bytes(offset, min(PACKED_BLOCK_BYTES, element.size - offset))
        while not inflater.eof:
            block = inflater.decompress(packed, block_bytes)
            if not block:
                break
            packed = inflater.unconsumed_tail
            yield block
    if not inflater.eof:
        raise ValueError("a compressed variable is incomplete")


@contextmanager
def _reporting_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (struct.error, zlib.error, ValueError, KeyError) as error:
        raise JamscopeError(f"{path} is a damaged MATLAB file ({error}): is it cut off?") from error

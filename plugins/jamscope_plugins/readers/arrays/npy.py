"""NumPy's .npy arrays, alone or in a .npz. Only a header is parsed, so no pickle is ever loaded."""

import io
import math
import struct
import tokenize
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import attrs
import numpy as np

from jamscope.plugin import JamscopeError
from jamscope_plugins.readers.arrays.variables import (
    MOST_VARIABLES,
    Part,
    Stored,
    Texts,
    Variable,
    as_texts,
    kind_of,
)
from jamscope_plugins.readers.extent import Extent
from jamscope_plugins.readers.unpacking import Unpacker

HEAD_BYTES = 1 << 14  # covers the longest header that NumPy accepts, of 10,000 characters
# A header is a Python literal, so a bad one can fail in any way that parsing Python can.
HEADER_ERRORS = (
    ValueError,
    TypeError,
    SyntaxError,
    RecursionError,
    MemoryError,
    tokenize.TokenError,
)
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)
# A zip member's own header ends with the lengths of its name and of its extra field.
MEMBER_HEADER = struct.Struct("<26xHH")


@attrs.frozen
class Header:
    """Its `shape` is in the file's order."""

    shape: tuple[int, ...]
    fortran_order: bool
    dtype: np.dtype
    data_offset: int

    @classmethod
    def parse(cls, name: object, head: bytes) -> "Header":
        stream = io.BytesIO(head)
        try:
            with warnings.catch_warnings(action="ignore"):
                major_version, _ = np.lib.format.read_magic(stream)
                if major_version == 1:
                    shape, fortran_order, dtype = np.lib.format.read_array_header_1_0(stream)
                else:
                    shape, fortran_order, dtype = np.lib.format.read_array_header_2_0(stream)
            if min(shape, default=0) < 0:
                raise ValueError("a negative size")
        except HEADER_ERRORS as error:
            raise JamscopeError(
                f"{name} is not a .npy array (a pickle is never opened): save it by np.save"
            ) from error
        stored_shape = shape[::-1] if fortran_order else shape
        return cls(stored_shape or (1,), fortran_order, dtype, data_offset=stream.tell())

    @classmethod
    def of(cls, path: Path) -> "Header":
        with path.open("rb") as file:
            return cls.parse(path, file.read(HEAD_BYTES))

    def variable(self, name: object, find_bytes: Callable[[], Extent]) -> Variable:
        """`find_bytes` gives those of the whole array, from its header on."""
        find_parts = partial(self._parts, name, find_bytes)
        if kind := kind_of(self.dtype):
            return Stored(
                shape=self.shape,
                kind=kind,
                backwards=self.fortran_order,
                find_parts=find_parts,
                dtype=self.dtype,
            )
        return Texts(math.prod(self.shape), partial(self._texts, find_parts))

    def _parts(self, name: object, find_bytes: Callable[[], Extent]) -> list[Part]:
        whole = find_bytes()
        count = math.prod(self.shape)
        if self.data_offset + count * self.dtype.itemsize > whole.size:
            raise JamscopeError(
                f"{name} is shorter than the {count:,} values that it claims: is it cut off?"
            )
        return [Part(whole.part(self.data_offset, count * self.dtype.itemsize), self.dtype)]

    def _texts(self, find_parts: Callable[[], list[Part]]) -> list[str]:
        if self.dtype.kind not in "US" or not self.dtype.itemsize:
            raise JamscopeError(f"they are {held_in(self.dtype)}: save them as y.astype(str)")
        [part] = find_parts()
        return as_texts(part.extent.read(0, self.dtype, math.prod(self.shape)))


def held_in(dtype: np.dtype) -> str:
    return "Python objects, which are never unpickled" if dtype.hasobject else str(dtype)


def variable_in(path: Path) -> Variable:
    return Header.of(path).variable(path, partial(Extent.whole, path))


def list_members(path: Path) -> dict[str, Variable]:
    """The arrays of a .npz, by name."""
    variables = {}
    unpacker = Unpacker(path)
    with _reporting_damage(path), zipfile.ZipFile(path) as archive:
        members = [member for member in archive.infolist() if member.filename.endswith(".npy")]
        if len(members) > MOST_VARIABLES:
            raise JamscopeError(
                f"{path} has over {MOST_VARIABLES:,} arrays, the limit: stack them in one"
            )
        for member in members:
            name = member.filename.removesuffix(".npy")
            with archive.open(member) as file:
                header = Header.parse(f"{path}: {name}", file.read(HEAD_BYTES))
            find_bytes = partial(_member_bytes, path, member, unpacker)
            variables[name] = header.variable(f"{path}: {name}", find_bytes)
    return variables


def _member_bytes(path: Path, member: zipfile.ZipInfo, unpacker: Unpacker) -> Extent:
    """Where they lie in the archive, unless they are compressed."""
    if member.compress_type == zipfile.ZIP_STORED:
        whole = Extent.whole(path)
        lengths = MEMBER_HEADER.unpack(whole.read_bytes(member.header_offset, MEMBER_HEADER.size))
        start = member.header_offset + MEMBER_HEADER.size + sum(lengths)
        return whole.part(start, min(member.file_size, whole.size - start))
    unpacker.check_room(member.file_size)
    with _reporting_damage(path), zipfile.ZipFile(path) as archive, archive.open(member) as file:
        return unpacker.unpack(file.read)


@contextmanager
def _reporting_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except ZIP_ERRORS as error:
        raise JamscopeError(f"{path} is a damaged .npz file ({error}): is it cut off?") from error

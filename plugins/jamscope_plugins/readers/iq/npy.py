"""NumPy's .npy files. Only the header is parsed, so a pickle in one is never loaded."""

import io
import math
import tokenize
import warnings
from pathlib import Path

import attrs
import numpy as np

from jamscope.plugin import IQRecording, JamscopeError, NotARecording, ReadOptions, SigMFSource
from jamscope_plugins.readers.iq.arrays import ArrayFile, ArrayPart, Layout, not_a_recording
from jamscope_plugins.readers.iq.flags import choose_rate, is_container, note_own_format
from jamscope_plugins.readers.iq.samples import Extent, sigmf_datatype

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
# The dtypes that SigMF has too, with the kind and the bits of one I or Q value.
SIGMF_VALUES = {
    "complex64": ("f", 32),
    "complex128": ("f", 64),
    "float32": ("f", 32),
    "float64": ("f", 64),
    "int8": ("i", 8),
    "int16": ("i", 16),
    "int32": ("i", 32),
    "uint8": ("u", 8),
    "uint16": ("u", 16),
    "uint32": ("u", 32),
}


@attrs.frozen
class _Header:
    shape: tuple[int, ...]
    fortran_order: bool
    dtype: np.dtype
    data_offset: int


@attrs.frozen
class NumPy:
    """A .npy array: complex, I and Q as N×2 or 2×N, or real-valued."""

    name = "npy"
    formats = ("npy",)
    gives = IQRecording
    ignores = ("columns", "variable")

    def accepts(self, path: Path, options: ReadOptions) -> bool:
        return is_container(path, options, "npy")

    def open(self, path: Path, options: ReadOptions) -> IQRecording:
        header = _read_header(path)
        note_own_format(path, options, self.name)
        dtype = header.dtype
        if dtype.kind not in "iufc":
            held = "Python objects, which are never unpickled" if dtype.hasobject else dtype
            raise NotARecording(f"{path} holds {held}: save the samples as complex64")
        stored_shape = header.shape[::-1] if header.fortran_order else header.shape
        layout = Layout.of(stored_shape, complex=dtype.kind == "c")
        if layout is None:
            raise not_a_recording(path, header.shape)

        data = Extent(path, header.data_offset, math.prod(header.shape) * dtype.itemsize)
        sample_bytes = range(data.offset, data.offset + data.size)
        if sample_bytes.stop > path.stat().st_size:
            raise JamscopeError(
                f"{path} is shorter than the {layout.count:,} samples that it claims: "
                "is it cut off?"
            )
        columns = layout.choose_columns(path, options)
        rate = choose_rate(path, options)

        source = None
        if not layout.planar and dtype.name in SIGMF_VALUES:
            kind, bits = SIGMF_VALUES[dtype.name]
            big_endian = dtype.str.startswith(">")
            datatype = sigmf_datatype(kind, bits, real=layout.real, big_endian=big_endian)
            source = SigMFSource.of(path, datatype, rate, sample_bytes, layout.channels)
        return IQRecording(
            str(path),
            rate,
            [range(layout.count)],
            ArrayFile([ArrayPart(data, dtype)], layout, columns, dtype),
            real=layout.real,
            shared=True,
            source=source,
        )


def _read_header(path: Path) -> _Header:
    with path.open("rb") as file:
        head = io.BytesIO(file.read(HEAD_BYTES))
    try:
        with warnings.catch_warnings(action="ignore"):
            major_version, _ = np.lib.format.read_magic(head)
            if major_version == 1:
                shape, fortran_order, dtype = np.lib.format.read_array_header_1_0(head)
            else:
                shape, fortran_order, dtype = np.lib.format.read_array_header_2_0(head)
    except HEADER_ERRORS as error:
        raise JamscopeError(
            f"{path} is not a .npy array (a pickle is never opened): save it by np.save"
        ) from error
    return _Header(shape, fortran_order, dtype, data_offset=head.tell())

"""NumPy's .npy files. Only the header is parsed, so a pickle in one is never loaded."""

import io
import math
import tokenize
import warnings
from pathlib import Path

import attrs
import numpy as np

from jamscope.plugin import IQRecording, JamscopeError, ReadOptions, SigMFSource
from jamscope_plugins.readers.iq.arrays import Columns, Shape, not_a_recording
from jamscope_plugins.readers.iq.flags import claims, rate_of
from jamscope_plugins.readers.iq.samples import Extent

RAILS = {"c8": "f32", "c16": "f64", "f4": "f32", "f8": "f64"} | {
    f"{k}{n}": f"{k}{8 * n}" for k in "iu" for n in (1, 2, 4)
}


@attrs.frozen
class NumPy:
    """A .npy array: complex, I and Q as N×2 or 2×N, or real-valued."""

    name = "npy"
    formats = ("npy",)
    gives = IQRecording

    def accepts(self, path: Path, options: ReadOptions) -> bool:
        return claims(path, options, "npy")

    def open(self, path: Path, options: ReadOptions) -> IQRecording:
        with path.open("rb") as file:
            head = io.BytesIO(file.read(1 << 14))
        try:
            with warnings.catch_warnings(action="ignore"):
                first = np.lib.format.read_magic(head)[0] == 1
                header = np.lib.format.read_array_header_1_0 if first else np.lib.format.read_array_header_2_0
                sizes, fortran, kind = header(head)
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError, tokenize.TokenError) as error:
            raise JamscopeError(f"{path} is not a .npy array (a pickle is never opened): save it by np.save") from error
        if kind.kind not in "iufc":
            held = "Python objects, which are never unpickled" if kind.hasobject else kind
            raise JamscopeError(f"{path} holds {held}: save the samples as complex64")
        if not (shape := Shape.of(sizes[::-1] if fortran else sizes, kind.kind == "c")):
            raise not_a_recording(path, sizes)
        inside = range(head.tell(), head.tell() + math.prod(sizes) * kind.itemsize)
        if inside.stop > path.stat().st_size:
            raise JamscopeError(f"{path} is shorter than the {shape.count:,} samples that it claims: is it cut off?")
        read = Columns([(Extent(path, inside.start, len(inside)), kind)], shape, shape.picks(path, options), kind)
        rate, stored = rate_of(path, options), None
        if not shape.planar and kind.str[1:] in RAILS:
            datatype = "cr"[shape.real] + RAILS[kind.str[1:]] + {"<": "_le", ">": "_be", "|": ""}[kind.str[0]]
            stored = SigMFSource.of(path, datatype, rate, inside, shape.width // len(read.picks))
        return IQRecording(str(path), rate, [range(shape.count)], read, real=shape.real, shared=True, source=stored)

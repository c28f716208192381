"""A reader for each kind of array file."""

from pathlib import Path

import attrs

from jamscope.plugin import (
    ExampleArray,
    IQRecording,
    JamscopeError,
    NotARecording,
    ReadOptions,
    SigMFSource,
)
from jamscope_plugins.readers.arrays import hdf5, mat5, npy
from jamscope_plugins.readers.arrays.choice import as_examples, open_variables
from jamscope_plugins.readers.arrays.examples import open_examples
from jamscope_plugins.readers.arrays.layout import Layout, not_a_recording
from jamscope_plugins.readers.arrays.names import Companions
from jamscope_plugins.readers.arrays.siblings import has_labels_beside, owner_of, siblings_of
from jamscope_plugins.readers.arrays.variables import Stored
from jamscope_plugins.readers.flags import choose_rate, is_container, note_own_format
from jamscope_plugins.readers.iq.samples import sigmf_datatype

# A MATLAB header ends with a version number and the letters MI, both in the writer's byte order.
VERSION_BYTES = slice(124, 128)
V5_MARKS = (b"\0\1IM", b"\1\0MI")
V73_MARK = b"\0\2IM"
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
class NumPy:
    """A .npy array: one recording, or an example a row, with its labels in a file beside it."""

    name = "npy"
    formats = ("npy",)
    gives = IQRecording
    ignores = ("variable",)

    def accepts(self, path: Path, options: ReadOptions) -> bool:
        return is_container(path, options, "npy")

    def open(self, path: Path, options: ReadOptions) -> IQRecording | ExampleArray:
        array = npy.variable_in(path)
        note_own_format(path, options, self.name)
        if owner := owner_of(path, array):
            raise NotARecording(f"{path} is no recording, and describes the examples in {owner}")
        if not isinstance(array, Stored):
            held = npy.held_in(npy.Header.of(path).dtype)
            raise NotARecording(f"{path} holds {held}: save the samples as complex64")
        layout = Layout.of(array)
        is_plain = layout and (layout.channels == 1 or options.channel is not None)
        may_be_one_example = 1 in array.shape[:-1] and has_labels_beside(path)
        if not is_plain or options.examples or may_be_one_example:
            siblings = siblings_of(path, options.columns)
            companions = Companions.of(path, path.stem, siblings, options.columns)
            if readings := as_examples(path, array, companions, options):
                return open_examples(path, readings, companions, options)
        if layout is None:
            raise not_a_recording(path, array)
        return _recording(path, array, layout, options)


@attrs.frozen
class NumPyArchive:
    """A .npz file, with one recording or an example a row."""

    name = "npz"
    formats = ("npz",)
    gives = IQRecording

    def accepts(self, path: Path, options: ReadOptions) -> bool:
        return is_container(path, options, "npz")

    def open(self, path: Path, options: ReadOptions) -> IQRecording | ExampleArray:
        note_own_format(path, options, self.name)
        return open_variables(path, npy.list_members(path), options)


@attrs.frozen
class Matlab:
    """A .mat file, v5 to v7.3, with one recording or an example a row. `fs` gives the rate."""

    name = "mat"
    formats = ("mat",)
    gives = IQRecording

    def accepts(self, path: Path, options: ReadOptions) -> bool:
        return is_container(path, options, "mat")

    def open(self, path: Path, options: ReadOptions) -> IQRecording | ExampleArray:
        with path.open("rb") as file:
            mark = file.read(mat5.FILE_HEADER_BYTES)[VERSION_BYTES]
        if mark in V5_MARKS:
            variables = mat5.list_variables(path, "<" if mark.endswith(b"IM") else ">")
        elif mark == V73_MARK:
            variables = hdf5.list_matlab_variables(path)
        else:
            raise JamscopeError(
                f"{path} is not a MATLAB file of v5 to v7.3: save it with save -v7 or -v7.3"
            )
        note_own_format(path, options, self.name)
        return open_variables(path, variables, options)


@attrs.frozen
class HDF5:
    """An HDF5 file, with one recording or an example a row. Attributes count as variables."""

    name = "hdf5"
    formats = ("h5", "hdf5")
    gives = IQRecording

    def accepts(self, path: Path, options: ReadOptions) -> bool:
        return any(is_container(path, options, name) for name in self.formats)

    def open(self, path: Path, options: ReadOptions) -> IQRecording | ExampleArray:
        note_own_format(path, options, *self.formats)
        return open_variables(path, hdf5.list_variables(path), options)


def _recording(path: Path, array: Stored, layout: Layout, options: ReadOptions) -> IQRecording:
    [part] = array.parts
    read = layout.choose_channel(path, options)
    rate = choose_rate(path, options)
    source = None
    if not layout.planar and part.dtype.name in SIGMF_VALUES:
        kind, bits = SIGMF_VALUES[part.dtype.name]
        big_endian = part.dtype.str.startswith(">")
        datatype = sigmf_datatype(kind, bits, real=layout.real, big_endian=big_endian)
        sample_bytes = range(part.extent.offset, part.extent.offset + part.extent.size)
        source = SigMFSource.of(path, datatype, rate, sample_bytes, layout.channels)
    stretches = [range(layout.count)]
    return IQRecording(
        str(path), rate, stretches, read, real=layout.real, shared=True, source=source
    )

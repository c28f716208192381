"""MATLAB's v7.3 format, which is HDF5. Only the file itself is read: no link is followed."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from jamscope.plugin import JamscopeError
from jamscope_plugins.readers.iq.arrays import Layout
from jamscope_plugins.readers.iq.unpacking import max_unpacked_bytes

MAX_CHUNK_BYTES = 256 << 20  # HDF5 unpacks a whole chunk to read any of it
CHUNK_CACHE_BYTES = 32 << 20  # so that a chunk is not unpacked again for every window
MAX_OPEN_FILES = 4  # however many recordings a folder has
COMPLEX_FIELDS = ("real", "imag")
TEXT_OR_LOGICAL_ATTRIBUTE = "MATLAB_int_decode"  # MATLAB stores both as integers, and marks them
DAMAGE_ERRORS = (OSError, KeyError, ValueError, TypeError, RuntimeError, OverflowError)


@attrs.frozen
class Dataset:
    """A numeric variable. Its `shape` is in the file's order."""

    path: Path
    name: str
    shape: tuple[int, ...]
    complex: bool

    def reader(self, layout: Layout, columns: list[int]) -> Callable[[int, int], np.ndarray]:
        with _reporting_damage(self.path):
            self._check_storage(_open_dataset(_open_file(self.path), self.name))
        return partial(self._read, layout, columns)

    def _check_storage(self, dataset: Any) -> None:
        if dataset.external or dataset.is_virtual:
            raise JamscopeError(
                f"{self.path} keeps its samples in other files, which are not opened"
            )
        file_size = self.path.stat().st_size
        allowed_bytes = max_unpacked_bytes(file_size) if dataset.compression else file_size
        claimed_bytes = math.prod(self.shape) * dataset.dtype.itemsize
        chunk_bytes = math.prod(dataset.chunks or ()) * dataset.dtype.itemsize
        if claimed_bytes > allowed_bytes or chunk_bytes > MAX_CHUNK_BYTES:
            raise JamscopeError(
                f"{self.path} claims {claimed_bytes:,} bytes of samples, far more than it holds"
            )

    def _read(self, layout: Layout, columns: list[int], start: int, count: int) -> np.ndarray:
        """(count, columns), or (count, 2) where real and imaginary values are fields."""
        spans = [slice(start, start + count), slice(columns[0], columns[-1] + 1)]
        in_file_order = iter(spans[::-1] if layout.planar else spans)
        selection = tuple(next(in_file_order) if size > 1 else slice(None) for size in self.shape)
        with _reporting_damage(self.path):
            block = _open_dataset(_open_file(self.path), self.name)[selection]
        values = block.reshape(-1, count).T if layout.planar else np.reshape(block, (count, -1))
        if values.dtype.names:
            return np.hstack([values[field] for field in values.dtype.names])
        return values


def list_variables(path: Path) -> dict[str, Dataset]:
    """The numeric variables, by name."""
    import h5py

    variables = {}
    with _reporting_damage(path):
        file = _open_file(path)
        for name in file:
            if not isinstance(file.get(name, getlink=True), h5py.HardLink):
                continue
            node = file[name]
            if isinstance(node, h5py.Dataset) and _is_numeric(node):
                is_complex = node.dtype.kind == "c" or node.dtype.names == COMPLEX_FIELDS
                variables[str(name)] = Dataset(path, name, node.shape, is_complex)
    return variables


def _is_numeric(dataset: Any) -> bool:
    dtype = dataset.dtype["real"] if dataset.dtype.names == COMPLEX_FIELDS else dataset.dtype
    if dtype.kind not in "iufc" or dataset.shape is None:
        return False
    return TEXT_OR_LOGICAL_ATTRIBUTE not in dataset.attrs


def _open_file(path: Path) -> Any:
    return _open_version(path.absolute(), path.stat().st_mtime_ns)


@lru_cache(MAX_OPEN_FILES)
def _open_version(path: Path, modified_ns: int) -> Any:
    """The time is part of the cache's key, so that a file is opened again once it has changed."""
    import h5py

    return h5py.File(path, "r", locking=False, rdcc_nbytes=CHUNK_CACHE_BYTES)


@lru_cache(MAX_OPEN_FILES)
def _open_dataset(file: Any, name: str) -> Any:
    """A dataset is kept open for the sake of its cache of unpacked chunks."""
    return file[name]


@contextmanager
def _reporting_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except DAMAGE_ERRORS as error:
        raise JamscopeError(
            f"{path} is a damaged MATLAB v7.3 file ({error}): is it cut off?"
        ) from error

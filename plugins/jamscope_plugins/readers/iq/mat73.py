"""MATLAB's v7.3 format, which is HDF5. Only what lies in the file itself is read: no link is followed."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from jamscope.plugin import JamscopeError
from jamscope_plugins.readers.iq.arrays import Shape
from jamscope_plugins.readers.iq.unpacking import ANY_SIZE, MOST_GROWTH

MOST_CHUNK_BYTES = 256 << 20


@attrs.frozen
class Dataset:
    path: Path
    name: str
    sizes: tuple[int, ...]
    complex: bool

    def reader(self, shape: Shape, picks: list[int]) -> Callable[[int, int], np.ndarray]:
        with _reading(self.path):
            data, size = _dataset(_open(self.path), self.name), self.path.stat().st_size
            claimed, chunk = (math.prod(each) * data.dtype.itemsize for each in (self.sizes, data.chunks or ()))
            if data.external or data.is_virtual:
                raise JamscopeError(f"{self.path} keeps its samples in other files, which are not opened")
            if claimed > (max(ANY_SIZE, MOST_GROWTH * size) if data.compression else size) or chunk > MOST_CHUNK_BYTES:
                raise JamscopeError(f"{self.path} claims {claimed:,} bytes of samples, far more than it holds")
        return partial(self._read, shape, picks)

    def _read(self, shape: Shape, picks: list[int], start: int, count: int) -> np.ndarray:
        with _reading(self.path):
            block = _dataset(_open(self.path), self.name)[
                tuple(np.s_[start : start + count] if n == shape.count else np.s_[:] for n in self.sizes)
            ]
        values = (block.reshape(-1, count).T if shape.planar else np.reshape(block, (count, -1)))[:, picks]
        return np.hstack([values[part] for part in values.dtype.names]) if values.dtype.names else values


def variables(path: Path) -> dict[str, Dataset]:
    import h5py

    found = {}
    with _reading(path):
        file = _open(path)
        for name in file:
            if isinstance(file.get(name, getlink=True), h5py.HardLink) and isinstance(data := file[name], h5py.Dataset):
                kind = data.dtype["real"] if data.dtype.names == ("real", "imag") else data.dtype
                if kind.kind in "iufc" and data.shape is not None and not _is_text(data):
                    found[str(name)] = Dataset(path, name, data.shape, kind.kind == "c" or bool(data.dtype.names))
    return found


def _open(path: Path) -> Any:
    return _file(path.absolute(), path.stat().st_mtime_ns)


@lru_cache(4)
def _file(path: Path, changed: int) -> Any:
    """Only a few stay open, however many recordings a folder has."""
    import h5py

    return h5py.File(path, "r", locking=False, rdcc_nbytes=32 << 20)


@lru_cache(4)
def _dataset(file: Any, name: str) -> Any:
    """Kept, for the sake of its cache of unpacked chunks."""
    return file[name]


def _is_text(data: Any) -> bool:
    """MATLAB marks its characters and logicals, which it stores as integers."""
    return "MATLAB_int_decode" in data.attrs


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, KeyError, ValueError, TypeError, RuntimeError, OverflowError) as error:
        raise JamscopeError(f"{path} is a damaged MATLAB v7.3 file ({error}): is it cut off?") from error

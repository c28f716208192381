"""HDF5, which is also MATLAB's v7.3. Only the file itself is read: no link is followed."""

import math
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from jamscope.plugin import JamscopeError
from jamscope_plugins.readers.arrays import matlab_text
from jamscope_plugins.readers.arrays.variables import (
    MOST_VARIABLES,
    Box,
    Held,
    Kind,
    Numbers,
    Texts,
    Variable,
    as_texts,
    kind_of,
)
from jamscope_plugins.readers.unpacking import max_unpacked_bytes

MAX_CHUNK_BYTES = 256 << 20  # HDF5 unpacks a whole chunk to read any of it
# So that a chunk is not unpacked again for every window. The slots are a prime number, and many
# more than the chunks that fit, as HDF5 advises.
CHUNK_CACHE_BYTES, CHUNK_CACHE_SLOTS = 32 << 20, 100_003
MAX_OPEN_FILES = 4  # however many recordings a folder has
COMPLEX_FIELDS = (("real", "imag"), ("re", "im"), ("r", "i"), ("i", "q"))
DAMAGE_ERRORS = (OSError, KeyError, ValueError, TypeError, RuntimeError, OverflowError)


@attrs.frozen(kw_only=True)
class Dataset(Numbers):
    path: Path
    name: str

    def __attrs_post_init__(self) -> None:
        weakref.finalize(self, _close_files)

    def check(self) -> None:
        with _reporting_damage(self.path):
            _check_storage(self.path, self._dataset)

    def read(self, box: Box) -> np.ndarray:
        with _reporting_damage(self.path):
            dataset = self._dataset
            values = dataset[tuple(box)] if dataset.shape else np.atleast_1d(dataset[()])
        if values.dtype.names:
            return np.stack([values[field] for field in values.dtype.names], axis=-1)
        return np.asarray(values[..., None])

    def is_quick_along(self, axis: int) -> bool:
        dataset = self._dataset
        if dataset.chunks is None:
            return super().is_quick_along(axis)
        step_bytes = self.size // self.shape[axis] * dataset.dtype.itemsize
        steps = dataset.chunks[axis]
        return bool(steps == 1 or 2 * steps * step_bytes <= CHUNK_CACHE_BYTES)

    @property
    def _dataset(self) -> Any:
        return _open_dataset(_open_file(self.path), self.name)


def list_variables(path: Path) -> dict[str, Variable]:
    """The data sets of every group, and all attributes, by their paths."""
    variables: dict[str, Variable] = {}
    with _reporting_damage(path):
        file = _open_file(path)
        for name, node in [("", file), *_nodes(path, file, nested=True)]:
            for attribute, value in _attributes(node).items():
                variables.setdefault(f"{name}/{attribute}".lstrip("/"), value)
            if variable := _variable(path, name, node):
                variables[name] = variable
    return variables


def list_matlab_variables(path: Path) -> dict[str, Variable]:
    """Those outside any struct, by name."""
    with _reporting_damage(path):
        nodes = _nodes(path, _open_file(path), nested=False)
        variables = {name: _matlab_variable(path, name, node) for name, node in nodes}
    return {name: variable for name, variable in variables.items() if variable}


def _nodes(path: Path, file: Any, nested: bool) -> list[tuple[str, Any]]:
    """The groups and data sets, each once, with their paths."""
    import h5py

    nodes: list[tuple[str, Any]] = []
    groups = [("", file)]
    seen = {file.id}
    while groups:
        prefix, group = groups.pop(0)
        for name in group:
            if not isinstance(group.get(name, getlink=True), h5py.HardLink):
                continue
            node = group[name]
            nodes.append((f"{prefix}{name}", node))
            if len(nodes) > MOST_VARIABLES:
                raise JamscopeError(
                    f"{path} has over {MOST_VARIABLES:,} variables, the limit: stack them in one"
                )
            if nested and isinstance(node, h5py.Group) and node.id not in seen:
                seen.add(node.id)
                groups.append((f"{prefix}{name}/", node))
    return nodes


def _variable(path: Path, name: str, node: Any) -> Variable | None:
    import h5py

    if not isinstance(node, h5py.Dataset) or node.shape is None:
        return None
    if kind := _kind(node.dtype):
        return Dataset(shape=node.shape or (1,), kind=kind, path=path, name=name)
    if h5py.check_string_dtype(node.dtype):
        return Texts(node.size, partial(_texts, path, node))
    return None


def _matlab_variable(path: Path, name: str, node: Any) -> Variable | None:
    import h5py

    if not isinstance(node, h5py.Dataset) or not node.shape or "MATLAB_empty" in node.attrs:
        return None
    if "MATLAB_object_decode" in node.attrs:
        return Texts(None, matlab_text.refuse_objects)
    matlab_class = _matlab_class(node)
    if matlab_class == "cell":
        return Texts(node.size, partial(_cell_texts, path, node))
    if matlab_class == "char":
        return Texts(node.shape[-1], lambda: matlab_text.lines_of(_whole(path, node)))
    kind = "logical" if matlab_class == "logical" else _kind(node.dtype)
    return kind and Dataset(shape=node.shape, kind=kind, backwards=True, path=path, name=name)


def _matlab_class(node: Any) -> str:
    return "".join(as_texts(np.asarray(node.attrs.get("MATLAB_class", ""))))


def _kind(dtype: np.dtype) -> Kind | None:
    if dtype.names is None:
        return kind_of(dtype)
    is_pair = tuple(name.lower() for name in dtype.names) in COMPLEX_FIELDS
    is_real = all(kind_of(dtype[name]) == "real" for name in dtype.names)
    return "complex" if is_pair and is_real else None


def _attributes(node: Any) -> dict[str, Variable]:
    variables: dict[str, Variable] = {}
    for name, value in node.attrs.items():
        array = np.atleast_1d(value)
        if kind := kind_of(array.dtype):
            variables[name] = Held(shape=array.shape, kind=kind, array=array)
        else:
            variables[name] = Texts(array.size, partial(as_texts, array))
    return variables


def _texts(path: Path, dataset: Any) -> list[str]:
    return as_texts(_whole(path, dataset))


def _cell_texts(path: Path, cells: Any) -> list[str]:
    texts = []
    with _reporting_damage(path):
        for reference in _whole(path, cells).ravel():
            cell = cells.file[reference]
            if "MATLAB_empty" in cell.attrs:
                texts.append("")
            elif _matlab_class(cell) == "char":
                texts.append("".join(matlab_text.lines_of(_whole(path, cell))))
            else:
                raise matlab_text.not_all_text()
    return texts


def _whole(path: Path, dataset: Any) -> np.ndarray:
    with _reporting_damage(path):
        _check_storage(path, dataset)
        return np.asarray(dataset[()])


def _check_storage(path: Path, dataset: Any) -> None:
    if dataset.external or dataset.is_virtual:
        raise JamscopeError(f"{path} keeps its samples in other files, which are not opened")
    file_size = path.stat().st_size
    allowed_bytes = max_unpacked_bytes(file_size) if dataset.compression else file_size
    claimed_bytes = math.prod(dataset.shape) * dataset.dtype.itemsize
    chunk_bytes = math.prod(dataset.chunks or ()) * dataset.dtype.itemsize
    if claimed_bytes > allowed_bytes or chunk_bytes > MAX_CHUNK_BYTES:
        raise JamscopeError(
            f"{path} claims {claimed_bytes:,} bytes of samples, far more than it holds"
        )


def _open_file(path: Path) -> Any:
    return _open_version(path.absolute(), path.stat().st_mtime_ns)


@lru_cache(MAX_OPEN_FILES)
def _open_version(path: Path, modified_ns: int) -> Any:
    """The time is part of the cache's key, so that a file is opened again once it has changed."""
    import h5py

    cache = {"rdcc_nbytes": CHUNK_CACHE_BYTES, "rdcc_nslots": CHUNK_CACHE_SLOTS}
    return h5py.File(path, "r", locking=False, **cache)


@lru_cache(MAX_OPEN_FILES)
def _open_dataset(file: Any, name: str) -> Any:
    """A dataset is kept open for the sake of its cache of unpacked chunks."""
    return file[name]


def _close_files() -> None:
    """HDF5 lets a process write no file that it has open. Any still in use is opened again."""
    _open_dataset.cache_clear()
    _open_version.cache_clear()


@contextmanager
def _reporting_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except DAMAGE_ERRORS as error:
        kind = "MATLAB v7.3" if path.suffix.lower() == ".mat" else "HDF5"
        raise JamscopeError(f"{path} is a damaged {kind} file ({error}): is it cut off?") from error

"""Saving windows as one array file, with an example in each row."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from jamscope.contracts.data import Example
from jamscope.io.spool import Spool
from jamscope.io.writing import creating, naming
from jamscope.types.errors import JamscopeError
from jamscope.types.window import Window

Variables = Mapping[str, Any]
MOST_MATLAB_BYTES = (2 << 30) - 1024  # a variable of its v5 format, less its header


def is_array_file(path: Path) -> bool:
    return path.suffix.lower() in _SAVERS and not path.is_dir()


def write_array(examples: Iterable[Example], path: Path) -> int:
    """`X`, the labels `y`, the rate `fs`, and each drawn value. Returns the number of examples.

    Where their lengths differ, zeros fill the rows, and `length` has each one's own.
    It writes within a draft folder.
    """
    rows = Spool[np.ndarray]()
    lengths, labels, parameters = [], [], []
    for example in examples:
        if not isinstance(example, Window):
            raise JamscopeError("only IQ examples go in an array file: name a folder as --out")
        rows.append(example.samples)
        lengths.append(len(example))
        labels.append(example.targets["label"])
        parameters.append(example.parameters)

    names = dict.fromkeys(name for own in parameters for name in own)
    columns = {name: np.array([own.get(name, np.nan) for own in parameters]) for name in names}
    rates = columns.pop("rate")
    columns["fs"] = rates if np.ptp(rates) else rates[0]
    if len(set(lengths)) > 1:
        columns["length"] = np.array(lengths)

    scratch = path.with_name("rows")
    shape = (len(lengths), max(lengths))
    with creating(scratch) as file:
        for samples in rows:
            file.write(np.pad(samples, (0, shape[1] - len(samples))).astype("<c8").tobytes())
    variables = {"X": np.memmap(scratch, "<c8", "r", shape=shape), "y": np.array(labels), **columns}
    with naming(path):
        _SAVERS[path.suffix.lower()](path, variables)
    del variables  # Windows deletes no file that is still mapped
    scratch.unlink()
    return len(lengths)


def _save_npy(path: Path, variables: Variables) -> None:
    """A .npy file holds one array, so the others go beside it: set_y.npy for set.npy."""
    for name, values in variables.items():
        with creating(path if name == "X" else path.with_name(f"{path.stem}_{name}.npy")) as file:
            np.save(file, values)


def _save_npz(path: Path, variables: Variables) -> None:
    with creating(path) as file:
        np.savez(file, **variables)


def _save_matlab(path: Path, variables: Variables) -> None:
    import scipy.io

    if variables["X"].nbytes > MOST_MATLAB_BYTES:
        raise JamscopeError(
            "the examples take over 2 GB, the limit of a .mat file: "
            "name a .h5 file, which MATLAB's h5read takes"
        )
    cells = {name: values.astype(object) for name, values in variables.items() if _is_text(values)}
    with creating(path) as file:
        scipy.io.savemat(file, {**variables, **cells}, oned_as="column")


def _save_hdf5(path: Path, variables: Variables) -> None:
    import h5py

    with h5py.File(path, "x") as file:
        for name, values in variables.items():
            file[name] = values.astype(h5py.string_dtype()) if _is_text(values) else values


def _is_text(values: np.ndarray) -> bool:
    return values.dtype.kind == "U"


_SAVERS: dict[str, Callable[[Path, Variables], None]] = {
    ".npy": _save_npy,
    ".npz": _save_npz,
    ".mat": _save_matlab,
    ".h5": _save_hdf5,
    ".hdf5": _save_hdf5,
}

"""MATLAB's .mat files: which variable is the recording, and which its rate."""

import logging
import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Protocol

import attrs
import numpy as np

from jamscope.plugin import (
    HIGHEST_HZ,
    IQRecording,
    JamscopeError,
    NotARecording,
    ReadOptions,
    suggest,
)
from jamscope_plugins.readers.iq import mat5, mat73
from jamscope_plugins.readers.iq.arrays import MAX_CHANNELS, MIN_SAMPLES, Layout, not_a_recording
from jamscope_plugins.readers.iq.flags import (
    choose_channel,
    choose_rate,
    is_container,
    note_own_format,
)
from jamscope_plugins.readers.iq.snapshots import Snapshots, snapshot_layout

log = logging.getLogger(__name__)
# The header ends with a version number and the letters MI, both in the writer's byte order.
VERSION_BYTES = slice(124, 128)
V5_MARKS = (b"\0\1IM", b"\1\0MI")
V73_MARK = b"\0\2IM"

# In lower case, and without underscores.
RATE_NAMES = ("fs", "samplerate", "samplingrate", "samprate", "rate")
CENTRE_NAMES = ("fc", "centerfrequency", "centrefrequency", "centerfreq")
PROBES = 8  # places in which a real vector is looked at
MAX_LISTED_NAMES = 20  # in a message
SCALAR = Layout(count=1, width=1, planar=False, complex=False)


class Variable(Protocol):
    """A numeric array, not yet read. Its `shape` is in the file's order: MATLAB's, backwards."""

    @property
    def shape(self) -> Sequence[int]: ...

    @property
    def complex(self) -> bool: ...

    def reader(self, layout: Layout, columns: list[int]) -> Callable[[int, int], np.ndarray]: ...


@attrs.frozen
class Matlab:
    """A .mat file, v5 to v7.3, with samples as a row or a column. A scalar `fs` gives the rate."""

    name = "mat"
    formats = ("mat",)
    gives = IQRecording
    ignores = ("columns",)

    def accepts(self, path: Path, options: ReadOptions) -> bool:
        return is_container(path, options, "mat")

    def open(self, path: Path, options: ReadOptions) -> IQRecording:
        variables = _list_variables(path)
        note_own_format(path, options, self.name)
        name = _choose_samples(path, variables, options.variable)
        variable = variables[name]
        rate = choose_rate(path, options, _find_frequency(variables, RATE_NAMES))
        centre = _find_frequency(variables, CENTRE_NAMES)
        layout = Layout.of(variable.shape, variable.complex)
        if layout is None:
            choose_channel(path, options, channels=1)  # refuses any channel but the first
            return _open_snapshots(path, name, variables, rate, centre)
        read = variable.reader(layout, layout.choose_columns(path, options))
        if layout.real and _never_falls(read, layout.count):
            raise NotARecording(f"{path}: {name} only rises, as times or labels do: no signal")
        log.info("%s: reading the variable %s", path, name)
        return IQRecording(
            str(path), rate, [range(layout.count)], read, centres=[centre], real=layout.real
        )


def _open_snapshots(
    path: Path, name: str, variables: Mapping[str, Variable], rate: float, centre: float | None
) -> IQRecording:
    variable = variables[name]
    vectors = [other for other in variables.values() if not _is_matrix(other)]
    lengths = {max(vector.shape, default=1) for vector in vectors}
    layout = snapshot_layout(f"{path}: {name}", variable.shape, variable.complex, lengths)
    message = "%s: reading the variable %s, as %d examples of %d samples, end to end"
    log.info(message, path, name, layout.width, layout.count)
    snapshots = Snapshots(layout, partial(variable.reader, layout))
    stretches = snapshots.stretches
    return IQRecording(
        str(path),
        rate,
        stretches,
        snapshots,
        centres=[centre] * len(stretches),
        real=not layout.complex,
        skips=[(stretch.start, math.inf) for stretch in stretches[1:]],
    )


def _never_falls(read: Callable[[int, int], np.ndarray], count: int) -> bool:
    starts = np.linspace(0, count - MIN_SAMPLES, PROBES, dtype=int).tolist()
    probes = [read(start, MIN_SAMPLES)[:, 0] for start in starts]
    has_risen = probes[-1][-1] > probes[0][0]
    return has_risen and all((probe[1:] >= probe[:-1]).all() for probe in probes)


def _list_variables(path: Path) -> Mapping[str, Variable]:
    with path.open("rb") as file:
        mark = file.read(mat5.FILE_HEADER_BYTES)[VERSION_BYTES]
    if mark in V5_MARKS:
        return mat5.list_variables(path, byte_order="<" if mark.endswith(b"IM") else ">")
    if mark == V73_MARK:
        return mat73.list_variables(path)
    raise JamscopeError(
        f"{path} is not a MATLAB file of v5 to v7.3: save it with save -v7 or -v7.3"
    )


def _choose_samples(path: Path, variables: Mapping[str, Variable], wanted: str | None) -> str:
    layouts = {name: Layout.of(array.shape, array.complex) for name, array in variables.items()}
    matrices = [name for name, variable in variables.items() if _is_matrix(variable)]
    vectors = {name: layout for name, layout in layouts.items() if layout}
    if wanted:
        if wanted not in variables:
            hint = suggest(wanted, [*vectors, *matrices])
            raise JamscopeError(f"{path} has no numeric variable {wanted}; {hint}")
        if wanted not in (*vectors, *matrices):
            raise not_a_recording(f"{path}: {wanted}", variables[wanted].shape[::-1])
        return wanted

    # Real numbers as many as the samples or a matrix's rows are their times or their labels.
    iq_lengths = {layout.count for layout in vectors.values() if not layout.real}
    matrix_lengths = {size for name in matrices for size in variables[name].shape}
    candidates = [
        name
        for name, layout in vectors.items()
        if layout.complex or layout.count not in matrix_lengths
        if not layout.real or layout.count not in iq_lengths
    ]
    if not any(layout.complex for layout in vectors.values()):  # else a matrix is its picture
        candidates += matrices
    if len(candidates) > 1:
        names = ", ".join(candidates[:MAX_LISTED_NAMES])
        raise JamscopeError(f"{path} has several recordings, {names}: pass --variable with one")
    if not candidates:
        raise NotARecording(
            f"{path} holds no samples: save them as a variable of their own, outside any struct"
        )
    return candidates[0]


def _is_matrix(variable: Variable) -> bool:
    """With too many columns, either way, for them to be channels."""
    return sum(size > MAX_CHANNELS for size in variable.shape) >= 2


def _find_frequency(variables: Mapping[str, Variable], names: Sequence[str]) -> float | None:
    """In Hz, from the real scalar whose name comes first in `names`."""
    scalars = {
        name.lower().replace("_", ""): variable
        for name, variable in variables.items()
        if all(size == 1 for size in variable.shape) and not variable.complex
    }
    for name in names:
        if name in scalars:
            frequency = float(scalars[name].reader(SCALAR, [0])(0, 1)[0, 0])
            return frequency if 0 < frequency < HIGHEST_HZ else None
    return None

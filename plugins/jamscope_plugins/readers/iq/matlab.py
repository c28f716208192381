"""MATLAB's .mat files: which variable is the recording, and which its rate."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Protocol

import attrs
import numpy as np

from jamscope.plugin import IQRecording, JamscopeError, ReadOptions, suggest
from jamscope_plugins.readers.iq import mat5, mat73
from jamscope_plugins.readers.iq.arrays import Layout, not_a_recording
from jamscope_plugins.readers.iq.flags import choose_rate, is_container

# The header ends with a version number and the letters MI, both in the writer's byte order.
VERSION_BYTES = slice(124, 128)
V5_MARKS = (b"\0\1IM", b"\1\0MI")
V73_MARK = b"\0\2IM"

# In lower case, and without underscores.
RATE_NAMES = ("fs", "samplerate", "samplingrate", "samprate", "rate")
CENTRE_NAMES = ("fc", "centerfrequency", "centrefrequency", "centerfreq")
MAX_FREQUENCY_HZ = 1e12  # a larger scalar is neither a receiver's rate nor its centre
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

    def accepts(self, path: Path, options: ReadOptions) -> bool:
        return is_container(path, options, "mat")

    def open(self, path: Path, options: ReadOptions) -> IQRecording:
        variables = _list_variables(path)
        name, layout = _choose_samples(path, variables, options.variable)
        rate = choose_rate(path, options, _find_frequency(variables, RATE_NAMES))
        centre = _find_frequency(variables, CENTRE_NAMES)
        read = variables[name].reader(layout, layout.choose_columns(path, options))
        return IQRecording(
            str(path), rate, [range(layout.count)], read, centres=[centre], real=layout.real
        )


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


def _choose_samples(
    path: Path, variables: Mapping[str, Variable], wanted: str | None
) -> tuple[str, Layout]:
    layouts = {}
    for name, variable in variables.items():
        layout = Layout.of(variable.shape, variable.complex)
        if layout is not None:
            layouts[name] = layout

    if wanted:
        if wanted not in variables:
            hint = suggest(wanted, layouts)
            raise JamscopeError(f"{path} has no numeric variable {wanted}; {hint}")
        if wanted not in layouts:
            raise not_a_recording(f"{path}: {wanted}", variables[wanted].shape[::-1])
        return wanted, layouts[wanted]

    # A real vector as long as I and Q is their time axis, more likely than not.
    iq_lengths = {layout.count for layout in layouts.values() if not layout.real}
    candidates = {
        name: layout
        for name, layout in layouts.items()
        if not (layout.real and layout.count in iq_lengths)
    }
    if len(candidates) > 1:
        names = ", ".join(list(candidates)[:MAX_LISTED_NAMES])
        raise JamscopeError(f"{path} has several recordings, {names}: pass --variable with one")
    if not candidates:
        raise JamscopeError(
            f"{path} has no vector of samples: "
            "save one as a variable of its own, outside any struct"
        )
    return candidates.popitem()


def _find_frequency(variables: Mapping[str, Variable], names: Sequence[str]) -> float | None:
    """In Hz, from the first real scalar that has one of these names."""
    for name, variable in variables.items():
        is_real_scalar = all(size == 1 for size in variable.shape) and not variable.complex
        if is_real_scalar and name.lower().replace("_", "") in names:
            read = variable.reader(SCALAR, [0])
            frequency = float(read(0, 1)[0, 0])
            return frequency if 0 < frequency < MAX_FREQUENCY_HZ else None
    return None

"""MATLAB's .mat files: which variable is the recording, and which its rate."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol

import attrs
import numpy as np

from jamscope.plugin import IQRecording, JamscopeError, ReadOptions, suggest
from jamscope_plugins.readers.iq import mat5, mat73
from jamscope_plugins.readers.iq.arrays import Shape, not_a_recording
from jamscope_plugins.readers.iq.flags import claims, rate_of

RATES = ("fs", "samplerate", "samplingrate", "samprate", "rate")
CENTRES = ("fc", "centerfrequency", "centrefrequency", "centerfreq")


class Variable(Protocol):
    """A numeric array, not yet read. Its `sizes` are in the file's order, which is MATLAB's backwards."""

    @property
    def sizes(self) -> Sequence[int]: ...

    @property
    def complex(self) -> bool: ...

    def reader(self, shape: Shape, picks: list[int]) -> Callable[[int, int], np.ndarray]: ...


@attrs.frozen
class Matlab:
    """A .mat file, v5 to v7.3, with the samples as a row or a column. A scalar `fs` gives the rate."""

    name = "mat"
    formats = ("mat",)
    gives = IQRecording

    def accepts(self, path: Path, options: ReadOptions) -> bool:
        return claims(path, options, "mat")

    def open(self, path: Path, options: ReadOptions) -> IQRecording:
        with path.open("rb") as file:
            version = file.read(128)[124:]
        if version not in (b"\0\1IM", b"\1\0MI", b"\0\2IM"):
            raise JamscopeError(f"{path} is not a MATLAB file of v5 to v7.3: save it with save -v7 or -v7.3")
        variables: dict[str, Variable] = {**(mat73.variables(path) if version[1] == 2 else mat5.variables(path))}
        name, shape = _samples(path, variables, options.variable)
        rate, centre = rate_of(path, options, _scalar(variables, RATES)), _scalar(variables, CENTRES)
        read = variables[name].reader(shape, shape.picks(path, options))
        return IQRecording(str(path), rate, [range(shape.count)], read, centres=[centre], real=shape.real)


def _samples(path: Path, variables: dict[str, Variable], wanted: str | None) -> tuple[str, Shape]:
    fitting = {name: shape for name, each in variables.items() if (shape := Shape.of(each.sizes, each.complex))}
    if wanted:
        if wanted not in variables:
            raise JamscopeError(f"{path} has no numeric variable {wanted}; {suggest(wanted, fitting)}")
        if wanted not in fitting:
            raise not_a_recording(f"{path}: {wanted}", variables[wanted].sizes[::-1])
        return wanted, fitting[wanted]
    # A real vector as long as I and Q is their time axis, more likely than not.
    lengths = {shape.count for shape in fitting.values() if not shape.real}
    fitting = {name: shape for name, shape in fitting.items() if not (shape.real and shape.count in lengths)}
    if len(fitting) > 1:
        raise JamscopeError(f"{path} has several recordings, {', '.join(list(fitting)[:20])}: pass --variable with one")
    if not fitting:
        raise JamscopeError(f"{path} has no vector of samples: save one as a variable of its own, outside any struct")
    return fitting.popitem()


def _scalar(variables: dict[str, Variable], names: Sequence[str]) -> float | None:
    for name, each in variables.items():
        if name.lower().replace("_", "") in names and set(each.sizes) <= {1} and not each.complex:
            value = float(each.reader(Shape(1, 1, False, False), [0])(0, 1)[0, 0])
            return value if 0 < value < 1e12 else None
    return None

"""The arrays in a file, before they are read."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Literal

import attrs
import numpy as np

from jamscope_plugins.readers.extent import Extent

Box = Sequence[slice]  # one for each axis, in the file's order
Kind = Literal["real", "complex", "logical"]
MOST_VARIABLES = 10_000  # in a file, so that one of empty elements is refused quickly


@attrs.frozen(kw_only=True)
class Numbers:
    """Its `shape` is in the file's order, the slowest axis first.

    If it is stored `backwards`, as MATLAB's are, its owner sees the axes in the opposite order.
    """

    shape: tuple[int, ...]
    kind: Kind
    backwards: bool = False

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def axes(self) -> list[int]:
        """Those that are longer than 1, in its owner's order."""
        axes = [axis for axis, size in enumerate(self.shape) if size != 1]
        return axes[::-1] if self.backwards else axes

    def __str__(self) -> str:
        return "×".join(map(str, self.shape[::-1] if self.backwards else self.shape))

    def check(self) -> None:
        """Raises if it is damaged, or past a limit."""

    def read(self, box: Box) -> np.ndarray:
        """With one more axis at the end: of 2 if real and imaginary values lie apart, or else 1."""
        raise NotImplementedError

    def is_quick_along(self, axis: int) -> bool:
        """Whether one step of this axis can be read without much of the others."""
        return math.prod(self.shape[:axis]) <= 2  # I and Q may come first

    def part(self, spans: Mapping[int, slice], order: Sequence[int]) -> np.ndarray:
        """Those spans of some axes. The axes in `order` come first, and the rest are merged."""
        values = self.read([spans.get(axis, slice(None)) for axis in range(len(self.shape))])
        values = np.moveaxis(values, order, range(len(order)))
        return values.reshape(*values.shape[: len(order)], -1)

    def values(self) -> np.ndarray:
        """All of a real array, in a row."""
        self.check()
        return self.part({}, self.axes).ravel()


@attrs.frozen
class Texts:
    """So many names, if that is known. `read` raises JamscopeError where they cannot be read."""

    size: int | None
    read: Callable[[], list[str]]


Variable = Numbers | Texts


@attrs.frozen(kw_only=True)
class Held(Numbers):
    """A small array that is in memory."""

    array: np.ndarray

    def read(self, box: Box) -> np.ndarray:
        return self.array[tuple(box)][..., None]


@attrs.frozen
class Part:
    """The bytes of a whole array, or of only its real or its imaginary values."""

    extent: Extent
    dtype: np.dtype


@attrs.frozen(kw_only=True)
class Stored(Numbers):
    """Values end to end on disk, once `find_parts` has unpacked any that are compressed.

    They are read as `dtype`, which may be wider than the parts: MATLAB stores whole numbers in the
    smallest type that holds them.
    """

    find_parts: Callable[[], Sequence[Part]]
    dtype: np.dtype

    @cached_property
    def parts(self) -> Sequence[Part]:
        return self.find_parts()

    def check(self) -> None:
        _ = self.parts

    def read(self, box: Box) -> np.ndarray:
        spans = [range(size)[span] for size, span in zip(self.shape, box, strict=True)]
        firsts, length = _runs(self.shape, spans)
        by_part = [part.extent.read_runs(firsts, part.dtype, length) for part in self.parts]
        with np.errstate(all="ignore"):  # whatever is not finite is reported as a gap
            values = np.stack(by_part, axis=-1).astype(self.dtype, copy=False)
        return values.reshape(*map(len, spans), len(by_part))


def kind_of(dtype: np.dtype) -> Kind | None:
    """None, if it is no number."""
    kinds: dict[str, Kind] = {"i": "real", "u": "real", "f": "real", "c": "complex", "b": "logical"}
    return kinds.get(dtype.kind)


def as_texts(values: np.ndarray) -> list[str]:
    return [
        value.decode(errors="replace") if isinstance(value, bytes) else str(value)
        for value in values.ravel().tolist()
    ]


def _runs(shape: Sequence[int], spans: Sequence[range]) -> tuple[list[int], int]:
    """Where each unbroken run of the spans' values begins, and how long all of them are."""
    cut_axes = [axis for axis, span in enumerate(spans) if len(span) < shape[axis]]
    last_cut = max(cut_axes, default=0)
    strides = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
    firsts = np.array(spans[last_cut].start * strides[last_cut])
    for span, stride in zip(spans[:last_cut], strides, strict=False):
        firsts = np.add.outer(firsts, np.array(span) * stride)
    return firsts.ravel().tolist(), len(spans[last_cut]) * strides[last_cut]

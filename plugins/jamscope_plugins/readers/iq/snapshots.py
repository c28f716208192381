"""A matrix of many short recordings, such as a data set's examples, read as if end to end."""

from collections.abc import Callable, Collection, Sequence

import attrs
import numpy as np

from jamscope.plugin import JamscopeError
from jamscope_plugins.readers.iq.arrays import MIN_SAMPLES, Layout

BLOCK_SAMPLES = 1 << 20  # are read at once, since one snapshot may be strewn all over its file
Read = Callable[[int, int], np.ndarray]


def snapshot_layout(
    name: str, shape: Sequence[int], complex: bool, vector_lengths: Collection[int]
) -> Layout:
    """Each column of the result is one snapshot. Only a vector of labels shows which way they lie.

    `shape` is in the file's order.
    """
    axes = [size for size in shape if size != 1]
    described = f"{name} is {'×'.join(map(str, shape[::-1]))}"
    if len(axes) != 2:
        raise JamscopeError(f"{described}: save it as a matrix, with a row for each example")
    slow, fast = axes
    layouts = [Layout(slow, fast, False, complex), Layout(fast, slow, True, complex)]
    long_enough = [layout for layout in layouts if layout.count >= MIN_SAMPLES]
    labelled = [layout for layout in layouts if layout.width in vector_lengths]
    possible = [layout for layout in labelled or layouts if layout in long_enough]
    if not possible:
        raise JamscopeError(f"{described}, and an example needs {MIN_SAMPLES} samples or more")
    if len(possible) > 1:
        raise JamscopeError(
            f"{described}, so its examples may be its rows or its columns: "
            "save a vector with a label for each beside it"
        )
    return possible[0]


@attrs.define
class Snapshots:
    """`reader(columns)` reads neighbouring snapshots: all real values first, then any imaginary."""

    layout: Layout
    reader: Callable[[list[int]], Read]
    _block_number: int = -1
    _block: np.ndarray = attrs.field(factory=lambda: np.zeros(0))

    @property
    def stretches(self) -> list[range]:
        length = self.layout.count
        starts = range(0, length * self.layout.width, length)
        return [range(start, start + length) for start in starts]

    def __call__(self, start: int, count: int) -> np.ndarray:
        """(count, 2), or (count, 1) if real."""
        block_samples = self._per_block * self.layout.count
        parts = []
        while count:
            number, first = divmod(start, block_samples)
            parts.append(self._read_block(number)[first : first + count])
            start += len(parts[-1])
            count -= len(parts[-1])
        return np.concatenate(parts)

    @property
    def _per_block(self) -> int:
        return max(BLOCK_SAMPLES // self.layout.count, 1)

    def _read_block(self, number: int) -> np.ndarray:
        if number != self._block_number:
            columns = list(range(self.layout.width)[number * self._per_block :][: self._per_block])
            values = self.reader(columns)(0, self.layout.count)
            by_part = values.reshape(self.layout.count, -1, len(columns))
            self._block = by_part.transpose(2, 0, 1).reshape(-1, by_part.shape[1])
            self._block_number = number
        return self._block

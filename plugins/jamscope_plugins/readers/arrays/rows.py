"""Reading an array's examples one at a time, in bounded memory, whichever way they lie."""

from functools import cached_property
from pathlib import Path

import attrs
import numpy as np

from jamscope.plugin import track
from jamscope_plugins.readers.arrays.variables import Numbers, Part, Stored
from jamscope_plugins.readers.unpacking import Unpacker

SHORTEST_EXAMPLE = 128  # samples, which no shipped model can judge fewer than
# An array is turned in tiles of so many samples. A tile has so many examples or more, so that
# neither its reads nor its writes are tiny.
TILE_SAMPLES, TILE_EXAMPLES = 1 << 20, 1 << 10


@attrs.frozen
class Rows:
    """The `array` as examples, which its owner sees as rows or as columns: that is their `way`.

    Any third axis holds I and Q.
    """

    array: Numbers
    example_axis: int
    time_axis: int
    way: str = "rows"

    @classmethod
    def readings(cls, array: Numbers) -> list["Rows"]:
        """Each way in which it may hold examples. Real N×2 is I and Q, and has none."""
        axes = array.axes
        pairs = [axis for axis in axes if array.shape[axis] == 2]
        if array.kind == "real" and pairs:
            axes.remove(pairs[-1])
        if array.kind == "logical" or len(axes) != 2 or not array.size:
            return []
        first, second = axes
        both = [cls(array, first, second, "rows"), cls(array, second, first, "columns")]
        return [rows for rows in both if rows.length >= SHORTEST_EXAMPLE]

    @property
    def count(self) -> int:
        return self.array.shape[self.example_axis]

    @property
    def length(self) -> int:
        return self.array.shape[self.time_axis]

    @property
    def real(self) -> bool:
        return self.array.kind == "real" and self.array.size == self.count * self.length

    def tile(self, examples: slice, samples: slice) -> np.ndarray:
        """(examples, samples, 2) if I and Q are apart, or else (examples, samples, 1)."""
        spans = {self.example_axis: examples, self.time_axis: samples}
        return self.array.part(spans, list(spans))


@attrs.frozen
class RowReader:
    """Reads `count` samples of one example, from `start`.

    Where each example is strewn all over the file, as a MATLAB matrix's rows are, the array is
    first turned round in a temporary file.
    """

    file: Path
    rows: Rows

    def __call__(self, example: int, start: int, count: int) -> np.ndarray:
        return self._quick_rows.tile(slice(example, example + 1), slice(start, start + count))[0]

    @cached_property
    def _quick_rows(self) -> Rows:
        if self.rows.array.is_quick_along(self.rows.example_axis):
            return self.rows
        return _turned(self.rows, Unpacker(self.file))


def _turned(rows: Rows, unpacker: Unpacker) -> Rows:
    """A copy in which each example is one run."""
    sample = rows.tile(slice(1), slice(1))
    row_bytes = rows.length * sample.nbytes
    copy = unpacker.blank(rows.count * row_bytes)
    height = min(max(TILE_EXAMPLES, TILE_SAMPLES // rows.length), rows.count)
    width = TILE_SAMPLES // height
    corners = [
        (first, start)
        for first in range(0, rows.count, height)
        for start in range(0, rows.length, width)
    ]
    with copy.path.open("r+b") as file:
        for first, start in track(corners, "reading", len(corners)):
            tile = rows.tile(slice(first, first + height), slice(start, start + width))
            for example, values in enumerate(tile, first):
                file.seek(example * row_bytes + start * sample.nbytes)
                file.write(values.tobytes())
    array = Stored(
        shape=(rows.count, rows.length, sample.size),
        kind=rows.array.kind,
        find_parts=lambda: [Part(copy, sample.dtype)],
        dtype=sample.dtype,
    )
    return Rows(array, example_axis=0, time_axis=1)

"""An array as one recording: which way time runs, and which values are I and Q."""

import attrs
import numpy as np

from jamscope.plugin import JamscopeError, NotARecording, ReadOptions
from jamscope_plugins.readers.arrays.rows import SHORTEST_EXAMPLE
from jamscope_plugins.readers.arrays.variables import Numbers
from jamscope_plugins.readers.flags import choose_channel

# These tell a recording from the other arrays in a file, and its time axis from its channels.
MIN_SAMPLES = 256
MAX_CHANNELS = 64


@attrs.frozen
class Layout:
    """The `array` as samples along its `time_axis`, in each of `width` columns."""

    array: Numbers
    time_axis: int
    column_axis: int | None

    @classmethod
    def of(cls, array: Numbers) -> "Layout | None":
        """None, if it is no recording's."""
        if array.kind == "logical" or len(array.axes) not in (1, 2):
            return None
        *short, long = sorted(array.axes, key=lambda axis: array.shape[axis])
        layout = cls(array, long, short[0] if short else None)
        return layout if layout.count >= MIN_SAMPLES and 0 < layout.width <= MAX_CHANNELS else None

    @property
    def count(self) -> int:
        return self.array.shape[self.time_axis]

    @property
    def width(self) -> int:
        return 1 if self.column_axis is None else self.array.shape[self.column_axis]

    @property
    def planar(self) -> bool:
        """Whether each column is one run in the file. Otherwise the columns are interleaved."""
        return self.column_axis is not None and self.column_axis < self.time_axis

    @property
    def has_iq_columns(self) -> bool:
        """Two real columns are I and Q. Any others are channels."""
        return self.array.kind == "real" and self.width == 2

    @property
    def real(self) -> bool:
        return self.array.kind == "real" and not self.has_iq_columns

    @property
    def channels(self) -> int:
        return 1 if self.has_iq_columns else self.width

    def choose_channel(self, name: object, options: ReadOptions) -> "Channel":
        return Channel(self, choose_channel(name, options, self.channels))


@attrs.frozen
class Channel:
    """Reads one channel of a recording."""

    layout: Layout
    number: int

    def __call__(self, start: int, count: int) -> np.ndarray:
        """(count, 2) if I and Q are apart, or else (count, 1)."""
        layout = self.layout
        spans = {layout.time_axis: slice(start, start + count)}
        if layout.column_axis is None or layout.has_iq_columns:
            return layout.array.part(spans, [layout.time_axis])
        order = [layout.time_axis, layout.column_axis]
        if not layout.planar:  # it is quicker to read the other channels than to skip them
            return layout.array.part(spans, order)[:, self.number]
        spans[layout.column_axis] = slice(self.number, self.number + 1)
        return layout.array.part(spans, order)[:, 0]


def not_a_recording(name: object, array: Numbers) -> JamscopeError:
    return NotARecording(
        f"{name} is {array}, and no recording: "
        f"save {MIN_SAMPLES} or more complex samples, or N×2 real ones, "
        f"or a row of {SHORTEST_EXAMPLE} or more for each example"
    )

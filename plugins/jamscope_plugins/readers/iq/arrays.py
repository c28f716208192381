"""What NumPy's and MATLAB's files share: which way time runs, and which values are I and Q."""

from collections.abc import Sequence

import attrs
import numpy as np

from jamscope.plugin import JamscopeError, NotARecording, ReadOptions
from jamscope_plugins.readers.iq.flags import choose_channel
from jamscope_plugins.readers.iq.samples import Extent

# These tell a recording from the other arrays in a file, and its time axis from its channels.
MIN_SAMPLES = 256
MAX_CHANNELS = 64


@attrs.frozen
class Layout:
    """An array as `count` samples in each of `width` columns.

    In a `planar` array each column is one run in the file. Otherwise the columns are interleaved.
    """

    count: int
    width: int
    planar: bool
    complex: bool

    @classmethod
    def of(cls, shape: Sequence[int], complex: bool) -> "Layout | None":
        """`shape` is in the file's order, the slowest axis first. None, if it is no recording's."""
        axes = [int(size) for size in shape if size != 1]
        if len(axes) == 1:
            axes.append(1)
        if len(axes) != 2:
            return None
        slow, fast = axes
        count = max(slow, fast)
        width = min(slow, fast)
        if count < MIN_SAMPLES or not 0 < width <= MAX_CHANNELS:
            return None
        return cls(count, width, planar=slow < fast, complex=complex)

    @property
    def has_iq_columns(self) -> bool:
        """Two real columns are I and Q. Any others are channels."""
        return not self.complex and self.width == 2

    @property
    def real(self) -> bool:
        return not self.complex and not self.has_iq_columns

    @property
    def channels(self) -> int:
        return 1 if self.has_iq_columns else self.width

    def choose_columns(self, name: object, options: ReadOptions) -> list[int]:
        channel = choose_channel(name, options, self.channels)
        return [0, 1] if self.has_iq_columns else [channel]


@attrs.frozen
class ArrayPart:
    """The bytes of a whole array, or of only its real or its imaginary values."""

    extent: Extent
    dtype: np.dtype


@attrs.frozen
class ArrayFile:
    """Reads some `columns` of an array on disk.

    The result is of `dtype`, which may be wider than the parts: MATLAB stores whole numbers in the
    smallest type that holds them.
    """

    parts: Sequence[ArrayPart]
    layout: Layout
    columns: Sequence[int]
    dtype: np.dtype

    def __call__(self, start: int, count: int) -> np.ndarray:
        """(count, parts × columns)."""
        read = self._read_planar if self.layout.planar else self._read_interleaved
        columns = [column for part in self.parts for column in read(part, start, count)]
        with np.errstate(all="ignore"):  # whatever is not finite is reported as a gap
            return np.stack(columns, axis=1).astype(self.dtype, copy=False)

    def _read_planar(self, part: ArrayPart, start: int, count: int) -> list[np.ndarray]:
        firsts = [column * self.layout.count + start for column in self.columns]
        offsets = [first * part.dtype.itemsize for first in firsts]
        return [part.extent.read(offset, part.dtype, count) for offset in offsets]

    def _read_interleaved(self, part: ArrayPart, start: int, count: int) -> list[np.ndarray]:
        width = self.layout.width
        if width > MAX_CHANNELS:
            return self._read_narrow(part, start, count)
        block = part.extent.read(start * width * part.dtype.itemsize, part.dtype, count * width)
        return [block[column::width] for column in self.columns]

    def _read_narrow(self, part: ArrayPart, start: int, count: int) -> list[np.ndarray]:
        """Neighbouring columns of a wide array, without reading the others."""
        firsts = np.arange(start, start + count) * self.layout.width + self.columns[0]
        offsets = (firsts * part.dtype.itemsize).tolist()
        rows = [part.extent.read(offset, part.dtype, len(self.columns)) for offset in offsets]
        return list(np.transpose(rows))


def not_a_recording(name: object, shape: Sequence[int]) -> JamscopeError:
    shown = "×".join(map(str, shape)) or "a scalar"
    return NotARecording(
        f"{name} is {shown}, and no recording: "
        f"save {MIN_SAMPLES} or more complex samples, or N×2 real ones"
    )

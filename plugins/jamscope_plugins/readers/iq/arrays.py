"""What NumPy's and MATLAB's files share: which way time runs in an array, and which values are I and Q."""

import logging
from collections.abc import Sequence

import attrs
import numpy as np

from jamscope.plugin import JamscopeError, ReadOptions
from jamscope_plugins.readers.iq.flags import FORMATS, channel_of
from jamscope_plugins.readers.iq.samples import Extent

log = logging.getLogger(__name__)
FEWEST, MOST_CHANNELS = 256, 64


@attrs.frozen
class Shape:
    """`count` samples of `width` values side by side. In a `planar` array, each of those is one run in the file."""

    count: int
    width: int
    planar: bool
    complex: bool

    @classmethod
    def of(cls, sizes: Sequence[int], complex: bool) -> "Shape | None":
        """`sizes` are in the file's order, the slowest first. None, if they are not those of a recording."""
        long = [int(each) for each in sizes if each != 1]
        if len(long) == 1:
            long.append(1)
        if len(long) != 2 or max(long) < FEWEST or not 0 < min(long) <= MOST_CHANNELS:
            return None
        return cls(max(long), min(long), long[0] < long[1], complex)

    @property
    def real(self) -> bool:
        return not self.complex and self.width != 2

    def picks(self, name: object, options: ReadOptions) -> list[int]:
        """Which of the values side by side to read: two real ones are I and Q, and any others are channels."""
        if options.format in FORMATS:
            log.warning("%s says how its samples are stored, so --format %s is not used", name, options.format)
        if self.complex or self.real:
            return [channel_of(name, options, self.width)]
        return [channel_of(name, options, 1), 1]


@attrs.frozen
class Columns:
    """Reads the `picks` of an array whose `parts` are the whole of it, or its real and then its imaginary values."""

    parts: Sequence[tuple[Extent, np.dtype]]
    shape: Shape
    picks: Sequence[int]
    meant: np.dtype  # MATLAB stores whole numbers in the smallest type that holds them

    def __call__(self, start: int, count: int) -> np.ndarray:
        total, width, columns = self.shape.count, self.shape.width, []
        for extent, kind in self.parts:
            if self.shape.planar:
                columns += [extent.read((at * total + start) * kind.itemsize, kind, count) for at in self.picks]
            else:
                block = extent.read(start * width * kind.itemsize, kind, count * width)
                columns += [block[at::width] for at in self.picks]
        with np.errstate(all="ignore"):  # whatever is not finite is reported as a gap
            return np.stack(columns, axis=1).astype(self.meant, copy=False)


def not_a_recording(name: object, sizes: Sequence[int]) -> JamscopeError:
    shown = "×".join(map(str, sizes)) or "a scalar"
    return JamscopeError(
        f"{name} is {shown}, and no recording: save {FEWEST} or more complex samples, or N×2 real ones"
    )

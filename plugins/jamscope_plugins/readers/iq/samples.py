"""Interleaved samples on disk, as SigMF's datatypes describe them."""

import bisect
import logging
from collections.abc import Sequence
from typing import NamedTuple

import attrs
import numpy as np

from jamscope.plugin import JamscopeError
from jamscope_plugins.readers.extent import Extent

log = logging.getLogger(__name__)
INT24 = np.dtype("V3")  # NumPy has no integer of 24 bits, so one is read as three bytes


def is_real(datatype: str) -> bool:
    return datatype.startswith("r")


def values_per_sample(datatype: str) -> int:
    return 1 if is_real(datatype) else 2


def value_dtype(datatype: str) -> np.dtype:
    """The type of one I or Q value of a SigMF datatype: ci16_be gives >i2."""
    number, _, ending = datatype[1:].partition("_")
    if number == "i24":
        return INT24
    byte_order = ">" if ending == "be" else "<"
    kind = number[0]
    bits = int(number[1:])
    return np.dtype(f"{byte_order}{kind}{bits // 8}")


def sigmf_datatype(kind: str, bits: int, *, real: bool, big_endian: bool = False) -> str:
    """SigMF's name, such as ci16_le, for values of the `kind` f, i or u."""
    domain = "r" if real else "c"
    if bits == 8:
        return f"{domain}{kind}8"
    ending = "be" if big_endian else "le"
    return f"{domain}{kind}{bits}_{ending}"


class Segment(NamedTuple):
    """A run of samples with no header among them. It lasts until the next one begins."""

    first_sample: int
    byte_offset: int


@attrs.frozen
class SampleFile:
    """Reads one channel of a file. `segments` are in the order of their first samples."""

    extent: Extent
    datatype: str
    segments: Sequence[Segment] = (Segment(0, 0),)
    channels: int = 1
    channel: int = 0

    @property
    def real(self) -> bool:
        return is_real(self.datatype)

    @property
    def stride(self) -> int:
        """Bytes from one sample to the next."""
        values = values_per_sample(self.datatype) * self.channels
        return values * value_dtype(self.datatype).itemsize

    def __call__(self, start: int, count: int) -> np.ndarray:
        """(count, 2), or (count, 1) if real, in the file's own type."""
        end = start + count
        parts = []
        while start < end:
            offset, run_count = self.run_at(start, end - start)
            parts.append(self._read_run(offset, run_count))
            start += run_count
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def run_at(self, start: int, count: int) -> tuple[int, int]:
        """The byte offset of a sample, and how many of `count` follow it before the next header."""
        following = bisect.bisect_right(self.segments, start, key=lambda run: run.first_sample)
        segment = self.segments[following - 1]
        if following < len(self.segments):
            count = min(count, self.segments[following].first_sample - start)
        return segment.byte_offset + (start - segment.first_sample) * self.stride, count

    def count_samples(self, name: object, other_bytes: int = 0) -> int:
        """How many whole samples there are, beside `other_bytes` of headers and trailers."""
        count, spare_bytes = divmod(self.extent.size - other_bytes, self.stride)
        if count < 0:
            raise JamscopeError(
                f"{name} is shorter than the headers that its metadata claims: is it cut off?"
            )
        if spare_bytes and count:
            log.warning("%s ends with part of a sample, which is left out", name)
        return count

    def _read_run(self, offset: int, count: int) -> np.ndarray:
        dtype = value_dtype(self.datatype)
        width = values_per_sample(self.datatype)
        values = self.extent.read(offset, dtype, count * self.channels * width)
        if dtype == INT24:
            values = _widen_int24(values)
        return values.reshape(count, self.channels, width)[:, self.channel]


def _widen_int24(values: np.ndarray) -> np.ndarray:
    """To int32, by a low byte of zero, which keeps both the sign and the full scale."""
    triples = values.view(np.uint8).reshape(-1, 3)
    return np.pad(triples, [(0, 0), (1, 0)]).view("<i4")

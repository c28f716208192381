"""Samples of 1, 2 or 4 bits, several to a byte, as GNSS front ends write them.

A format is r or c (real, or I and then Q), a letter for the code, and the bits of one value. The
first value is in a byte's high bits, or with `_lsb` in its low bits. Values come out as the odd
numbers ±1, ±3 and so on, since such a converter has no level at zero.
"""

import itertools
from collections.abc import Iterator
from functools import cache

import attrs
import numpy as np

from jamscope_plugins.readers.extent import BYTE, Extent

SIGN_MAGNITUDE, TWOS_COMPLEMENT, OFFSET_BINARY = "s", "i", "u"
CODES = (SIGN_MAGNITUDE, TWOS_COMPLEMENT, OFFSET_BINARY)
PACKED_FORMATS = tuple(
    "".join(parts) for parts in itertools.product("rc", CODES, "124", ("", "_lsb"))
)
COPY_BYTES = 1 << 18  # are unpacked at a time


@attrs.frozen
class Packing:
    format: str

    @property
    def width(self) -> int:
        """Values in a sample."""
        return 1 if self.format.startswith("r") else 2

    @property
    def datatype(self) -> str:
        """SigMF's, of the unpacked samples."""
        return f"{self.format[0]}i8"

    @property
    def samples_per_byte(self) -> int:
        return _values_by_byte(self.format).shape[1] // self.width

    def unpack(self, data: bytes) -> bytes:
        """To one int8 for each value."""
        return _values_by_byte(self.format)[np.frombuffer(data, BYTE)].tobytes()

    def with_code(self, code: str) -> "Packing":
        return Packing(self.format[0] + code + self.format[2:])


@attrs.frozen
class PackedFile:
    extent: Extent
    packing: Packing

    def __len__(self) -> int:
        return self.extent.size * self.packing.samples_per_byte

    def __call__(self, start: int, count: int) -> np.ndarray:
        """(count, 2), or (count, 1) if real, of int8."""
        first_byte, skipped = divmod(start, self.packing.samples_per_byte)
        byte_count = -(-(skipped + count) // self.packing.samples_per_byte)
        unpacked = self.packing.unpack(self.extent.read_bytes(first_byte, byte_count))
        samples = np.frombuffer(unpacked, np.int8).reshape(-1, self.packing.width)
        return samples[skipped : skipped + count]

    def blocks(self) -> Iterator[bytes]:
        """All of it, unpacked."""
        for offset in range(0, self.extent.size, COPY_BYTES):
            size = min(COPY_BYTES, self.extent.size - offset)
            yield self.packing.unpack(self.extent.read_bytes(offset, size))


@cache
def _values_by_byte(format: str) -> np.ndarray:
    """(256, values in a byte)."""
    code, bits = format[1], int(format[2])
    shifts = np.arange(0, 8, bits)
    if not format.endswith("_lsb"):
        shifts = shifts[::-1]
    levels = 2**bits
    words = (np.arange(256)[:, None] >> shifts) % levels
    top, rest = np.divmod(words, levels // 2)
    if code == SIGN_MAGNITUDE:
        values = (1 - 2 * top) * (2 * rest + 1)
    elif code == TWOS_COMPLEMENT:
        values = 2 * (words - top * levels) + 1
    else:
        values = 2 * words + 1 - levels
    return values.astype(np.int8)

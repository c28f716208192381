"""Interleaved I and Q on disk, as SigMF's datatypes describe them."""

import bisect
import logging
from collections.abc import Sequence
from pathlib import Path

import attrs
import numpy as np

from jamscope import JamscopeError

log = logging.getLogger(__name__)
FORMATS = {"cf32": "cf32_le", "ci16": "ci16_le", "ci8": "ci8", "cu8": "cu8"}


@attrs.frozen
class SampleFile:
    """Reads one channel. `segments` pairs the first sample of each run with the byte at which it starts."""

    path: Path
    datatype: str
    segments: Sequence[tuple[int, int]] = ((0, 0),)
    channels: int = 1
    channel: int = 0

    @property
    def rail(self) -> np.dtype:
        """The type of one I or Q value: ci16_be gives >i2."""
        name, _, order = self.datatype.partition("_")
        return np.dtype(f"{'>' if order == 'be' else '<'}{name[1]}{int(name[2:]) // 8}")

    @property
    def stride(self) -> int:
        """Bytes from one sample to the next."""
        return 2 * self.channels * self.rail.itemsize

    def __call__(self, start: int, count: int) -> np.ndarray:
        at = bisect.bisect_right(self.segments, start, key=lambda segment: segment[0])
        first, offset = self.segments[at - 1]
        if at < len(self.segments) and (here := self.segments[at][0] - start) < count:
            return np.concatenate([self(start, here), self(start + here, count - here)])
        rail, values = self.rail, 2 * self.channels * count
        raw = np.fromfile(self.path, rail, values, offset=offset + (start - first) * self.stride)
        if len(raw) < values:
            raise JamscopeError(f"{self.path} became shorter while it was being read")
        with np.errstate(over="ignore", invalid="ignore"):  # whatever is not finite is refused, with its place
            rails = raw.reshape(count, self.channels, 2)[:, self.channel].astype(np.float32)
        if rail.kind == "u":
            rails -= np.iinfo(rail).max / 2
        return rails.view(np.complex64)[:, 0]


def pick_channel(path: Path, channel: int | None, channels: int) -> int:
    if (channel is None and channels > 1) or not 0 <= (channel or 0) < channels:
        choice = "leave --channel out" if channels == 1 else f"pass --channel, from 0 to {channels - 1}"
        raise JamscopeError(f"{path} has {channels} channel{'s' * (channels > 1)}: {choice}")
    return channel or 0


def count_samples(file: SampleFile, other_bytes: int = 0) -> int:
    count, left = divmod(file.path.stat().st_size - other_bytes, file.stride)
    if count < 0:
        raise JamscopeError(f"{file.path} is shorter than the headers that its metadata claims: is it cut off?")
    if left and count:
        log.warning("%s ends with part of a sample, which is left out", file.path)
    return count

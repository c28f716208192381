"""A recording of IQ samples, read a piece at a time."""

import math
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import cached_property
from pathlib import Path

import attrs
import numpy as np

from jamscope.types.arrays import to_float32
from jamscope.types.errors import JamscopeError
from jamscope.types.sigmf import COPY_BLOCK, SigMFSource
from jamscope.types.timeline import Timeline
from jamscope.types.utc import utc_text
from jamscope.types.window import Window


@attrs.frozen(eq=False)
class IQRecording:
    """What a reader gives for IQ samples at `rate` Hz.

    `read(start, count)` gives complex samples (count,), or integers (count, 2), or if the
    recording is `real`, values (count, 1). It is `shared` if any thread may call it, or a process
    on any machine that sees the file.

    No window spans two `stretches`, as at a retune. `centres` has each one's frequency, where that
    is known. `source` describes the file in SigMF's terms, where those can. `clock` and `skips`
    are those of its `Timeline`.
    """

    name: str
    rate: float
    stretches: Sequence[range]
    _read: Callable[[int, int], np.ndarray]
    labelled: Sequence[tuple[range, str]] = ()
    centres: Sequence[float | None] = ()
    real: bool = False
    shared: bool = False
    source: SigMFSource | None = None
    predicted: Sequence[tuple[range, str]] = ()
    clock: Sequence[tuple[int, datetime]] = ()
    skips: Sequence[tuple[int, float]] = attrs.field(default=(), kw_only=True)
    live = False

    def __attrs_post_init__(self) -> None:
        if not (math.isfinite(self.rate) and self.rate > 0):
            raise JamscopeError(
                f"{self.name}: the sample rate must be above 0 Hz, not {self.rate:g}"
            )
        if not len(self):
            raise JamscopeError(f"{self.name} is empty: it holds no samples")

    @classmethod
    def of(cls, samples: np.ndarray, rate: float | None) -> "IQRecording":
        """Samples that are in memory already, or mapped into it."""
        array = np.asarray(samples)
        is_complex = array.dtype.kind == "c" and array.ndim == 1
        is_pairs = array.dtype.kind in "iu" and array.shape[1:] == (2,)
        if not (is_complex or is_pairs):
            raise JamscopeError(
                "samples must be a 1-D complex array, or integers N×2, "
                f"not {array.dtype} of shape {array.shape}"
            )
        if rate is None:
            raise JamscopeError("samples have no sample rate: pass rate=10e6, in Hz")

        def read(start: int, count: int) -> np.ndarray:
            return array[start : start + count]

        return cls("samples", rate, [range(len(array))], read, shared=True)

    def __len__(self) -> int:
        return self.stretches[-1].stop

    def wait(self, count: int) -> int:
        """Until there are this many samples, or no more will come. Returns how many there are."""
        return len(self)

    @cached_property
    def timeline(self) -> Timeline:
        band = (0 if self.real else -self.rate / 2, self.rate / 2)
        if not self.centres:
            return Timeline(self.rate, band, clock=self.clock, skips=self.skips)
        starts = [stretch.start for stretch in self.stretches]
        return Timeline(self.rate, band, starts, self.centres, self.clock, self.skips)

    @property
    def sigmf(self) -> SigMFSource | None:
        if self.source or self.live:
            return self.source
        datatype = "rf32_le" if self.real else "cf32_le"
        start = self.timeline.utc_at(0)
        source = SigMFSource.of(
            Path(self.name),
            datatype,
            self.rate,
            frequency=self.timeline.centre,
            datetime=start and utc_text(start),
        )
        return attrs.evolve(source, decode=self._float_bytes)

    def iq(self, start: int, count: int) -> np.ndarray:
        """(count, 2), or (count, 1) if real: the file's integers, or else float32."""
        values = self._read(start, count)
        if values.dtype.kind == "u" and values.itemsize >= 4:
            # Centred first, since float32 would lose a small signal beside the offset.
            values = to_float32(values)
        if values.dtype.kind in "iu" and values.itemsize < 8:
            return np.ascontiguousarray(values, values.dtype.newbyteorder("="))
        dtype = np.complex64 if values.dtype.kind == "c" else np.float32
        with np.errstate(over="ignore", invalid="ignore"):  # what is not finite becomes a gap
            values = np.ascontiguousarray(values, dtype)
        return values.view(np.float32).reshape(count, -1)

    def read(self, start: int, count: int) -> np.ndarray:
        """(count,) complex64, or if real, float32."""
        dtype = np.float32 if self.real else np.complex64
        return to_float32(self.iq(start, count)).view(dtype)[:, 0]

    def window(self, iq: np.ndarray, start: int) -> Window:
        """The window of values that `self.iq` gave for `start`."""
        centre = self.timeline.centre_at(start)
        if self.real:
            values = to_float32(iq)[:, 0]
            return Window.of_real(values, self.rate, start=start, origin=self.name, centre=centre)
        samples = iq if iq.dtype.kind in "iu" else iq.view(np.complex64)[:, 0]
        return Window(samples, self.rate, start, origin=self.name, centre=centre)

    def _float_bytes(self) -> Iterator[bytes]:
        for start in range(0, len(self), COPY_BLOCK):
            count = min(COPY_BLOCK, len(self) - start)
            yield to_float32(self.iq(start, count)).astype("<f4").tobytes()

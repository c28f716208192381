"""A recording of IQ samples, read a piece at a time."""

from __future__ import annotations

import bisect
import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import attrs
import numpy as np

from jamscope.errors import JamscopeError
from jamscope.iq.summary import EventSummary
from jamscope.iq.window import Window, to_float32

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from jamscope.iq.stored import SigMFSource

COLUMNS, BINS, FRAMES = 1400, 256, 32  # of the overview, which reads at most their product


@attrs.frozen(eq=False)
class IQRecording:
    """No window spans two `stretches`, such as a retune's. `centres` has each one's frequency, where that is known.

    The reader's `read(start, count)` gives complex samples, or integers (count, 2), or if `real`, values (count, 1).
    It is `shared` if any thread may call it, or a process on any machine that sees the file.
    `stored` says how SigMF would describe the file, and `predicted` has the labels that jamscope itself wrote in it.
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
    live = False

    def __attrs_post_init__(self) -> None:
        if not (math.isfinite(self.rate) and self.rate > 0):
            raise JamscopeError(f"{self.name}: the sample rate must be above 0 Hz, not {self.rate:g}")
        if not len(self):
            raise JamscopeError(f"{self.name} is empty: it holds no samples")

    def __len__(self) -> int:
        return self.stretches[-1].stop

    def summary(self) -> EventSummary:
        return EventSummary(self)

    def iq(self, start: int, count: int) -> np.ndarray:
        """(count, 2), or (count, 1) if real: the file's integers, or else float32."""
        values = self._read(start, count)
        if values.dtype.kind == "u" and values.itemsize >= 4:  # float32 would lose a small signal beside the offset
            values = to_float32(values)
        if values.dtype.kind in "iu" and values.itemsize < 8:
            return np.ascontiguousarray(values, values.dtype.newbyteorder("="))
        with np.errstate(over="ignore", invalid="ignore"):  # whatever is not finite is reported as a gap
            values = np.ascontiguousarray(values, np.complex64 if values.dtype.kind == "c" else np.float32)
        return values.view(np.float32).reshape(count, -1)

    def read(self, start: int, count: int) -> np.ndarray:
        """complex64, or if real, float32."""
        return to_float32(self.iq(start, count)).view(np.float32 if self.real else np.complex64)[:, 0]

    def window(self, rails: np.ndarray, start: int) -> Window:
        centre = self.centre_at(start)
        if not self.real:
            return Window(
                rails if rails.dtype.kind in "iu" else rails.view("F")[:, 0], self.rate, start, {}, self.name, centre
            )
        import scipy.fft

        # Only the positive frequencies, so that a signal's mirror image is no second signal.
        spectrum = scipy.fft.rfft(to_float32(rails)[:, 0])[: len(rails) // 2]
        spectrum[0] = 0
        return Window(scipy.fft.ifft(scipy.fft.ifftshift(spectrum)), self.rate / 2, start, {}, self.name, centre, True)

    def centre_at(self, sample: int) -> float | None:
        at = bisect.bisect_right(self.stretches, sample, key=lambda stretch: stretch.start) - 1
        return self.centres[at] if self.centres else None

    @property
    def centre(self) -> float | None:
        """The one frequency that it was tuned to throughout."""
        return self.centres[0] if len(set(self.centres)) == 1 else None

    @property
    def band(self) -> tuple[float, float]:
        """What it can hold, in hertz from the centre."""
        return 0 if self.real else -self.rate / 2, self.rate / 2

    def draw(self, axes: Axes) -> None:
        """A spectrogram. In a long recording each column shows the start of the time that it covers."""
        bottom, top = (np.array(self.band) + (self.centre or 0)) / 1e6
        axes.set(ylim=(bottom, top), ylabel="MHz" if self.centre or self.real else "MHz from the centre")
        axes.ticklabel_format(axis="y", useOffset=False)
        if self.live:  # its samples are gone
            return
        count = min(max(len(self) // COLUMNS, BINS * (1 + self.real)), BINS * FRAMES, len(self))
        starts = np.linspace(0, len(self) - count, COLUMNS).astype(int).tolist()
        with np.errstate(all="ignore"):  # in a gap
            windows = (self.window(self.iq(at, count), at) for at in starts)
            columns = [each.spectrogram(min(BINS, len(each)), BINS // 2).mean(axis=1) for each in windows]
        decibels = 10 * np.log10(np.nan_to_num(np.stack(columns, axis=1), posinf=0) + 1e-30)
        low, high = np.quantile(decibels, [0.2, 0.999])
        extent = (0, len(self) / self.rate, bottom, top)
        shades = (max(low, high - 50), max(high, low + 20))
        axes.imshow(decibels, origin="lower", aspect="auto", extent=extent, clim=shades, cmap="magma")

    @classmethod
    def of(cls, samples: np.ndarray, rate: float | None) -> IQRecording:
        """Samples that are in memory already, or mapped into it."""
        array = np.asarray(samples)
        if (array.dtype.kind, array.shape[1:]) not in (("c", ()), ("i", (2,)), ("u", (2,))) or not array.ndim:
            raise JamscopeError(
                f"samples must be a 1-D complex array, or integers N×2, not {array.dtype} of shape {array.shape}"
            )
        if rate is None:
            raise JamscopeError("samples have no sample rate: pass rate=10e6, in Hz")
        return cls("samples", rate, [range(len(array))], lambda at, count: array[at : at + count], shared=True)

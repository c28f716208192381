"""A recording of IQ samples, read a piece at a time."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import attrs
import numpy as np

from jamscope.errors import JamscopeError
from jamscope.iq.summary import EventSummary
from jamscope.iq.window import Window

if TYPE_CHECKING:
    from matplotlib.axes import Axes

COLUMNS, BINS, FRAMES = 1400, 256, 32  # of the overview, which reads at most their product


@attrs.frozen(eq=False)
class IQRecording:
    """`read(start, count)` gives complex64 samples. No window spans two `stretches`, such as a retune's."""

    name: str
    rate: float
    stretches: Sequence[range]
    read: Callable[[int, int], np.ndarray]
    labelled: Sequence[tuple[range, str]] = ()

    def __attrs_post_init__(self) -> None:
        if not (math.isfinite(self.rate) and self.rate > 0):
            raise JamscopeError(f"{self.name}: the sample rate must be above 0 Hz, not {self.rate:g}")
        if not len(self):
            raise JamscopeError(f"{self.name} is empty: it holds no samples")

    def __len__(self) -> int:
        return self.stretches[-1].stop

    def summary(self) -> EventSummary:
        return EventSummary(self)

    def draw(self, axes: Axes) -> None:
        """A spectrogram. In a long recording each column shows the start of the time that it covers."""
        count = min(max(len(self) // COLUMNS, BINS), BINS * FRAMES)
        starts = np.linspace(0, len(self) - count, COLUMNS).astype(int).tolist()
        columns = [Window(self.read(at, count), self.rate).spectrogram(BINS, BINS // 2).mean(axis=1) for at in starts]
        decibels = 10 * np.log10(np.nan_to_num(np.stack(columns, axis=1)) + 1e-30)
        low, high = np.quantile(decibels, [0.2, 0.999])
        extent = (0, len(self) / self.rate, -self.rate / 2e6, self.rate / 2e6)
        shades = (max(low, high - 50), max(high, low + 20))
        axes.imshow(decibels, origin="lower", aspect="auto", extent=extent, clim=shades, cmap="magma")
        axes.set(ylabel="MHz from the centre")

    @classmethod
    def of(cls, samples: np.ndarray, rate: float | None) -> IQRecording:
        """Samples that are in memory already, or mapped into it."""
        array = np.asarray(samples)
        if array.ndim != 1 or array.dtype.kind != "c":
            raise JamscopeError(f"samples must be a 1-D complex array, not {array.dtype} of shape {array.shape}")
        if rate is None:
            raise JamscopeError("samples have no sample rate: pass rate=10e6, in Hz")
        return cls("samples", rate, [range(len(array))], lambda at, count: array[at : at + count].astype(np.complex64))

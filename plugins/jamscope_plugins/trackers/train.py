"""A train of pulses over many windows: its interval, and its pulses' width, band and slope."""

import attrs
import numpy as np

from jamscope.plugin import Timeline, Verdict
from jamscope_plugins.timing.intervals import consensus, repeat_interval

KEPT = 128  # of the latest pulses and windows, so that memory does not grow with an event
START_SCATTER = 0.3  # of the width: a weak echo before a repeater's reply may show or not
WIDTH_SPREAD, SLOPE_SPREAD = 0.25, 0.15  # windows that are so near the median agree with it


@attrs.define
class Train:
    """Times are in seconds. The `first_pulse` is a span of samples."""

    starts_s: list[float] = attrs.field(factory=list)
    widths_s: list[float] = attrs.field(factory=list)
    slopes: list[float] = attrs.field(factory=list)
    bands: list[tuple[float, float]] = attrs.field(factory=list)
    first_pulse: range | None = None
    windows: int = 0

    @classmethod
    def of(cls, verdict: Verdict, timeline: Timeline, band: tuple[float, float] | None) -> "Train":
        """Of one window's strongest signal. A pulse counts in the window in which it begins."""
        [signal, *_] = verdict.signals
        timing, span, window = signal.timing, signal.span, verdict.span
        if timing is None or timing.pulses is None or span is None:
            return cls()
        starts_s = timing.pulses[:, 0]
        starts_s = starts_s[starts_s >= 0] + window.start / timeline.rate
        per_complex = 2 if timeline.band[0] == 0 else 1  # of a real recording's samples
        pulse = range(
            window.start + per_complex * span.start, window.start + per_complex * span.stop
        )
        widths_s = [timing.width_s] if timing.width_s else []
        slopes = [timing.sweep_hz_per_s] if timing.sweep_hz_per_s else []
        return cls(starts_s.tolist(), widths_s, slopes, [band] if band else [], pulse, windows=1)

    @property
    def width_s(self) -> float | None:
        return consensus(np.array(self.widths_s), WIDTH_SPREAD)

    @property
    def sweep_hz_per_s(self) -> float | None:
        return consensus(np.array(self.slopes), SLOPE_SPREAD)

    @property
    def band(self) -> tuple[float, float] | None:
        """The median edges, since the widest of many weak pulses is wider than any of them is."""
        if not self.bands:
            return None
        low_hz, high_hz = np.median(self.bands, axis=0).tolist()
        return low_hz, high_hz

    @property
    def period_s(self) -> float | None:
        if not self.widths_s:
            return None
        return repeat_interval(np.array(self.starts_s), START_SCATTER * np.median(self.widths_s))

    def absorb(self, later: "Train") -> None:
        # The last window of a recording may overlap its neighbour, and show its pulses again.
        seen_s = self.starts_s[-1] + min(self.widths_s, default=0) / 2 if self.starts_s else -1
        self.starts_s = [*self.starts_s, *(s for s in later.starts_s if s > seen_s)][-KEPT:]
        self.widths_s = [*self.widths_s, *later.widths_s][-KEPT:]
        self.slopes = [*self.slopes, *later.slopes][-KEPT:]
        self.bands = [*self.bands, *later.bands][-KEPT:]
        self.windows += later.windows
        self.first_pulse = self.first_pulse or later.first_pulse

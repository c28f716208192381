"""What an event has in common with another visit of its emitter. The level plays no part."""

import math
from collections.abc import Iterable
from typing import Self

import attrs

from jamscope.types.event import Event
from jamscope.types.timeline import Timeline

# These have no rhythm, so their band is all that there is to know them by.
STEADY_LABELS = ("tone", "narrowband", "prn")
# Periods are measured within 2%. So two of one emitter differ by at most 1.02 / 0.98 = 1.041, and
# two that are a tenth apart by at least 1.1 × 0.98 / 1.02 = 1.057.
PERIOD_RATIO = 1.045
SLOPE_RATIO = 1.25  # slopes are measured within 10%, and 1.1 / 0.9 = 1.22
WIDTH_RATIO = 1.5  # a weak pulse hides its edges in the noise
BANDWIDTH_RATIO = 2.0  # and a weak signal its skirts
MIDDLE_SHIFT = 0.25  # of the wider band: as far as the middle moves if one side of it is hidden
# As shares of the recorded band: how well a carrier's frequency is known (two bins of 4,096), and
# the width below which a band tells of the carrier's level and no longer of the emitter.
RESOLUTION, NARROWEST = 1 / 2048, 1 / 100


def _in_order(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(names))


@attrs.frozen(kw_only=True)
class Signature:
    """The `band` is in hertz: absolute, if the centre is known. The receiver saw `recorded_hz`."""

    label: str
    parts: tuple[str, ...] = attrs.field(default=(), converter=_in_order)
    period_s: float | None
    width_s: float | None
    sweep_hz_per_s: float | None
    band: tuple[float, float] | None
    beyond_band: bool
    recorded_hz: float

    @classmethod
    def of(cls, event: Event, timeline: Timeline) -> Self | None:
        """None, if too little was measured to know the emitter again."""
        band = event.band(timeline.centre_at(event.start))
        has_rhythm = event.period_s or event.width_s
        has_own_band = event.label in STEADY_LABELS and band and not event.beyond_band
        if not (has_rhythm or has_own_band):
            return None
        low, high = timeline.band
        return cls(
            label=event.label,
            parts=event.parts,
            period_s=event.period_s,
            width_s=event.width_s,
            sweep_hz_per_s=event.sweep_hz_per_s,
            band=band,
            beyond_band=bool(event.beyond_band),
            recorded_hz=high - low,
        )

    @property
    def resolution_hz(self) -> float:
        return RESOLUTION * self.recorded_hz

    @property
    def period_bounds(self) -> tuple[float, float]:
        """The period of any that matches lies between them. Both are 0 if it has none."""
        period_s = self.period_s or 0
        return period_s / PERIOD_RATIO, period_s * PERIOD_RATIO

    @property
    def band_bounds(self) -> tuple[float, float]:
        """The band of any that matches reaches between them."""
        low, high = self.band or (-math.inf, math.inf)
        return low - self.resolution_hz, high + self.resolution_hz

    def matches(self, other: "Signature") -> bool:
        """Both or neither must have a period. The rest counts where both have it."""
        return (
            (self.label, self.parts) == (other.label, other.parts)
            and (self.period_s is None) == (other.period_s is None)
            and _agree(self.period_s, other.period_s, PERIOD_RATIO)
            and _agree(self.sweep_hz_per_s, other.sweep_hz_per_s, SLOPE_RATIO)
            and _agree(self.width_s, other.width_s, WIDTH_RATIO)
            and self._has_band_of(other)
        )

    def _has_band_of(self, other: "Signature") -> bool:
        if self.band is None or other.band is None:
            return True
        low, high = self.band
        other_low, other_high = other.band
        if self.beyond_band or other.beyond_band:  # the receiver set an edge, and not the emitter
            return low < other_high and other_low < high
        narrower, wider = sorted([high - low, other_high - other_low])
        if wider > BANDWIDTH_RATIO * max(narrower, NARROWEST * self.recorded_hz):
            return False
        shift = abs((low + high) - (other_low + other_high)) / 2
        return shift <= max(MIDDLE_SHIFT * wider, self.resolution_hz)


def _agree(first: float | None, second: float | None, ratio: float) -> bool:
    """Whether they have one sign and lie within the ratio, or cannot be compared."""
    if first is None or second is None:
        return True
    smaller, larger = sorted([abs(first), abs(second)])
    return first * second >= 0 and larger <= ratio * smaller

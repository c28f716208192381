"""Measurements and times in words, for people to read."""

import math

from jamscope.types.event import Event
from jamscope.types.quantities import quantity
from jamscope.types.timeline import Timeline

MINUTE_S, HOUR_S = 60, 3600
# A band's edges are shown to this part of the recorded band, which is about two bins.
BAND_STEPS = 2000


def signed(text: str) -> str:
    """With a true minus sign."""
    return text.replace("-", "−")


def decibels(level_db: float) -> str:
    return signed(f"{level_db:.1f} dB")


def duration(seconds: float) -> str:
    whole = round(seconds)
    if whole >= HOUR_S:
        return f"{whole // HOUR_S:,} h {whole % HOUR_S // MINUTE_S} min"
    if seconds >= MINUTE_S:
        return f"{whole // MINUTE_S} min {whole % MINUTE_S} s"
    return quantity(seconds, "s")


def slope(hz_per_s: float) -> str:
    """Per the shortest time that the frequency needs to move by a megahertz."""
    speed = abs(hz_per_s)
    per_s, name = (1e-6, "µs") if speed >= 1e11 else (1e-3, "ms") if speed >= 1e8 else (1, "s")
    sign = "−" if hz_per_s < 0 else "+"
    return f"{sign}{quantity(speed * per_s, 'Hz', digits=3)}/{name}"


def percent(share: float) -> str:
    """Never rounded to none or to all."""
    if 0 < share < 0.001:
        return "under 0.1%"
    if 0.999 < share < 1:
        return "over 99.9%"
    return f"{100 * share:.3g}%" if share >= 0.1 else f"{100 * share:.1f}%"


def moment(timeline: Timeline, sample: int, date: bool = True) -> str:
    """In UTC, or else in seconds from the recording's start."""
    time = timeline.utc_at(sample)
    if time is None:
        return f"{sample / timeline.rate:,.6f} s"
    return time.strftime("%Y-%m-%d %H:%M:%S.%f UTC" if date else "%H:%M:%S.%f UTC")


def frequencies(timeline: Timeline, centre: float | None, low_hz: float, high_hz: float) -> str:
    """A band that is given from the `centre`: absolute, if that is known."""
    bottom, top = timeline.band
    step_hz = (top - bottom) / BAND_STEPS
    if step_hz > high_hz - low_hz > 0:
        step_hz /= 10  # so that a carrier's two edges differ
    decimals = max(math.ceil(-math.log10(step_hz / 1e6)), 0)
    sign = "" if centre or bottom == 0 else "+"
    edges = [((centre or 0) + edge) / 1e6 for edge in (low_hz, high_hz)]
    return signed(" to ".join(f"{edge:{sign}.{decimals}f}" for edge in edges)) + " MHz"


def event_band(event: Event, timeline: Timeline) -> str | None:
    band = event.band()
    if band is None:
        return None
    text = frequencies(timeline, timeline.centre_at(event.start), *band)
    return f"at least {text}" if event.beyond_band else text

"""An event in a few words and numbers, for people."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from jamscope.types.event import Event
from jamscope.types.quantities import quantity
from jamscope.types.timeline import Timeline

DECIMALS = range(2, 7)  # of MHz, down to 1 Hz; a band gets the fewest with which its edges differ
MOST_VOTES_SHOWN = 4  # so many labels fit on a line


class EventCells(NamedTuple):
    """`same_as` is empty for the first event with a signature."""

    start_s: str
    length_ms: str
    label: str
    band_mhz: str
    level_db: str
    period: str
    width: str
    slope: str
    pull: str
    start_utc: str
    id: str
    same_as: str
    windows: str


HEADINGS = EventCells(
    start_s="start (s)",
    length_ms="length (ms)",
    label="label",
    band_mhz="band (MHz)",
    level_db="level (dB)",
    period="period",
    width="width",
    slope="slope",
    pull="pull",
    start_utc="start (UTC)",
    id="id",
    same_as="same as",
    windows="windows",
)


def event_cells(event: Event, timeline: Timeline) -> EventCells:
    width = slope = ""
    if event.pulse is not None:  # a radar's; for other events, the table is wide enough without
        width = quantity(event.width_s, "s", digits=3) if event.width_s else ""
        slope = f"{event.sweep_hz_per_s / 1e12:+.3g} MHz/µs" if event.sweep_hz_per_s else ""
    return EventCells(
        start_s=f"{event.start / timeline.rate:.6f}",
        length_ms=f"{event.length / timeline.rate * 1e3:,.2f}",
        label=label_text(event.label, event.nearest, event.parts),
        band_mhz=band_text(event.low_hz, event.high_hz, timeline.centre_at(event.start)),
        level_db="" if event.level_db is None else f"{event.level_db:.1f}",
        period=quantity(event.period_s, "s") if event.period_s else "",
        width=width,
        slope=slope,
        pull=_pull_text(event),
        start_utc=_utc_text(event, timeline),
        id=str(event.id or ""),
        same_as=str(event.same_as) if event.is_repeat else "",
        windows=_votes_text(event),
    )


def label_text(label: str, nearest: str | None, parts: Sequence[str] | None) -> str:
    if parts and nearest != label:
        return f"{label} ({' + '.join(parts)})"
    return label if nearest in (None, label) else f"{label} (nearest: {nearest})"


def band_text(low_hz: float | None, high_hz: float | None, centre: float | None = None) -> str:
    """In MHz: absolute if the `centre` is known, and otherwise signed."""
    if low_hz is None or high_hz is None:
        return ""
    sign = "" if centre else "+"
    width_mhz = (high_hz - low_hz) / 1e6
    decimals = next((count for count in DECIMALS if 10**-count < width_mhz), DECIMALS[-1])
    edges_mhz = [((centre or 0) + edge) / 1e6 for edge in (low_hz, high_hz)]
    return " to ".join(f"{edge:{sign}.{decimals}f}" for edge in edges_mhz)


def _votes_text(event: Event) -> str:
    counts = []
    if event.label in event.votes:
        counts.append(f"{event.votes[event.label]} of {event.windows}")
    for label, count in Counter(event.votes).most_common(MOST_VOTES_SHOWN):
        if label != event.label:
            counts.append(f"{label} {count}")
    return "; ".join(counts)


def _utc_text(event: Event, timeline: Timeline) -> str:
    """To the millisecond, and with its date unless the recording began on that day."""
    time = timeline.utc_at(event.start)
    if time is None:
        return ""
    began = timeline.utc_at(0)
    date, time_of_day = time.replace(tzinfo=None).isoformat(" ", "milliseconds").split()
    return time_of_day if began and began.date() == time.date() else f"{date} {time_of_day}"


def _pull_text(event: Event) -> str:
    if event.pull_s_per_s:
        return f"{event.pull_s_per_s * 1e6:+.3g} µs/s"
    return f"{event.pull_hz_per_s / 1e3:+.3g} kHz/s" if event.pull_hz_per_s else ""

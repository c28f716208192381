"""What a report says of a recording and of its events. What is not known is left out."""

import heapq
import math
from collections.abc import Iterable
from importlib.metadata import version
from typing import Any, NamedTuple

import attrs

from jamscope.engine.event_cells import event_cells
from jamscope.engine.scan import Scan
from jamscope.outputs import units
from jamscope.types.event import Event
from jamscope.types.quantities import quantity
from jamscope.types.sigmf import SigMFSource
from jamscope.types.timeline import Timeline

SIGMF_FIELDS = {"hardware": "core:hw", "author": "core:author", "description": "core:description"}
LONGEST_FIELD = 600  # letters, so that the summary stays on the first sheet
MOST_CENTRES = 6  # are listed, of a retuned recording
NO_TIME = "not known, so times are seconds from the start. Pass --start TIME to give it."
NO_CENTRE = "not known, so frequencies are the recording's own. Pass --centre HZ to give it."

WORST_COUNT = 5  # events are named in a summary
Facts = dict[str, str]


class Entry(NamedTuple):
    event: Event
    facts: Facts


@attrs.define
class Tally:
    """Of events that come by their start: how many, and how many samples at least one covers."""

    count: int = 0
    covered: int = 0
    longest: int = 0
    _reached: int = 0

    def add(self, event: Event) -> None:
        self.count += 1
        self.covered += max(event.end - max(event.start, self._reached), 0)
        self.longest = max(self.longest, event.length)
        self._reached = max(self._reached, event.end)


def tally(events: Iterable[Event]) -> tuple[Tally, dict[str, Tally]]:
    """Of all jamming events, and by label with the most time first."""
    total = Tally()
    by_label: dict[str, Tally] = {}
    for event in events:
        if event.is_jamming:
            total.add(event)
        by_label.setdefault(event.label, Tally()).add(event)
    return total, dict(sorted(by_label.items(), key=lambda item: -item[1].covered))


def severity(event: Event) -> tuple[bool, float, int]:
    """The worst jamming has the highest peak, or level if that is all; and then lasts longest."""
    known = [level for level in (event.peak_db, event.level_db) if level is not None]
    return event.is_jamming, known[0] if known else -math.inf, event.length


def worst_ids(events: Iterable[Event], count: int) -> list[int | None]:
    ranks = ((severity(event), event.id) for event in events)
    return [event_id for _, event_id in heapq.nlargest(count, ranks, key=lambda rank: rank[0])]


def receiver_facts(scan: Scan, timeline: Timeline) -> Facts:
    length = len(scan.recording)
    time = NO_TIME
    if timeline.utc_at(length) is not None:
        time = f"{units.moment(timeline, 0)} to {units.moment(timeline, length)}"
    band = units.frequencies(timeline, timeline.centre, *timeline.band)
    if timeline.centre is None and timeline.band[0] < 0:
        band += " from the centre"
    baseline = scan.model.baseline
    facts = {
        "time": time,
        "duration": units.duration(length / timeline.rate),
        "band": band,
        "centre": _centres(timeline),
        "sample rate": quantity(timeline.rate, "S/s", digits=9),
        **_sigmf_facts(scan.recording.sigmf),
        "baseline": baseline and baseline.name,
        "analysis": f"jamscope {version('jamscope')}, model {scan.model.name}",
    }
    return {name: text for name, text in facts.items() if text}


def event_facts(event: Event, timeline: Timeline) -> Facts:
    """All but its `id` and `same_as`, which a page links."""
    cells = event_cells(event, timeline)
    band = event.band()
    bandwidth = band and quantity(band[1] - band[0], "Hz", digits=3)
    facts = {
        "label": cells.label,
        "start": units.moment(timeline, event.start),
        "end": _end(event, timeline),
        "duration": units.duration(event.length / timeline.rate),
        "band": units.event_band(event, timeline),
        "bandwidth": f"at least {bandwidth}" if bandwidth and event.beyond_band else bandwidth,
        "level": event.level_db is not None and units.decibels(event.level_db),
        "peak": event.peak_db is not None and units.decibels(event.peak_db),
        "peak at": event.peak is not None and units.moment(timeline, event.peak, date=False),
        "period": event.period_s and quantity(event.period_s, "s"),
        "pulse width": event.width_s and quantity(event.width_s, "s", digits=3),
        "slope": event.sweep_hz_per_s and units.slope(event.sweep_hz_per_s),
        "pull": units.signed(cells.pull),
        "windows": cells.windows,
    }
    return {name: text for name, text in facts.items() if text}


def _end(event: Event, timeline: Timeline) -> str:
    """By the clock of its last sample, since the next may be the first after a pause."""
    clock = [known for known in timeline.clock if known[0] < event.end]
    return units.moment(attrs.evolve(timeline, clock=clock), event.end)


def _centres(timeline: Timeline) -> str:
    centres = list(dict.fromkeys(centre for centre in timeline.centres if centre))
    if not centres:
        return NO_CENTRE
    listed = ", ".join(quantity(centre, "Hz", 10) for centre in centres[:MOST_CENTRES])
    if len(centres) > MOST_CENTRES:
        listed += f" and {len(centres) - MOST_CENTRES:,} more"
    return listed if timeline.centre else f"retuned: {listed}"


def _sigmf_facts(source: SigMFSource | None) -> dict[str, Any]:
    if source is None:
        return {}
    fields = source.metadata["global"]
    facts = {"sample format": None if source.decode else fields.get("core:datatype")}
    for name, key in SIGMF_FIELDS.items():
        text = str(fields.get(key) or "")
        facts[name] = text if len(text) <= LONGEST_FIELD else f"{text[:LONGEST_FIELD]}…"
    places = [*source.metadata.get("captures", [])[:1], fields]
    facts["location"] = next(filter(None, map(_location, places)), None)
    return facts


def _location(fields: dict[str, Any]) -> str | None:
    """Of a GeoJSON point, whose longitude comes first."""
    match fields.get("core:geolocation"):
        case {"coordinates": [int() | float() as east, int() | float() as north, *_]}:
            latitude = f"{abs(north):.5f}° {'S' if north < 0 else 'N'}"
            return f"{latitude}, {abs(east):.5f}° {'W' if east < 0 else 'E'}"
    return None

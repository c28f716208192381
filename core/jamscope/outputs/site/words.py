"""A store's times, a run and a status in words, which the terminal and the pages share."""

from collections.abc import Iterable
from datetime import datetime

from jamscope.io.text import counted
from jamscope.outputs import units
from jamscope.outputs.report_facts import Entry, Facts, event_facts
from jamscope.site.records import Run, Status, StoredEvent
from jamscope.site.summary import SiteSummary
from jamscope.types.quantities import quantity

STATES = {
    "waiting": "waiting for samples",
    "watching": "watching",
    "stalled": "stalled: no usable samples come",
    "ended": "ended",
}
ENDINGS = {
    None: "not yet: it was still there when last stored",
    "stream": "when the watch did, so the signal may have gone on",
    "crash": "when the monitor crashed, so the signal may have gone on",
}


def moment(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M:%S} UTC"


def size(count: float) -> str:
    """Of bytes."""
    return f"{count / 1e9:.2f} GB" if count >= 1e9 else f"{count / 1e6:.1f} MB"


def receiver(run: Run) -> str:
    centre = f", tuned to {quantity(run.centre, 'Hz', 10)}" if run.centre else ""
    return f"{run.datatype} at {quantity(run.rate, 'S/s', digits=9)}{centre}"


def stored_facts(stored: StoredEvent) -> Facts:
    facts = event_facts(stored.event, stored.timeline)
    if stored.ending == "withdrawn":
        facts["label"] += " (withdrawn)"
        facts["ended"] = "when it proved to be a part of another event, or none"
    elif stored.ending != "signal":
        facts["duration"] = f"at least {facts['duration']}"
        facts["ended"] = ENDINGS[stored.ending]
    return facts


def entries(events: Iterable[StoredEvent]) -> list[Entry]:
    return [Entry(stored.event, stored_facts(stored)) for stored in events]


def status_facts(status: Status) -> Facts:
    facts = {
        "state": STATES[status.state],
        "watched": units.duration(status.watched_s),
        "examined lately": status.examined_share is not None
        and units.percent(status.examined_share),
        "named lately": status.named_share is not None and units.percent(status.named_share),
        "behind": status.state == "watching" and f"{status.lag_s:.2f} s",
        "missing": status.missing_s and units.duration(status.missing_s),
        "open events": str(status.open_events),
        "events": f"{status.events:,}",
        "clips": size(status.clip_bytes),
        "disk": status.disk_full and "full",
        "events not stored": status.unstored_events and f"{status.unstored_events:,}",
    }
    return {name: text for name, text in facts.items() if text}


def headline(summary: SiteSummary) -> str:
    start, end = summary.period
    text = f"{counted(summary.events, 'event')} from {moment(start)} to {moment(end)}; "
    text += f"{units.percent(summary.watched_share)} of that time was watched"
    if summary.coverage.watched_s:
        text += f", and {units.percent(summary.examined_share)} of that was examined"
    return text

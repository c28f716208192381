"""The store's format. It is released: a change needs a new VERSION, and a migration to it."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

import attrs

from jamscope.engine.signature import Signature
from jamscope.site.records import Period, Run, StoredEvent
from jamscope.types.event import Event
from jamscope.types.signal import Carrier

FILE_NAME = "store.sqlite"
CLIPS = "clips"
APPLICATION_ID = int.from_bytes(b"JAMS")
VERSION = 1
# Times are Unix seconds. An event's `low_hz` and `high_hz` are absolute, if the centre is known.
TABLES = f"""
    CREATE TABLE site (name TEXT NOT NULL, clip_budget INTEGER NOT NULL);
    CREATE TABLE runs (
        id INTEGER PRIMARY KEY, source TEXT NOT NULL, rate REAL NOT NULL, centre REAL,
        datatype TEXT NOT NULL, model TEXT NOT NULL, version TEXT NOT NULL
    );
    CREATE TABLE watches (
        run INTEGER NOT NULL REFERENCES runs, start REAL NOT NULL, end REAL NOT NULL,
        watched_s REAL NOT NULL, examined_s REAL NOT NULL, background_db TEXT,
        PRIMARY KEY (start, run)
    ) WITHOUT ROWID;
    CREATE TABLE events (
        id INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs,
        start REAL NOT NULL, end REAL NOT NULL, ending TEXT, label TEXT NOT NULL,
        low_hz REAL, high_hz REAL, peak_db REAL, period_s REAL, same_as INTEGER,
        signature TEXT, details TEXT NOT NULL
    );
    CREATE INDEX events_by_time ON events (start, end, label, peak_db, same_as);
    CREATE INDEX events_by_label ON events (label, start);
    CREATE INDEX events_by_signature ON events (same_as, start);
    CREATE INDEX open_events ON events (id) WHERE ending IS NULL;
    CREATE INDEX first_events ON events (label, period_s, low_hz, high_hz) WHERE same_as = id;
    CREATE TABLE curves (event INTEGER PRIMARY KEY REFERENCES events, levels TEXT, pull TEXT);
    CREATE TABLE clips (
        event INTEGER NOT NULL REFERENCES events, kind TEXT NOT NULL,
        first_sample INTEGER NOT NULL, sample_count INTEGER NOT NULL, size INTEGER NOT NULL,
        worth INTEGER NOT NULL, time REAL NOT NULL,
        PRIMARY KEY (event, kind)
    ) WITHOUT ROWID;
    CREATE INDEX clips_by_worth ON clips (worth, time);
    CREATE TABLE normal_events (event INTEGER PRIMARY KEY REFERENCES events);
    CREATE TABLE baselines (
        run INTEGER PRIMARY KEY REFERENCES runs, name TEXT NOT NULL,
        spectrum TEXT NOT NULL, signals TEXT NOT NULL
    );
    PRAGMA application_id = {APPLICATION_ID};
    PRAGMA user_version = {VERSION};
"""
# The fields of an `Event` that its `details` hold, as JSON. A span is its start and its stop.
PLAIN_DETAILS = (
    *("start", "end", "nearest", "low_hz", "high_hz", "level_db", "peak", "width_s"),
    *("sweep_hz_per_s", "beyond_band", "pull_s_per_s", "pull_hz_per_s", "votes", "source"),
)
SPAN_DETAILS = ("pulse", "example")
LEVEL_DECIMALS = 1  # of a dB, in a curve


def as_time(unix_s: float) -> datetime:
    return datetime.fromtimestamp(unix_s, UTC)


def as_text(text: str) -> str:
    """A file's name may hold bytes that are no UTF-8, which SQLite does not take."""
    return text.encode(errors="backslashreplace").decode()


def event_row(stored: StoredEvent) -> dict[str, Any]:
    event = stored.event
    low_hz, high_hz = event.band(stored.run.centre) or (None, None)
    signature = Signature.of(event, stored.timeline)
    return {
        "id": stored.id,
        "run": stored.run.id,
        "start": stored.period.start.timestamp(),
        "end": stored.period.end.timestamp(),
        "ending": stored.ending,
        "label": as_text(event.label),
        "low_hz": low_hz,
        "high_hz": high_hz,
        "peak_db": event.peak_db,
        "period_s": event.period_s,
        "same_as": event.same_as,
        "signature": signature and _json(attrs.asdict(signature)),
        "details": _json(_details(event)),
    }


def curves_row(event: Event) -> dict[str, Any]:
    levels = [(int(sample), round(float(db), LEVEL_DECIMALS)) for sample, db in event.levels]
    pull = [(int(sample), float(distance)) for sample, distance in event.pull]
    return {"event": event.id, "levels": _json(levels), "pull": _json(pull)}


def event_from(row: Mapping[str, Any], run: Run) -> StoredEvent:
    details = json.loads(row["details"])
    details |= {name: range(*details[name]) for name in SPAN_DETAILS if name in details}
    event = Event(
        id=row["id"],
        label=row["label"],
        peak_db=row["peak_db"],
        period_s=row["period_s"],
        same_as=row["same_as"],
        parts=tuple(details.pop("parts", ())),
        carriers=tuple(Carrier(*carrier) for carrier in details.pop("carriers", ())),
        **details,
    )
    return StoredEvent(
        event, run, Period(as_time(row["start"]), as_time(row["end"])), row["ending"]
    )


def signature_from(text: str) -> Signature:
    return Signature(**json.loads(text))


def _details(event: Event) -> dict[str, Any]:
    details = {name: getattr(event, name) for name in PLAIN_DETAILS}
    details |= {"parts": event.parts or None, "carriers": event.carriers or None}
    for name in SPAN_DETAILS:
        if span := getattr(event, name):
            details[name] = span.start, span.stop
    return {name: value for name, value in details.items() if value is not None}


def _json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), default=lambda number: number.item())

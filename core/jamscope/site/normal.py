"""What a store says is normal at its site: marked events, a baseline, and the last quiet noise."""

import json
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from jamscope.site import schema
from jamscope.site.records import SAME_RATE_HZ, Run, StoredEvent
from jamscope.site.store import Store, connect
from jamscope.types.baseline import Baseline
from jamscope.types.errors import JamscopeError
from jamscope.types.signal import Carrier, Signal

SIGNAL_FIELDS = ("low_hz", "high_hz", "level_db", "carriers", "label", "nearest")
SAME_RECEIVER = f"""
    SELECT id FROM runs
    WHERE abs(rate - :rate) < {SAME_RATE_HZ} AND centre IS :centre AND datatype = :datatype
"""
# To mark a rise of the noise, or a hump in it, is to accept it: what was before no longer counts.
LAST_BACKGROUND = f"""
    SELECT background_db FROM watches
    WHERE background_db IS NOT NULL AND run IN ({SAME_RECEIVER}) AND start > (
        SELECT coalesce(max(start), -1e18) FROM events WHERE id IN normal_events
        AND label IN ('noise_floor', 'narrowband') AND run IN ({SAME_RECEIVER})
    )
    ORDER BY start DESC LIMIT 1
"""
LAST_BASELINE = f"SELECT * FROM baselines WHERE run IN ({SAME_RECEIVER}) ORDER BY run DESC LIMIT 1"


def mark_normal(folder: str | Path, event_ids: Iterable[int], is_normal: bool = True) -> None:
    """Marks the signals of these events as a site's own, so that they raise none; or unmarks them.

    A monitor that is running takes that up within a second.
    """
    event_ids = list(event_ids)
    with Store(folder) as store:
        for event_id in event_ids:
            _check_event(store, event_id, is_normal)
        statement = "REPLACE INTO normal_events VALUES (?)"
        if not is_normal:
            statement = "DELETE FROM normal_events WHERE event = ?"
        _change(store, statement, [[event_id] for event_id in event_ids])


def forget_baselines(folder: str | Path) -> None:
    """From the monitor's next start."""
    with Store(folder) as store:
        _change(store, "DELETE FROM baselines", [[]])


def baseline_names(store: Store) -> list[str]:
    return [row["name"] for row in store.query("SELECT name FROM baselines ORDER BY run")]


def normal_events_for(store: Store, run: Run) -> list[StoredEvent]:
    return [stored for stored in store.normal_events() if stored.run.has_receiver_of(run)]


def last_background_db(store: Store, run: Run) -> np.ndarray | None:
    row = store.query(LAST_BACKGROUND, attrs.asdict(run)).fetchone()
    return row and np.array(json.loads(row["background_db"]))


def last_baseline(store: Store, run: Run) -> Baseline | None:
    row = store.query(LAST_BASELINE, attrs.asdict(run)).fetchone()
    if row is None or store.run(row["run"]).model != run.model:  # whose labels its signals have
        return None
    return Baseline(
        name=row["name"],
        spectrum=np.array(json.loads(row["spectrum"])),
        signals=tuple(map(_signal_from, json.loads(row["signals"]))),
        timeline=run.timeline(0, schema.as_time(0)),
    )


def baseline_row(baseline: Baseline, run: Run) -> dict[str, Any]:
    signals = [{name: getattr(own, name) for name in SIGNAL_FIELDS} for own in baseline.signals]
    return {
        "run": run.id,
        "name": schema.as_text(baseline.name),
        "spectrum": json.dumps(baseline.spectrum.tolist()),
        "signals": json.dumps(signals, default=float),
    }


def _signal_from(fields: dict[str, Any]) -> Signal:
    carriers = tuple(Carrier(*carrier) for carrier in fields.pop("carriers"))
    return Signal(carriers=carriers, **fields)


def _check_event(store: Store, event_id: int, is_normal: bool) -> None:
    if store.event(event_id) is None:
        raise JamscopeError(f"{store.folder} has no event {event_id}: jamscope report lists them")
    if not is_normal and event_id not in (stored.id for stored in store.normal_events()):
        raise JamscopeError(f"event {event_id} is not marked as normal, so nothing is undone")


def _change(store: Store, statement: str, rows: list[list[int]]) -> None:
    with closing(connect(store.path, "mode=rw")) as connection, connection:
        connection.execute("BEGIN IMMEDIATE")
        connection.executemany(statement, rows)

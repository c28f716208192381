"""A monitor's lines on standard output."""

import io
import logging
import math
import os
import sys
import time
from collections.abc import Callable
from json import dumps
from typing import Self

import attrs

from jamscope.io.text import printable
from jamscope.outputs.event_table import event_values
from jamscope.outputs.site import words
from jamscope.outputs.site.outbox import Outbox
from jamscope.site.records import State, Status, StoredEvent
from jamscope.types.utc import utc_text
from jamscope.workflows.monitor.listener import MonitorListener

log = logging.getLogger(__name__)
JSON_STATUS_S, PLAIN_STATUS_S = 5.0, 600.0  # a program misses a heartbeat sooner than people do
MOST_WAITING = 10_000  # lines, for a reader that is stuck
CLOSING_S = 5.0
SHOWN_FACTS = ("band", "peak", "period", "pulse width", "slope", "pull")
DECIMALS = 4  # of a status's seconds and shares


class MonitorLines(MonitorListener):
    """Prints each `begin` and `end`, and a `status` at each change and every `status_s` seconds.

    Use it in a `with` block. A slow reader does not hold the monitor up. One that has gone calls
    `on_closed`.
    """

    def __init__(
        self,
        json: bool = False,
        status_s: float | None = None,
        on_closed: Callable[[], None] = lambda: None,
    ) -> None:
        self._json = json
        self._status_s = status_s or (JSON_STATUS_S if json else PLAIN_STATUS_S)
        self._on_closed = on_closed
        self._outbox = Outbox(self._print, MOST_WAITING)
        self._condition: tuple[State, bool] | None = None
        self._status_time = -math.inf

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._outbox.close(CLOSING_S)

    def on_begin(self, stored: StoredEvent) -> None:
        self._put(event_json(stored, "begin") if self._json else _plain_begin(stored))

    def on_end(self, stored: StoredEvent) -> None:
        self._put(event_json(stored, "end") if self._json else _plain_end(stored))

    def on_status(self, status: Status) -> None:
        now = time.monotonic()
        condition = status.state, status.disk_full
        if condition != self._condition or now - self._status_time >= self._status_s:
            self._condition, self._status_time = condition, now
            self._put(_status_json(status) if self._json else _plain_status(status))

    def _put(self, line: str) -> None:
        was_dropping = self._outbox.dropped
        self._outbox.put(line)
        if self._outbox.dropped and not was_dropping:
            log.warning("nothing reads the output, so lines are dropped: the store has all events")

    def _print(self, line: str) -> None:
        """Unbuffered, so that a stuck reader holds no lock, and a failed line is not kept."""
        data = f"{line}\n".encode(sys.stdout.encoding, "backslashreplace")
        try:
            while data:
                data = data[os.write(sys.stdout.fileno(), data) :]
        except io.UnsupportedOperation:  # the caller has put something else in the file's place
            print(line, flush=True)
        except BrokenPipeError:
            self._on_closed()
        except OSError:
            return  # it goes to a file on a full disk


def event_json(stored: StoredEvent, kind: str, file: str | None = None) -> str:
    values = event_values(file or stored.run.source, stored.timeline, stored.event)
    ending = None if kind == "begin" else stored.ending
    return dumps({"kind": kind, **values, "ending": ending})


def _status_json(status: Status) -> str:
    values = attrs.asdict(status, recurse=False)
    del values["ongoing"]
    values |= {"time": utc_text(status.time), "open_events": status.open_events}
    rounded = {k: round(v, DECIMALS) if isinstance(v, float) else v for k, v in values.items()}
    return dumps({"kind": "status", **rounded})


def _plain_begin(stored: StoredEvent) -> str:
    return _plain_event(stored, f"{words.moment(stored.start)}  event {stored.id} begins")


def _plain_end(stored: StoredEvent) -> str:
    duration = words.stored_facts(stored)["duration"]
    moment = words.moment(stored.period.end)
    return _plain_event(stored, f"{moment}  event {stored.id} ends after {duration}")


def _plain_event(stored: StoredEvent, news: str) -> str:
    facts = words.stored_facts(stored)
    parts = [facts["label"]]
    parts += [f"{name} {facts[name]}" for name in SHOWN_FACTS if name in facts]
    if stored.event.is_repeat:
        parts.append(f"the same as {stored.event.same_as}")
    return printable(f"{news}: {', '.join(parts)}")


def _plain_status(status: Status) -> str:
    facts = words.status_facts(status)
    line = f"{words.moment(status.time)}  {facts.pop('state')}"
    if not status.watched_s:
        return line
    return f"{line}; " + ", ".join(f"{name} {text}" for name, text in facts.items())

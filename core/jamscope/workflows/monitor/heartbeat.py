"""What a monitor does by the clock: it saves its watch, and tells its status and its spectrum."""

import logging
import math
import time
from collections.abc import Sequence
from datetime import UTC, datetime

import attrs

from jamscope.io.live.windows import LiveWindows
from jamscope.site.clips import ClipFolder
from jamscope.site.records import Spectrum, State, Status
from jamscope.site.writer import StoreWriter
from jamscope.workflows.monitor.listener import MonitorListener
from jamscope.workflows.monitor.watcher import Watcher

log = logging.getLogger(__name__)
STATUS_S, SPECTRUM_S = 1.0, 0.1
MOST_MISSING = 0.01  # of the time. A slow crystal loses a hundredth of that


class Heartbeat:
    def __init__(
        self, store: StoreWriter, clips: ClipFolder, listeners: Sequence[MonitorListener]
    ) -> None:
        self._store = store
        self._clips = clips
        self._listeners = listeners
        self._watching: tuple[Watcher, LiveWindows] | None = None
        self._state: State | None = None
        self._status_time = self._spectrum_time = -math.inf
        self._drawn = 0  # samples that a spectrum has shown
        self._has_noted_loss = False

    def follow(self, watcher: Watcher, windows: LiveWindows) -> None:
        self._watching = watcher, windows

    def beat(self) -> None:
        """Call it often. It does what is due."""
        now = time.monotonic()
        state: State = "waiting"
        if self._watching:
            state = "stalled" if self._watching[0].is_stalled else "watching"
        if state != self._state or now - self._status_time >= STATUS_S:
            self._status_time = now
            self._tell_status(state)
        if self._watching and now - self._spectrum_time >= SPECTRUM_S:
            self._spectrum_time = max(self._spectrum_time + SPECTRUM_S, now - SPECTRUM_S)
            self._tell_spectrum(self._watching[1])

    def end(self) -> None:
        self._tell_status("ended")
        if lost := self._store.unstored_events:
            log.warning("%d events could not be stored, and are only in what was printed", lost)

    def _tell_status(self, state: State) -> None:
        self._state = state
        if self._watching:
            self._watching[0].watch_log.put()
            self._watching[0].read_marks()
        self._store.flush()
        status = Status(
            time=datetime.now(UTC),
            state=state,
            events=self._store.last_id,
            clip_bytes=self._clips.size,
            unstored_events=self._store.unstored_events,
            disk_full=self._store.is_full,
        )
        if self._watching:
            status = _with_progress(status, *self._watching)
            self._note_loss(status)
        for listener in self._listeners:
            listener.on_status(status)

    def _tell_spectrum(self, windows: LiveWindows) -> None:
        span = range(self._drawn, windows.intake.count)
        if not span or span.stop < windows.length:
            return
        self._drawn = span.stop
        spectrum = Spectrum(windows.intake.clock.utc_at(span.stop), windows.spectrum_db(span))
        for listener in self._listeners:
            listener.on_spectrum(spectrum)

    def _note_loss(self, status: Status) -> None:
        is_losing = status.missing_s > max(MOST_MISSING * status.watched_s, 1)
        if is_losing and not self._has_noted_loss:
            self._has_noted_loss = True
            log.warning("fewer samples come than --rate says: check it, and the radio for drops")


def _with_progress(status: Status, watcher: Watcher, windows: LiveWindows) -> Status:
    rate = watcher.run.rate
    count = windows.intake.count
    examined_share, named_share = watcher.watch_log.recent_shares()
    return attrs.evolve(
        status,
        samples=count,
        watched_s=watcher.watch_log.total.watched / rate,
        examined_s=watcher.watch_log.total.examined / rate,
        missing_s=windows.intake.clock.missing_s,
        examined_share=examined_share,
        named_share=named_share,
        lag_s=(count - watcher.reached) / rate,
        floor_db=watcher.watch_log.floor_db,
        open_events=len(watcher.ledger.open_ids),
    )

"""What a monitor does by the clock: it saves its watch, and tells its status and its spectrum."""

import math
import time
from collections.abc import Sequence
from datetime import UTC, datetime

from jamscope.site.clips import ClipFolder
from jamscope.site.records import State, Status
from jamscope.site.writer import StoreWriter
from jamscope.workflows.monitor.listener import MonitorListener
from jamscope.workflows.monitor.watcher import Watcher

STATUS_S, SPECTRUM_S = 1.0, 0.1


class Heartbeat:
    """It has a `watcher` once the first samples have come."""

    def __init__(
        self, store: StoreWriter, clips: ClipFolder, listeners: Sequence[MonitorListener]
    ) -> None:
        self.watcher: Watcher | None = None
        self._store = store
        self._clips = clips
        self._listeners = listeners
        self._state: State | None = None
        self._status_time = self._spectrum_time = -math.inf

    def beat(self) -> None:
        """Call it often. It does what is due."""
        now = time.monotonic()
        state = self.watcher.state if self.watcher else "waiting"
        if state != self._state or now - self._status_time >= STATUS_S:
            self._state, self._status_time = state, now
            if self.watcher:
                self.watcher.exchange_with_store()
            self.tell_status(state)
        if self.watcher and now - self._spectrum_time >= SPECTRUM_S:
            self._spectrum_time = max(self._spectrum_time + SPECTRUM_S, now - SPECTRUM_S)
            if spectrum := self.watcher.new_spectrum():
                for listener in self._listeners:
                    listener.on_spectrum(spectrum)

    def tell_status(self, state: State) -> None:
        status = Status(
            time=datetime.now(UTC),
            state=state,
            events=self._store.last_id,
            clip_bytes=self._clips.size,
            unstored_events=self._store.unstored_events,
            disk_full=self._store.disk.is_full,
        )
        if self.watcher:
            status = self.watcher.with_progress(status)
        for listener in self._listeners:
            listener.on_status(status)

"""One run of a monitor, from the steps of its stream to what is stored and told."""

import logging
import math
from collections.abc import Sequence

import attrs

from jamscope.engine.normal import NormalSignals
from jamscope.engine.quiet_noise import QuietNoise
from jamscope.engine.sampling import Step
from jamscope.engine.tracking import Tracking
from jamscope.io.live.windows import LiveWindows
from jamscope.model.model import Model
from jamscope.site.clips import ClipFolder
from jamscope.site.normal import last_background_db, normal_events_for
from jamscope.site.records import Ending, Run, Spectrum, State, Status
from jamscope.site.writer import StoreWriter
from jamscope.types.event import Event
from jamscope.workflows.monitor.evidence import Evidence
from jamscope.workflows.monitor.ledger import Ledger
from jamscope.workflows.monitor.listener import MonitorListener
from jamscope.workflows.monitor.watch_log import WatchLog

log = logging.getLogger(__name__)
STALL_S = 2.0  # without a usable sample. A radio's blocks are shorter, even at its lowest rate
NOTE_AGAIN_S = 3600  # for a fault that goes on, such as clipping
MARK_GRACE_S = 0.5  # an odd window of a marked signal may still be added to its event for so long
MOST_MISSING = 0.01  # of the time. A slow crystal loses a hundredth of that
OVERWRITTEN = "samples came and went while the monitor started or was held up, and were not watched"
TOO_FEW = "fewer samples come than --rate says: check that, --format, and the radio for drops"
TOO_MANY = (
    "samples come faster than --rate says, so they are taken for a replay and their times run "
    "ahead of the clock: check --rate and --format, or pass --start"
)


class Watcher:
    def __init__(
        self,
        model: Model,
        windows: LiveWindows,
        store: StoreWriter,
        clips: ClipFolder,
        run: Run,
        listeners: Sequence[MonitorListener],
    ) -> None:
        self.state: State = "watching"
        self._run = run
        self._store = store
        self._listeners = listeners
        self._windows = windows
        self._intake = windows.intake
        self._timeline = self._intake.recording.timeline
        self._tracking = Tracking(model.pipeline.trackers, self._timeline)
        self._noise = QuietNoise(run.rate, last_background_db(store, run))
        self._normal = NormalSignals([], self._timeline)
        self._ledger = Ledger(store, run, self._intake.clock)
        self._watch_log = WatchLog(store, run, self._intake.clock, self._noise)
        self._evidence = Evidence(windows, clips)
        self._marked_at: dict[int, int] = {}  # the sample, by the event's id
        self._noted_at: dict[str, int] = {}
        self._reached = self._last_usable = self._drawn = 0  # samples
        self._floor_db: float | None = None

    def follow(self, step: Step) -> None:
        if step.span.start > self._reached:
            self._note(OVERWRITTEN)
            self.finish()
        self._reached = step.span.stop
        for notice in step.notices:
            self._note(f"a gap of {notice.text} is not watched" if notice.gap else notice.text)
        if step.verdicts:
            self._track(step)
            return
        self._watch_log.end_watch()
        if self._reached - self._last_usable >= STALL_S * self._run.rate:
            self.stall()

    def stall(self) -> None:
        if self.state != "stalled":
            self.state = "stalled"
            self.finish()

    def finish(self) -> None:
        """Ends the open events and the watch. Later steps start afresh."""
        self._watch_log.end_watch()
        self._noise.offer()
        self._record(self._tracking.finish(), [], "stream")

    def exchange_with_store(self) -> None:
        """Saves the watch so far, and takes up what has been marked as normal meanwhile."""
        self._watch_log.put()
        self._store.flush()
        normal = normal_events_for(self._store, self._run)
        marked_at = {stored.id: self._marked_at.get(stored.id, self._reached) for stored in normal}
        if marked_at != self._marked_at:
            self._marked_at = marked_at
            self._normal = NormalSignals([stored.event for stored in normal], self._timeline)
            log.info("events marked as normal: %s", ", ".join(map(str, marked_at)) or "none")

    def with_progress(self, status: Status) -> Status:
        rate, total = self._run.rate, self._watch_log.total
        count, missing_s = self._intake.count, self._intake.clock.missing_s
        if missing_s > max(MOST_MISSING * total.watched / rate, 1):
            self._note(TOO_FEW)
        if self._intake.clock.has_run_ahead:
            self._note(TOO_MANY)
        examined_share, named_share = self._watch_log.recent_shares()
        return attrs.evolve(
            status,
            samples=count,
            watched_s=total.watched / rate,
            examined_s=total.examined / rate,
            missing_s=missing_s,
            examined_share=examined_share,
            named_share=named_share,
            lag_s=(count - self._reached) / rate,
            floor_db=self._floor_db,
            ongoing=self._ledger.open_events,
        )

    def new_spectrum(self) -> Spectrum | None:
        """Of the samples that have come since the last."""
        span = range(self._drawn, self._intake.count)
        if not span or span.stop < self._windows.length:
            return None
        self._drawn = span.stop
        return Spectrum(self._intake.clock.utc_at(span.stop), self._windows.spectrum_db(span))

    def _track(self, step: Step) -> None:
        self.state = "watching"
        self._last_usable = self._reached
        verdicts = [self._normal.removed_from(verdict) for verdict in step.verdicts]
        ended = []
        for verdict in verdicts:
            ended += self._tracking.update(self._noise.given_to(verdict))
        ongoing = self._tracking.ongoing()
        self._floor_db = verdicts[-1].floor_db
        if not (ongoing or ended):
            self._noise.add(verdicts[-1], len(step.span))
        self._watch_log.add(step._replace(verdicts=verdicts))
        self._record(ended, ongoing, "signal")
        if self._has_marked_noise():
            self.finish()  # so that the trackers take the noise as it now is
            self._noise.forget()

    def _has_marked_noise(self) -> bool:
        """A marked event that goes on is no signal of any window's, but a rise of the noise."""
        grace = MARK_GRACE_S * self._run.rate
        return any(
            stored.event.end > self._marked_at.get(stored.id, math.inf) + grace
            for stored in self._ledger.open_events
        )

    def _record(self, ended: list[Event], ongoing: list[Event], ending: Ending) -> None:
        """Each is stored before it is told, and told before its clips are written."""
        news = self._ledger.update(ended, ongoing, self._reached, ending)
        if not news.changed:
            return
        self._watch_log.put()
        self._store.flush()
        for stored in news.changed:
            for listener in self._listeners:
                if stored.id in news.begun:
                    listener.on_begin(stored)
                if not stored.is_open:
                    listener.on_end(stored)
        for stored in news.changed:
            self._evidence.update(stored)

    def _note(self, text: str) -> None:
        if self._reached - self._noted_at.get(text, -math.inf) >= NOTE_AGAIN_S * self._run.rate:
            self._noted_at[text] = self._reached
            log.warning("%s", text)

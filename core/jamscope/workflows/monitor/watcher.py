"""One run of a monitor, from the steps of its stream to what is stored and told."""

import logging
from collections.abc import Sequence

import attrs
import numpy as np

from jamscope.engine.normal import NormalSignals
from jamscope.engine.sampling import Step
from jamscope.engine.tracking import Tracking
from jamscope.io.live.windows import LiveWindows
from jamscope.model.model import Model
from jamscope.site.clips import ClipFolder
from jamscope.site.normal import last_background_db, normal_events_for
from jamscope.site.records import Ending, Run
from jamscope.site.writer import StoreWriter
from jamscope.types.event import Event
from jamscope.types.labels import CLEAR
from jamscope.types.verdict import Verdict
from jamscope.workflows.monitor.evidence import Evidence
from jamscope.workflows.monitor.ledger import Ledger
from jamscope.workflows.monitor.listener import MonitorListener
from jamscope.workflows.monitor.watch_log import WatchLog

log = logging.getLogger(__name__)
STALL_S = 2.0  # without a usable sample. A radio's blocks are shorter, even at its lowest rate
NOTE_AGAIN_S = 3600  # for a fault that goes on, such as clipping
MARK_S = 1.0  # after it was marked as normal, an event has ended unless it is a rise of the noise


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
        intake = windows.intake
        self.run = run
        self.ledger = Ledger(store, run, intake.clock)
        self.watch_log = WatchLog(store, run, intake.clock, last_background_db(store, run))
        self.reached = 0  # the sample up to which the stream has been dealt with
        self.is_stalled = False
        self._store = store
        self._listeners = listeners
        self._timeline = intake.recording.timeline
        self._tracking = Tracking(model.pipeline.trackers, self._timeline)
        self._evidence = Evidence(windows, clips)
        self._marked: set[int] = set()
        self._marked_at = 0
        self._normal = NormalSignals([], self._timeline)
        self._needs_background = True
        self._last_usable = 0
        self._noted_at: dict[str, int] = {}
        self.read_marks()

    def follow(self, step: Step) -> None:
        self.reached = step.span.stop
        self._note(step)
        if not step.verdicts:
            self.watch_log.end_watch()
            if self.reached - self._last_usable >= STALL_S * self.run.rate:
                self.stall()
            return
        self.is_stalled = False
        self._last_usable = self.reached
        verdicts = [self._normal.removed_from(verdict) for verdict in step.verdicts]
        ended = []
        for verdict in verdicts:
            ended += self._tracking.update(self._with_known_background(verdict))
        ongoing = self._tracking.ongoing()
        self.watch_log.add(step._replace(verdicts=verdicts), is_quiet=not (ongoing or ended))
        self._record(ended, ongoing, "signal")
        is_past_mark = self.reached - self._marked_at > MARK_S * self.run.rate
        if is_past_mark and self._marked & self.ledger.open_ids:
            self.finish()  # so that the trackers take the noise as it now is
            self.watch_log.background_db = None

    def stall(self) -> None:
        if not self.is_stalled:
            self.is_stalled = True
            self.finish()

    def finish(self) -> None:
        """Ends the open events and the watch. Later steps start afresh."""
        self.watch_log.end_watch()
        self._needs_background = True
        self._record(self._tracking.finish(), [], "stream")

    def read_marks(self) -> None:
        normal = normal_events_for(self._store, self.run)
        marked = {stored.id for stored in normal}
        if marked != self._marked:
            self._marked, self._marked_at = marked, self.reached
            self._normal = NormalSignals([stored.event for stored in normal], self._timeline)
            log.info("marked as normal: events %s", ", ".join(map(str, sorted(marked))) or "none")

    def _with_known_background(self, verdict: Verdict) -> Verdict:
        """Trackers start from the last quiet noise, so that they do not take a jammer's for it."""
        known_db, background = self.watch_log.background_db, verdict.background
        if not self._needs_background or background is None:
            return verdict
        self._needs_background = verdict.label != CLEAR
        is_comparable = known_db is not None and known_db.shape == background.spectrum_db.shape
        if background.normal_db is not None or not is_comparable:
            return verdict
        return attrs.evolve(verdict, background=attrs.evolve(background, normal_db=known_db))

    def _record(self, ended: list[Event], ongoing: list[Event], ending: Ending) -> None:
        """Each is stored before it is told, and told before its clips are written."""
        news = self.ledger.update(ended, ongoing, self.reached, ending)
        if not news.changed:
            return
        self.watch_log.put()
        self._store.flush()
        for stored in news.changed:
            for listener in self._listeners:
                if stored.id in news.begun:
                    listener.on_begin(stored)
                if not stored.is_open:
                    listener.on_end(stored)
        for stored in news.changed:
            self._evidence.update(stored)

    def _note(self, step: Step) -> None:
        for notice in step.notices:
            text = f"a gap of {notice.text}, which is not watched" if notice.gap else notice.text
            if self.reached - self._noted_at.get(text, -np.inf) >= NOTE_AGAIN_S * self.run.rate:
                self._noted_at[text] = self.reached
                log.warning("%s: %s", self.run.source, text)

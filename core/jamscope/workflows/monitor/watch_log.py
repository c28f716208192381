"""Counting what was watched and examined, a minute at a time, and the noise of that minute."""

from collections import deque
from datetime import timedelta
from typing import NamedTuple

import numpy as np

from jamscope.engine.sampling import Step
from jamscope.io.live.clock import StreamClock
from jamscope.site.records import Period, Run, Watch
from jamscope.site.writer import StoreWriter
from jamscope.types.labels import CLEAR

WATCH_S = 60.0
JUMP_S = 1.0  # of the clock, as when samples were lost, ends a watch
LEAST_QUIET_S = 0.5  # in a watch, for its background: twice what automatic gain needs to settle
RECENT_STATUSES = 10  # shares are of so many, or ten seconds


class Counts(NamedTuple):
    """Samples; and windows with a signal, of which the network saw those `named`."""

    watched: int = 0
    examined: int = 0
    signals: int = 0
    named: int = 0

    def since(self, earlier: "Counts") -> "Counts":
        return Counts(*(now - then for now, then in zip(self, earlier, strict=True)))


class WatchLog:
    """`background_db` is the latest that is known of the receiver's noise."""

    def __init__(
        self, store: StoreWriter, run: Run, clock: StreamClock, background_db: np.ndarray | None
    ) -> None:
        self.total = Counts()
        self.background_db = background_db
        self.floor_db: float | None = None
        self._store = store
        self._run = run
        self._clock = clock
        self._recent = deque([Counts()], RECENT_STATUSES)
        self._period: Period | None = None  # of the present watch
        self._before = Counts()  # and the total at its start
        self._quiet = 0  # samples in it, and the sum of their noise
        self._quiet_db: np.ndarray | float = 0.0

    def add(self, step: Step, is_quiet: bool) -> None:
        """`is_quiet` says that no event is open."""
        self._place(step.span)
        with_signals = [verdict for verdict in step.verdicts if verdict.label != CLEAR]
        self.total = Counts(
            self.total.watched + len(step.span) - step.unusable,
            self.total.examined + sum(verdict.count or 0 for verdict in step.verdicts),
            self.total.signals + len(with_signals),
            self.total.named + sum(not v.signals[0].is_inherited for v in with_signals),
        )
        last = step.verdicts[-1]
        self.floor_db = last.floor_db
        if is_quiet and last.label == CLEAR and last.background:
            self._quiet += len(step.span)
            self._quiet_db = self._quiet_db + len(step.span) * last.background.spectrum_db
        if self.total.watched - self._before.watched >= WATCH_S * self._run.rate:
            self.end_watch()

    def put(self) -> None:
        """The present watch, as it stands, for the store's next flush."""
        if self._period is None:
            return
        counts = self.total.since(self._before)
        watched_s, examined_s = counts.watched / self._run.rate, counts.examined / self._run.rate
        background_db = None
        if self._quiet >= LEAST_QUIET_S * self._run.rate:
            background_db = self.background_db = np.asarray(self._quiet_db) / self._quiet
        self._store.put_watch(
            Watch(self._run.id, self._period, watched_s, examined_s, background_db)
        )

    def end_watch(self) -> None:
        self.put()
        self._period = None
        self._quiet, self._quiet_db = 0, 0.0

    def recent_shares(self) -> tuple[float | None, float | None]:
        """Of the samples that were examined, and of the windows with a signal that were named."""
        counts = self.total.since(self._recent[0])
        self._recent.append(self.total)
        examined = counts.examined / counts.watched if counts.watched else None
        return examined, counts.named / counts.signals if counts.signals else None

    def _place(self, span: range) -> None:
        """Adds it to the present watch, or begins one. Its first samples may precede a stall."""
        length = timedelta(seconds=len(span) / self._run.rate)
        end = self._clock.utc_at(span.stop - 1) + timedelta(seconds=1 / self._run.rate)
        if self._period and abs((end - length - self._period.end).total_seconds()) > JUMP_S:
            self.end_watch()
        if self._period is None:
            self._period = Period(end - length, end)
            self._before = self.total
        self._period = Period(self._period.start, max(end, self._period.end))

"""Counting what was watched and examined, a minute at a time, and the noise of that minute."""

from collections import deque
from datetime import timedelta
from typing import NamedTuple

from jamscope.engine.quiet_noise import QuietNoise
from jamscope.engine.sampling import Step
from jamscope.io.live.clock import StreamClock
from jamscope.site.records import Period, Run, Watch
from jamscope.site.writer import StoreWriter
from jamscope.types.labels import CLEAR

WATCH_S = 60.0
JUMP_S = 1.0  # of the clock, as when samples were lost, ends a watch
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
    def __init__(self, store: StoreWriter, run: Run, clock: StreamClock, noise: QuietNoise) -> None:
        self.total = Counts()
        self._noise = noise
        self._store = store
        self._run = run
        self._clock = clock
        self._recent = deque([Counts()], RECENT_STATUSES)
        self._period: Period | None = None  # of the present watch
        self._before = Counts()  # and the total at its start

    def add(self, step: Step) -> None:
        self._place(step.span)
        with_signals = [verdict for verdict in step.verdicts if verdict.label != CLEAR]
        self.total = Counts(
            self.total.watched + len(step.span) - step.unusable,
            self.total.examined + sum(verdict.count or 0 for verdict in step.verdicts),
            self.total.signals + len(with_signals),
            self.total.named + sum(not v.signals[0].is_inherited for v in with_signals),
        )
        if self.total.watched - self._before.watched >= WATCH_S * self._run.rate:
            self.end_watch()

    def put(self) -> None:
        """The present watch, as it stands, for the store's next flush."""
        if self._period is None:
            return
        counts = self.total.since(self._before)
        watched_s, examined_s = counts.watched / self._run.rate, counts.examined / self._run.rate
        watch = Watch(self._run.id, self._period, watched_s, examined_s, self._noise.measured_db)
        self._store.put_watch(watch)

    def end_watch(self) -> None:
        self.put()
        self._period = None
        self._noise.begin_mean()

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

"""From a verdict for each window to a row for each jammer."""

from collections import Counter

import attrs
import numpy as np

from jamscope.config.pipeline import CLEAR
from jamscope.model.verdict import Verdict

BRIDGE = 2  # clear windows that do not end an event
TAKE_OVER = 3  # windows in a row with one other label start a new event
TAKE_OVER_AKIN = 12  # or this many, where it only flickers between a label and an unknown nearest to it


@attrs.define
class Event:
    """A run of windows, from sample `start` up to `end`. Its memory does not grow with its length."""

    start: int
    end: int
    votes: Counter[str] = attrs.field(factory=Counter)
    nearest: Counter[str] = attrs.field(factory=Counter)
    first: dict[str, range] = attrs.field(factory=dict)  # a window with each label, to show
    _sums: np.ndarray = attrs.field(factory=lambda: np.zeros(4))

    @classmethod
    def of(cls, verdict: Verdict) -> "Event":
        start, label = verdict.start or 0, str(verdict.label)
        span = range(start, start + (verdict.count or 0))
        band = (verdict.low_hz, verdict.high_hz, verdict.level_db, 1)
        sums = np.zeros(4) if None in band else np.array(band, float)
        return cls(span.start, span.stop, Counter([label]), Counter([verdict.nearest or label]), {label: span}, sums)

    @property
    def label(self) -> str:
        return self.votes.most_common(1)[0][0]

    @property
    def likeliest(self) -> str:
        """The known label that most windows were nearest to."""
        return self.nearest.most_common(1)[0][0]

    @property
    def windows(self) -> int:
        return self.votes.total()

    @property
    def band(self) -> tuple[float, float, float] | None:
        """The windows' mean `low_hz`, `high_hz` and `level_db`, where they were measured."""
        return tuple(self._sums[:3] / self._sums[3]) if self._sums[3] else None

    def akin(self, other: "Event") -> bool:
        return self.label == other.label or self.likeliest == other.likeliest

    def absorb(self, later: "Event") -> None:
        self.end = later.end
        self.votes += later.votes
        self.nearest += later.nearest
        self.first = later.first | self.first
        self._sums += later._sums


@attrs.define
class Events:
    """Gathers one recording's verdicts, in order, into events."""

    windows: int = 0
    clear: int = 0
    _events: list[Event] = attrs.field(factory=list)
    _challenger: Event | None = None  # the latest windows, while they disagree with the last event
    _gap: int = 0

    def add(self, verdict: Verdict) -> None:
        self.windows += 1
        if verdict.label == CLEAR:
            self.clear, self._gap = self.clear + 1, self._gap + 1
            return
        new, gap, self._gap = Event.of(verdict), self._gap, 0
        if self._challenger and (gap or self._challenger.label != new.label):
            self._settle()
        if not self._events or gap > BRIDGE or (gap and not new.akin(self._events[-1])):
            self._events.append(new)
        elif new.label == self._events[-1].label:
            self._settle()
            self._events[-1].absorb(new)
        else:
            self._challenge(new)

    def all(self) -> list[Event]:
        self._settle()
        return self._events

    def _challenge(self, new: Event) -> None:
        if self._challenger:
            self._challenger.absorb(new)
        challenger = self._challenger = self._challenger or new
        last = self._events[-1]
        akin = challenger.akin(last)
        if challenger.windows >= (TAKE_OVER_AKIN if akin else TAKE_OVER):
            if last.windows < (TAKE_OVER if akin else 2):  # only a stumble at this event's start
                self._settle()
            else:
                self._events.append(challenger)
                self._challenger = None

    def _settle(self) -> None:
        if self._challenger:
            self._events[-1].absorb(self._challenger)
            self._challenger = None

"""From a verdict for each window to a row for each jammer."""

from collections import Counter

import attrs

from jamscope.config.pipeline import CLEAR
from jamscope.model.verdict import Verdict

BRIDGE = 2  # windows, clear or without a verdict, that do not end an event
Band = tuple[float, float, float]  # low_hz, high_hz, level_db
TAKE_OVER = 3  # windows in a row with one other label or band start a new event
TAKE_OVER_AKIN = 12  # or this many, where it only flickers between a label and an unknown nearest to it


@attrs.define
class Event:
    """A run of windows, from sample `start` up to `end`. Its memory does not grow with its length."""

    start: int
    end: int
    votes: Counter[str] = attrs.field(factory=Counter)
    nearest: Counter[str] = attrs.field(factory=Counter)
    first: dict[str, range] = attrs.field(factory=dict)  # a window with each label, to show
    _bands: dict[str, Band] = attrs.field(factory=dict)  # of the windows with each label

    @classmethod
    def of(cls, verdict: Verdict) -> "Event":
        start, label = verdict.start or 0, str(verdict.label)
        span = range(start, start + (verdict.count or 0))
        low, high, level = verdict.low_hz, verdict.high_hz, verdict.level_db
        bands = {} if low is None or high is None or level is None else {label: (low, high, level)}
        return cls(span.start, span.stop, Counter([label]), Counter([verdict.nearest or label]), {label: span}, bands)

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
    def band(self) -> Band | None:
        """All that the windows with its label cover, and their mean level."""
        return self._bands.get(self.label)

    def like(self, other: "Event") -> bool:
        return self.label == other.label and self._overlaps(other)

    def akin(self, other: "Event") -> bool:
        return (self.label == other.label or self.likeliest == other.likeliest) and self._overlaps(other)

    def absorb(self, later: "Event") -> None:
        for label, (low, high, level) in later._bands.items():
            old = self._bands.get(label, (low, high, level))
            share = later.votes[label] / (self.votes[label] + later.votes[label])
            self._bands[label] = min(old[0], low), max(old[1], high), old[2] + share * (level - old[2])
        self.end = later.end
        self.votes += later.votes
        self.nearest += later.nearest
        self.first = later.first | self.first

    def _overlaps(self, other: "Event") -> bool:
        return not (self.band and other.band) or (self.band[0] <= other.band[1] and other.band[0] <= self.band[1])


@attrs.define
class Events:
    """Gathers one recording's verdicts, in order, into events."""

    windows: int = 0
    clear: int = 0
    _events: list[Event] = attrs.field(factory=list)
    _challenger: Event | None = None  # the latest windows, while they disagree with the last event
    _end: int = 0  # of the last window that was not clear

    def add(self, verdict: Verdict) -> None:
        self.windows += 1
        if verdict.label == CLEAR:
            self.clear += 1
            return
        new = Event.of(verdict)
        gap, self._end = max(new.start - self._end, 0) / (verdict.count or 1), new.end
        if self._challenger and (gap or not self._challenger.like(new)):
            self._settle()
        if not self._events or gap > BRIDGE or (gap and not new.akin(self._events[-1])):
            self._events.append(new)
        elif new.like(self._events[-1]):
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

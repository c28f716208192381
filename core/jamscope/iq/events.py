"""From a verdict for each window to a row for each jammer."""

import math
from collections import Counter

import attrs

from jamscope.config.pipeline import CLEAR
from jamscope.iq.floor import Floor, Rise
from jamscope.model.verdict import Verdict

NOISE_FLOOR = "noise_floor"  # the label of a step in it
BRIDGE = 2  # windows, clear or without a verdict, that do not end an event
Band = tuple[float, float, float]  # low_hz, high_hz, level_db
TAKE_OVER = 3  # windows in a row with one other label or band start a new event
TAKE_OVER_AKIN = 12  # or this many, where it only flickers between a label and an unknown nearest to it
RARE, LONGEST_RUN = 1e-9, 60  # an event that has flickered before ends only by a run this unlikely, or this long


@attrs.define
class Event:
    """A run of windows, from sample `start` up to `end`. Its memory does not grow with its length."""

    start: int
    end: int
    votes: Counter[str] = attrs.field(factory=Counter)
    nearest: Counter[str] = attrs.field(factory=Counter)
    first: dict[str, range] = attrs.field(factory=dict)  # a window with each label, to show
    _bands: dict[str, Band] = attrs.field(factory=dict)  # of the windows with each label
    parts: Counter[tuple[str, ...]] = attrs.field(factory=Counter)

    @classmethod
    def of(cls, verdict: Verdict) -> "Event":
        start, label = verdict.start or 0, str(verdict.label)
        span = range(start, start + (verdict.count or 0))
        low, high, level = verdict.low_hz, verdict.high_hz, verdict.level_db
        bands = {} if low is None or high is None or level is None else {label: (low, high, level)}
        votes, nearest = Counter([label]), Counter([verdict.nearest or label])
        parts = Counter([tuple(verdict.parts)] if verdict.parts else [])
        return cls(span.start, span.stop, votes, nearest, {label: span}, bands, parts)

    @classmethod
    def of_rise(cls, rise: Rise, band: tuple[float, float] | None) -> "Event":
        votes = Counter({NOISE_FLOOR: rise.windows})
        return cls(rise.start, rise.end, votes, votes, bands={NOISE_FLOOR: (*band, rise.level_db)} if band else {})

    @property
    def label(self) -> str:
        return self.votes.most_common(1)[0][0]

    @property
    def likeliest(self) -> str:
        """The known label that most windows were nearest to."""
        return self.nearest.most_common(1)[0][0]

    @property
    def inside(self) -> tuple[str, ...]:
        """The parts that half or more of the windows with its label have."""
        found = self.parts.most_common(1)
        return found[0][0] if found and 2 * found[0][1] >= self.votes[self.label] else ()

    @property
    def windows(self) -> int:
        return self.votes.total()

    @property
    def band(self) -> Band | None:
        """All that the windows with its label cover, and their mean level."""
        return self._bands.get(self.label)

    def like(self, other: "Event") -> bool:
        return self.label == other.label and self.overlaps(other)

    def akin(self, other: "Event") -> bool:
        return (self.label == other.label or self.likeliest == other.likeliest) and self.overlaps(other)

    def twin(self, other: "Event") -> bool:
        """In its band and its level."""
        if not (self.band and other.band):
            return False
        low, high, level = (abs(own - theirs) for own, theirs in zip(self.band, other.band, strict=True))
        return level < 1 and low + high <= 0.2 * (self.band[1] - self.band[0])

    def absorb(self, later: "Event") -> None:
        for label, (low, high, level) in later._bands.items():
            old = self._bands.get(label, (low, high, level))
            share = later.votes[label] / (self.votes[label] + later.votes[label])
            self._bands[label] = min(old[0], low), max(old[1], high), old[2] + share * (level - old[2])
        self.end = later.end
        self.votes += later.votes
        self.nearest += later.nearest
        self.parts += later.parts
        self.first = later.first | self.first

    def overlaps(self, other: "Event") -> bool:
        return not (self.band and other.band) or (self.band[0] <= other.band[1] and other.band[0] <= self.band[1])


@attrs.define
class Events:
    """Gathers one recording's verdicts, in order, into events. With its `band`, steps in the noise floor count too."""

    band: tuple[float, float] | None = None
    windows: int = 0
    clear: int = 0
    _events: list[Event] = attrs.field(factory=list)
    _challenger: Event | None = None  # the latest windows, while they disagree with the last event
    _end: int | None = None  # of the last window that was not clear
    _now: range = range(0)  # the last window
    _floor: Floor = attrs.field(factory=Floor)
    _told: tuple[int, int] = (0, 0)  # how many events, and rises, `finished` has dealt with

    def add(self, verdict: Verdict) -> None:
        self.windows += 1
        self._now = range(start := verdict.start or 0, start + (verdict.count or 1))
        if self.band and verdict.floor_db is not None and _shows_floor(verdict, self.band):
            self._floor.add(self._now, verdict.floor_db)
        if verdict.label == CLEAR:
            self.clear += 1
            return
        new = Event.of(verdict)
        gap = math.inf if self._end is None else max(new.start - self._end, 0) / len(self._now)
        self._end = new.end
        if self._challenger and (gap or not self._challenger.like(new)):
            self._settle()
        if gap and not self._bridges(gap, new):
            self._events.append(new)
        elif new.like(self._events[-1]):
            self._settle()
            self._events[-1].absorb(new)
        else:
            self._challenge(new)

    @property
    def reached(self) -> int:
        """The sample at which the last window ends."""
        return self._now.stop

    def retune(self) -> None:
        """No event goes on past here."""
        self._settle()
        self._floor.restart()
        self._end = None

    def all(self) -> list[Event]:
        self._settle()
        return self._listed(self._events, self._floor.rises)

    def finished(self, *, ended: bool = False) -> list[Event]:
        """Those that nothing later can change, each only once."""
        if ended:
            self._settle()
        limit = math.inf if ended else self._now.start - (LONGEST_RUN + BRIDGE + 2) * len(self._now)
        events = [each for each in self._events[self._told[0] :] if each.end < limit]
        rises = self._floor.rises[self._told[1] : len(self._floor.rises) - (self._floor.up and not ended)]
        self._told = self._told[0] + len(events), self._told[1] + len(rises)
        return self._listed(events, rises)

    def ongoing(self) -> list[Event]:
        """Those that `finished` has still to give."""
        return self._listed(self._events[self._told[0] :], self._floor.rises[self._told[1] :])

    def _listed(self, events: list[Event], rises: list[Rise]) -> list[Event]:
        """The one window in which the floor steps looks like a pulse, and is no event of its own."""
        if not (events or rises):
            return []
        window, edges = len(self._now), self._floor.edges
        kept = [each for each in events if not (each.end - each.start <= window and edges & {each.start, each.end})]
        return sorted(kept + [Event.of_rise(each, self.band) for each in rises], key=lambda each: each.start)

    def _bridges(self, gap: float, new: Event) -> bool:
        if math.isinf(gap) or not new.akin(last := self._events[-1]):
            return False
        span = (last.end - last.start) / len(self._now)
        return gap <= max(BRIDGE, _chance_run((span - last.windows - 1) / span))

    def _challenge(self, new: Event) -> None:
        if self._challenger:
            self._challenger.absorb(new)
        challenger = self._challenger = self._challenger or new
        last = self._events[-1]
        akin = challenger.akin(last) or (last.windows < TAKE_OVER_AKIN and challenger.twin(last))
        flicker = _chance_run((last.votes[challenger.label] - 1) / last.windows) if challenger.overlaps(last) else 0
        if challenger.windows >= max(TAKE_OVER_AKIN if akin else TAKE_OVER, flicker):
            if last.windows < (TAKE_OVER if akin else 2):  # only a stumble at this event's start
                self._settle()
            else:
                self._events.append(challenger)
                self._challenger = None

    def _settle(self) -> None:
        if self._challenger:
            self._events[-1].absorb(self._challenger)
            self._challenger = None


def _chance_run(share: float) -> float:
    """How many windows in a row chance explains, of a kind that has been this `share` of an event."""
    return min(math.log(RARE) / math.log(share), LONGEST_RUN) if share > 0 else 0


def _shows_floor(verdict: Verdict, band: tuple[float, float]) -> bool:
    """A wide or strong signal lifts the measured floor by itself."""
    width = (verdict.high_hz or 0) - (verdict.low_hz or 0)
    return verdict.label == CLEAR or (width < (band[1] - band[0]) / 4 and (verdict.level_db or 0) < 20)

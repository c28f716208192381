"""A run of windows, summed up in memory that does not grow with its length."""

from collections import Counter
from typing import NamedTuple

import attrs

from jamscope.plugin import Event, Timeline, Verdict
from jamscope_plugins.trackers.train import Train
from jamscope_plugins.trackers.votes import majority, usual_parts

# Two runs measure the same where their levels differ by less than this, and their two band edges
# together by no more than this share of the width: about the scatter of one window's measurement.
SAME_LEVEL_DB, SAME_BAND = 1, 0.2


class Extent(NamedTuple):
    """The band that some windows cover, and their mean level."""

    low_hz: float
    high_hz: float
    level_db: float

    def nearest_to(self, other: "Extent", circle_hz: float) -> "Extent":
        """The same band, moved by whole turns of the circle of frequencies."""
        distance_hz = (other.low_hz + other.high_hz - self.low_hz - self.high_hz) / 2
        shift_hz = round(distance_hz / circle_hz) * circle_hz
        return Extent(self.low_hz + shift_hz, self.high_hz + shift_hz, self.level_db)


@attrs.define
class Run:
    """From sample `start` up to `end`. It counts its windows by label, nearest label and parts."""

    start: int
    end: int
    examined: range  # the same, counting only the samples that were examined
    votes: Counter[str]
    nearest_votes: Counter[str]
    parts_votes: Counter[tuple[str, ...]]
    first_windows: dict[str, range]  # by label
    extents: dict[str, Extent]  # by label
    train: Train
    peak: tuple[float, int] | None  # the highest level, and its sample
    longest_gap: int = 0  # samples
    touches_floor_step: bool = False

    @classmethod
    def of(cls, verdict: Verdict, timeline: Timeline, after: "Run | None" = None) -> "Run":
        """Of one window. A band that wraps round is put on the side where it was in `after`."""
        label = str(verdict.label)
        low_hz, high_hz, level_db = verdict.low_hz, verdict.high_hz, verdict.level_db
        extents = {}
        band = None
        if low_hz is not None and high_hz is not None and level_db is not None:
            extent = Extent(low_hz, high_hz, level_db)
            bottom, top = timeline.band
            if after and after.extent and (low_hz < bottom or high_hz > top):
                extent = extent.nearest_to(after.extent, top - bottom)
            extents[label] = extent
            band = extent.low_hz, extent.high_hz
        return cls(
            start=verdict.span.start,
            end=verdict.span.stop,
            examined=verdict.examined,
            votes=Counter([label]),
            nearest_votes=Counter([verdict.nearest or label]),
            parts_votes=Counter([tuple(verdict.parts)] if verdict.parts else []),
            first_windows={label: verdict.span},
            extents=extents,
            train=Train.of(verdict, timeline, band),
            peak=None if level_db is None else (level_db, verdict.span[len(verdict.span) // 2]),
        )

    @property
    def label(self) -> str:
        return majority(self.votes)

    @property
    def nearest(self) -> str:
        return majority(self.nearest_votes)

    @property
    def windows(self) -> int:
        return self.votes.total()

    @property
    def extent(self) -> Extent | None:
        """Of the windows that have the run's label."""
        return self.extents.get(self.label)

    def overlaps(self, other: "Run") -> bool:
        """In frequency, as far as is known."""
        own, theirs = self.extent, other.extent
        if own is None or theirs is None:
            return True
        return own.low_hz <= theirs.high_hz and theirs.low_hz <= own.high_hz

    def has_same_label(self, other: "Run") -> bool:
        """And an overlapping band."""
        return self.label == other.label and self.overlaps(other)

    def has_related_label(self, other: "Run") -> bool:
        """The same label or the same nearest label, and an overlapping band."""
        return (self.label == other.label or self.nearest == other.nearest) and self.overlaps(other)

    def measures_the_same(self, other: "Run") -> bool:
        own, theirs = self.extent, other.extent
        if own is None or theirs is None:
            return False
        edges_hz = abs(own.low_hz - theirs.low_hz) + abs(own.high_hz - theirs.high_hz)
        is_same_band = edges_hz <= SAME_BAND * (own.high_hz - own.low_hz)
        return is_same_band and abs(own.level_db - theirs.level_db) < SAME_LEVEL_DB

    def absorb(self, later: "Run") -> None:
        for label, new in later.extents.items():
            old = self.extents.get(label, new)
            weight = later.votes[label] / (self.votes[label] + later.votes[label])
            self.extents[label] = Extent(
                low_hz=min(old.low_hz, new.low_hz),
                high_hz=max(old.high_hz, new.high_hz),
                level_db=old.level_db + weight * (new.level_db - old.level_db),
            )
        gap = later.examined.start - self.examined.stop
        self.longest_gap = max(self.longest_gap, later.longest_gap, gap)
        self.end = later.end
        self.examined = range(self.examined.start, later.examined.stop)
        self.train.absorb(later.train)
        self.peak = max(filter(None, [self.peak, later.peak]), default=None)
        self.votes.update(later.votes)
        self.nearest_votes.update(later.nearest_votes)
        self.parts_votes.update(later.parts_votes)
        self.first_windows = later.first_windows | self.first_windows

    def event(self) -> Event:
        low_hz, high_hz, level_db = self.extent or (None, None, None)
        peak_db, peak = self.peak or (None, None)
        train = self.train if self._is_pulsed() else Train()
        low_hz, high_hz = train.band or (low_hz, high_hz)
        return Event(
            start=self.start,
            end=self.end,
            label=self.label,
            nearest=self.nearest,
            parts=usual_parts(self.parts_votes, self.votes[self.label]),
            low_hz=low_hz,
            high_hz=high_hz,
            level_db=level_db,
            peak_db=peak_db,
            peak=peak,
            period_s=train.period_s,
            width_s=train.width_s,
            sweep_hz_per_s=train.sweep_hz_per_s,
            pulse=train.first_pulse,
            votes=dict(self.votes),
            example=self.first_windows[self.label],
        )

    def _is_pulsed(self) -> bool:
        """An echo that now and then shows through a steady jammer does not make it so."""
        return 2 * self.train.windows > self.windows

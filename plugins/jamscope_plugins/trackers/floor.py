"""Following the noise floor through slow drift, and telling when it steps."""

import statistics
from typing import NamedTuple

import attrs

from jamscope.plugin import CLEAR, Verdict

STEP_DB = 5.5  # so that a step of 6 dB is never missed
WOBBLE_DB = 1.5  # the most by which one window's measurement strays from a steady floor
CONFIRMING = 3  # windows at a new level, so that one odd window is no step
AVERAGED = 16  # windows set the level: enough to smooth it, and few enough to follow drift
# A signal over this share of the band, or this level, lifts the measured floor by itself.
WIDEST_SIGNAL, STRONGEST_SIGNAL_DB = 0.25, 20


@attrs.define
class Plateau:
    """So many `windows`, from sample `start` up to `end`, in which the floor was steady."""

    start: int
    end: int
    level_db: float
    windows: int


class Step(NamedTuple):
    before: Plateau
    after: Plateau

    @property
    def height_db(self) -> float:
        """Negative for a fall."""
        return self.after.level_db - self.before.level_db


class Reading(NamedTuple):
    span: range
    floor_db: float


@attrs.define
class Floor:
    """Of a recording that holds this `band`, in hertz. `plateau` is the present one."""

    band: tuple[float, float]
    step_db: float = STEP_DB
    plateau: Plateau | None = None
    _outliers: list[Reading] = attrs.field(factory=list)  # that may be the start of a new plateau

    def update(self, verdict: Verdict) -> Step | None:
        """Takes the next verdict, and gives the step that it confirms, however small."""
        if verdict.floor_db is None or not self._shows_floor(verdict):
            return None
        reading = Reading(verdict.span, verdict.floor_db)
        if self.plateau is None:
            self.plateau = Plateau(reading.span.start, reading.span.stop, reading.floor_db, 0)
        if abs(reading.floor_db - self.plateau.level_db) < WOBBLE_DB:
            self._extend(self.plateau, reading)
            return None
        return self._add_outlier(self.plateau, reading)

    def possible_edges(self) -> set[int]:
        """The samples so far at which a step may yet turn out to lie."""
        edges = {outlier.span.start for outlier in self._outliers}
        return edges | {self.plateau.end} if self.plateau else edges

    def _shows_floor(self, verdict: Verdict) -> bool:
        if verdict.label == CLEAR:
            return True
        low, high = self.band
        width = (verdict.high_hz or 0) - (verdict.low_hz or 0)
        is_narrow = width < WIDEST_SIGNAL * (high - low)
        return is_narrow and (verdict.level_db or 0) < STRONGEST_SIGNAL_DB

    def _extend(self, plateau: Plateau, reading: Reading) -> None:
        plateau.windows += 1
        plateau.end = reading.span.stop
        plateau.level_db += (reading.floor_db - plateau.level_db) / min(plateau.windows, AVERAGED)
        if not self._outliers:
            return
        # A jammer may come and go, so large rises are counted across a few windows at this level.
        last = self._outliers[-1]
        is_recent = reading.span.start - last.span.stop < (CONFIRMING - 1) * len(reading.span)
        is_large_rise = last.floor_db - plateau.level_db >= self.step_db
        if not (is_recent and is_large_rise):
            self._outliers = []

    def _add_outlier(self, before: Plateau, reading: Reading) -> Step | None:
        agreeing = [
            outlier
            for outlier in self._outliers
            if abs(outlier.floor_db - reading.floor_db) < WOBBLE_DB
        ]
        self._outliers = [*agreeing, reading]
        if len(self._outliers) < CONFIRMING:
            return None
        level_db = statistics.fmean(outlier.floor_db for outlier in self._outliers)
        start = self._outliers[0].span.start
        self.plateau = Plateau(start, reading.span.stop, level_db, CONFIRMING)
        self._outliers = []
        return Step(before, self.plateau)

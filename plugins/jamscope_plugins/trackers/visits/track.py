"""Sightings of one label in one band, summed up in memory that does not grow with their number."""

import math
from collections import Counter

import attrs
import numpy as np

from jamscope.plugin import Carrier, Timeline
from jamscope_plugins.trackers.visits.flutter import Flutter
from jamscope_plugins.trackers.visits.levels import Levels
from jamscope_plugins.trackers.visits.sighting import TONE, Sighting
from jamscope_plugins.trackers.visits.timings import Timings
from jamscope_plugins.trackers.votes import majority

# An event starts at so much evidence: one window 6 dB over the detector's threshold, or twenty
# that pass it by 0.5 dB. Evidence fades, so that chance sightings do not add up to that.
EVIDENCE_TO_START, HALF_LIFE_WINDOWS = 6.0, 64
FAINT_EVIDENCE = 3.0  # a window, on average; a signal with less is missed in many
COVERAGE_BINS = 1024  # across the recorded band
LEAST_COVERAGE = 0.15  # of the most evidence in any of those bins, for one that is in the main band
GLIDE_SHARE = 0.02  # of the band, by which a carrier may move from one window to the next
LEAST_MOTION = 2 * GLIDE_SHARE  # a carrier that has covered more has not just drifted
LONGEST_DWELL_S = 0.012  # a hopper rests for up to 5 ms, and may take one channel twice in a row
SOLID_WINDOWS, SOLID_RUNS = 12, 2  # so many windows in so few runs are no flicker
SEVERAL_CARRIERS = 0.5  # a tone has several if so many of its windows have a second one
MOST_CARRIERS = 32  # of a tone are listed
STRONG_DB = 7  # under it, a known type is often rejected for the noise or a neighbour in its cut


@attrs.define(eq=False)
class Track:
    """From sample `start` up to `end`, with a sighting in so many `windows`, in so many `runs`.

    `together` counts the windows that it shared with each other track, and `turns` how often one
    of the two began a run just after the other was seen. `low_hz` and `high_hz` hold all its
    sightings, and `coverage` (COVERAGE_BINS,) has the evidence for each part of the band.
    Samples are counted as in a sighting's span, but `samples` and `last_sign` are the recording's.
    """

    number: int
    timeline: Timeline
    window: int  # in samples
    first: Sighting
    last: Sighting
    start: int
    end: int
    samples: range
    low_hz: float
    high_hz: float
    levels: Levels
    landing: Sighting  # the first since its carrier last jumped
    has_glided: bool = False
    windows: int = 0
    runs: int = 0
    side_windows: int = 0  # of the carriers beside its own
    masked_windows: int = 0  # in which a stronger signal lay over it
    masked_within: int = 0  # those of them before its last sighting
    masked_until: int = 0
    last_sign: int = 0  # when it was last seen or masked
    longest_gap: int = 0
    skips: int = 0  # between its sightings
    own_peak_db: float = -math.inf  # without the carriers beside its own
    side_carriers: list[Carrier] = attrs.field(factory=list)
    evidence: float = 0.0
    total_evidence: float = 0.0  # which does not fade
    is_confirmed: bool = False
    votes: Counter[str] = attrs.field(factory=Counter)
    strong_votes: Counter[str] = attrs.field(factory=Counter)  # of windows of `STRONG_DB` or more
    nearest_votes: Counter[str] = attrs.field(factory=Counter)
    parts_votes: Counter[tuple[str, ...]] = attrs.field(factory=Counter)
    clearest: dict[str, Sighting] = attrs.field(factory=dict)  # by label
    together: Counter["Track"] = attrs.field(factory=Counter)
    turns: Counter["Track"] = attrs.field(factory=Counter)
    coverage: np.ndarray = attrs.field(factory=lambda: np.zeros(COVERAGE_BINS))
    flutter: Flutter = attrs.field(factory=Flutter)
    timings: Timings = attrs.field(factory=Timings)

    @classmethod
    def of(cls, sighting: Sighting, number: int, timeline: Timeline, window: int) -> "Track":
        span = sighting.span
        track = cls(
            number,
            timeline,
            window,
            first=sighting,
            last=sighting,
            start=span.start,
            end=span.start,
            samples=sighting.samples,
            low_hz=sighting.low_hz,
            high_hz=sighting.high_hz,
            levels=Levels(window),
            landing=sighting,
            runs=1,
        )
        track.add(sighting)
        return track

    @property
    def label(self) -> str:
        """That of the sightings which it takes."""
        return self.last.label

    @property
    def most_voted(self) -> str:
        """The label of most of its windows."""
        return majority(self.votes)

    @property
    def nearest(self) -> str:
        """The likeliest known label of most of its windows."""
        return majority(self.nearest_votes)

    @property
    def duty(self) -> float:
        """The share of its time in which it was seen, or could not have been."""
        return (self.windows + self.masked_windows) * self.window / (self.end - self.start)

    @property
    def unmasked(self) -> int:
        """Its samples in which nothing hid it. What seemed to may have proved a part of itself."""
        length = self.end - self.start
        unseen = max(length - self.windows * self.window, 0)
        return length - min(self.masked_within * self.window, unseen)

    @property
    def unbroken_s(self) -> float:
        """The mean time for which it was examined between two skips."""
        return (self.end - self.start) / self.skips / self.timeline.rate if self.skips else math.inf

    @property
    def is_solid(self) -> bool:
        return self.windows >= SOLID_WINDOWS and self.runs <= SOLID_RUNS

    @property
    def is_faint(self) -> bool:
        """Whether it flickers, and only just passes the detector's threshold when it shows."""
        has_little_evidence = self.total_evidence < FAINT_EVIDENCE * self.windows
        return has_little_evidence and self.runs > SOLID_RUNS

    @property
    def has_several_carriers(self) -> bool:
        return self.side_windows > SEVERAL_CARRIERS * self.windows

    @property
    def carriers(self) -> list[Carrier]:
        """Its steady ones, each at its highest level."""
        tone = self.clearest.get(TONE)
        if tone is None or tone.carrier_hz is None or self.own_peak_db == -math.inf:
            return self.side_carriers
        return [Carrier(tone.carrier_hz, self.own_peak_db), *self.side_carriers]

    @property
    def band_hz(self) -> float:
        """The width of the recorded band."""
        return self.timeline.band[1] - self.timeline.band[0]

    @property
    def main_band(self) -> tuple[float, float]:
        """In hertz: where it has been seen often, so that odd windows do not widen it."""
        covered = np.flatnonzero(self.coverage >= LEAST_COVERAGE * self.coverage.max())
        bin_hz = self.band_hz / COVERAGE_BINS
        lowest_hz = self.timeline.band[0]
        return lowest_hz + covered[0] * bin_hz, lowest_hz + (covered[-1] + 1) * bin_hz

    @property
    def is_moving(self) -> bool:
        """Whether it is a carrier that has jumped, or glided far."""
        is_carrier = self.last.carrier_hz is not None
        return is_carrier and self.high_hz - self.low_hz > LEAST_MOTION * self.band_hz

    def add(self, sighting: Sighting) -> None:
        span = sighting.span
        windows_since = max(span.start - self.last.span.start, 0) / self.window
        faded = self.evidence * 0.5 ** (windows_since / HALF_LIFE_WINDOWS)
        self._believe(faded + sighting.evidence)
        self.total_evidence += sighting.evidence
        self._follow_carrier(sighting)
        follows_skip = sighting.skipped != self.last.skipped
        self.skips += follows_skip
        follows_last = span.start == self.end and not follows_skip
        self.flutter.add(sighting.power_db, sighting.level_db, follows_last)
        self.longest_gap = max(self.longest_gap, span.start - self.end)
        self.runs += span.start > self.end
        windows = max(len(span) // self.window, 1)  # a rise that shows by its end comes whole
        self.windows += windows
        self.masked_within = self.masked_windows
        self.last = sighting
        self._reach(span, sighting.samples)
        self._cover(sighting)
        self.votes[sighting.label] += windows
        self.nearest_votes[sighting.nearest] += windows
        self.parts_votes[sighting.parts] += 1
        self._note_clearest(sighting)
        if sighting.level_db is not None:
            self.levels.add(span, sighting.level_db, sighting.skipped)
            self.own_peak_db = max(self.own_peak_db, sighting.level_db)
            is_strong = sighting.level_db >= STRONG_DB
            self.strong_votes[sighting.label] += is_strong and not sighting.is_inherited
        if sighting.timing is not None:
            self.timings.add([(sighting.samples, sighting.timing)], sighting.evidence)

    def mask(self, sighting: Sighting) -> None:
        """In the window of this sighting, a stronger signal lay over it."""
        self.masked_windows += 1
        self.masked_until = sighting.span.stop
        self.last_sign = sighting.samples.stop

    def is_jump(self, sighting: Sighting) -> bool:
        """Whether both are carriers, too far apart for one to have glided to the other."""
        if sighting.carrier_hz is None or self.last.carrier_hz is None:
            return False
        return abs(sighting.carrier_hz - self.last.carrier_hz) > GLIDE_SHARE * self.band_hz

    def absorb(self, other: "Track", side_by_side: bool) -> None:
        """It is the same emitter's: in the same windows if `side_by_side`, and else in others."""
        self._believe(self.evidence + other.evidence)
        self.is_confirmed |= other.is_confirmed
        self._reach(range(other.start, other.end), other.samples)
        self.skips = max(self.skips, other.skips)
        self.coverage += other.coverage
        self.levels.absorb(other.levels)
        for third in other.turns.keys() - {self}:
            self.turns[third] = third.turns[self] = self.turns[third] + other.turns[third]
        if side_by_side:
            self.side_windows += other.windows + other.side_windows
            self.side_carriers = [*self.side_carriers, *other.carriers][:MOST_CARRIERS]
            return
        for third in other.together.keys() - {self}:
            shared = self.together[third] + other.together[third]
            self.together[third] = third.together[self] = shared
        self.low_hz = min(self.low_hz, other.low_hz) if self.is_moving else self.low_hz
        self.high_hz = max(self.high_hz, other.high_hz) if self.is_moving else self.high_hz
        self.own_peak_db = max(self.own_peak_db, other.own_peak_db)
        self.windows += other.windows
        self.total_evidence += other.total_evidence
        self.votes.update(other.votes)
        self.strong_votes.update(other.strong_votes)
        self.nearest_votes.update(other.nearest_votes)
        self.parts_votes.update(other.parts_votes)
        for sighting in other.clearest.values():
            self._note_clearest(sighting)
        self.timings.absorb(other.timings)

    def _reach(self, span: range, samples: range) -> None:
        self.start = min(self.start, span.start)
        self.end = max(self.end, span.stop)
        first = min(self.samples.start, samples.start)
        self.samples = range(first, max(self.samples.stop, samples.stop))
        self.last_sign = max(self.last_sign, samples.stop)

    def _follow_carrier(self, sighting: Sighting) -> None:
        if self.is_jump(sighting):
            self.landing = sighting
        if sighting.carrier_hz is not None and self.landing.carrier_hz is not None:
            glided_hz = abs(sighting.carrier_hz - self.landing.carrier_hz)
            self.has_glided |= glided_hz > LEAST_MOTION * self.band_hz

    def _believe(self, evidence: float) -> None:
        self.evidence = evidence
        self.is_confirmed |= evidence >= EVIDENCE_TO_START

    def _cover(self, sighting: Sighting) -> None:
        self.low_hz = min(self.low_hz, sighting.low_hz)
        self.high_hz = max(self.high_hz, sighting.high_hz)
        bin_hz = self.band_hz / COVERAGE_BINS
        first = max(round((sighting.low_hz - self.timeline.band[0]) / bin_hz), 0)
        first = min(first, COVERAGE_BINS - 1)
        stop = max(round((sighting.high_hz - self.timeline.band[0]) / bin_hz), first + 1)
        self.coverage[first:stop] += sighting.evidence

    def _note_clearest(self, sighting: Sighting) -> None:
        if sighting.evidence >= self.clearest.get(sighting.label, sighting).evidence:
            self.clearest[sighting.label] = sighting

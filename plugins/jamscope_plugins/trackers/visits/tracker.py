"""One event for each emitter's visit, however many there are at once."""

import itertools
from collections.abc import Iterator, Sequence

import attrs

from jamscope.plugin import Event, Timeline, Verdict, setting
from jamscope_plugins.trackers.visits.background import BackgroundFollower
from jamscope_plugins.trackers.visits.centre import CentreCarrier
from jamscope_plugins.trackers.visits.events import event_of, with_parts_beside
from jamscope_plugins.trackers.visits.matching import match
from jamscope_plugins.trackers.visits.relations import (
    STUMBLE,
    Relation,
    band_likeness,
    may_prove_one,
    relation,
)
from jamscope_plugins.trackers.visits.sighting import PULSED, TONE, Sighting, sightings_in
from jamscope_plugins.trackers.visits.track import SOLID_WINDOWS, Track

SHORTEST_HOLD = 2  # windows, at a rate so low that they last longer than `hold_s`
STALE_WINDOWS = 8  # after so many without a sighting, a track may join the one that it strayed from
MOST_TRACKS = 64  # at once; beyond them, the one that has been unseen for longest ends
JOINING_ROUNDS = 2  # a track may fit another only once that has taken in the rest of its own
MASKING_DB = -6  # a wider signal that is this strong beside a carrier may hide it
ANNOUNCED_WINDOWS = 3  # an event has so many before it is announced, so that its label holds
DOUBT_S = 2.0  # and waits for up to so long while it may be an earlier one under another label
REFRESH_S = 1.0  # an ongoing event is measured again when it has grown by this, or has doubled
# Where a monitor skips much, `hold_s` holds few examined windows. An absence then needs so many
# of them, and so many times the longest that the signal has had before.
FEWEST_ABSENT, ABSENCE_OVER_GAP = 32, 4


@attrs.frozen
class Visits:
    """An event for each emitter, from when it shows until it has been gone for `hold_s` seconds.

    It follows every signal of every window, so events may overlap. It also names what no window
    shows alone: a slow sweep or hopper, a carrier on the centre, and a rise of the background.
    An event with more than the share `most_rejected` of unknown windows is unknown itself. The
    default is ten times what the decider of `gnss` rejects of known types.
    """

    name = "visits"
    hold_s: float = setting(0.2, at_least=0)
    most_rejected: float = setting(0.15, at_least=0, at_most=0.5)

    def start(self, timeline: Timeline) -> "VisitTracks":
        hold = self.hold_s * timeline.rate
        background, centre = BackgroundFollower(timeline), CentreCarrier(timeline)
        return VisitTracks(timeline, hold, self.most_rejected, background, centre)


@attrs.define
class VisitTracks:
    timeline: Timeline
    hold: float  # in samples
    most_rejected: float
    background: BackgroundFollower
    centre: CentreCarrier
    _tracks: list[Track] = attrs.field(factory=list)
    _announced: dict[Track, Event] = attrs.field(factory=dict)
    _window: int = 1  # in samples
    _now: int = 0  # the sample at which the last window ended
    _skipped: int = 0  # of the samples before that
    _numbers: Iterator[int] = attrs.field(factory=itertools.count)

    def update(self, verdict: Verdict) -> list[Event]:
        span = verdict.span
        follows_gap = verdict.examined.start > self._now - self._skipped
        self._skipped = verdict.skipped
        ended = self._end_those_gone(span.start) if follows_gap else []
        self._window, self._now = len(span), span.stop
        sightings = sightings_in(
            verdict, self.timeline.band, self.background.floor_error_db(verdict)
        )
        sightings += self.centre.update(verdict)
        sightings += self.background.update(verdict)
        self._follow(sightings)
        self._join_strays(verdict.examined.stop)
        return ended + self._end_those_gone(span.stop)

    def ongoing(self) -> list[Event]:
        for track in self._tracks:
            is_announced = track in self._announced
            is_due = self._is_outdated(track) if is_announced else self._has_begun(track)
            if is_due:
                self._announced[track] = self._ongoing_event(track)
        return list(self._announced.values())

    def finish(self) -> list[Event]:
        self._follow(self.background.finish())
        return self._end(self._tracks)

    def _has_begun(self, track: Track) -> bool:
        if not track.is_confirmed or track.windows < ANNOUNCED_WINDOWS:
            return False
        is_young = len(track.samples) < DOUBT_S * self.timeline.rate
        if is_young and any(may_prove_one(track, other) for other in self._announced):
            return False
        return all(_relation(track, other) is Relation.SEPARATE for other in self._announced)

    def _is_outdated(self, track: Track) -> bool:
        event = self._announced[track]
        growth = len(track.samples) - event.length
        return growth >= min(event.length, REFRESH_S * self.timeline.rate)

    def _ongoing_event(self, track: Track) -> Event:
        others = [other for other in self._tracks if other is not track and other.is_solid]
        beside = [other for other in others if _relation(track, other) is Relation.SIDE_BY_SIDE]
        return with_parts_beside(self._event_of(track), beside)

    def _follow(self, sightings: Sequence[Sighting]) -> None:
        if not sightings:
            return
        sightings = [sighting.after_skipping(self._skipped) for sighting in sightings]
        seen = self._assign(sightings)
        for track, other in itertools.permutations(seen, 2):
            track.together[other] += 1
        for track in self._tracks:
            if track not in seen and any(_masks(other.last, track) for other in seen):
                track.mask(sightings[0])

    def _assign(self, sightings: Sequence[Sighting]) -> list[Track]:
        """Adds each to a track, which may be new. Returns those that were seen in this window."""
        matches = match(sightings, self._tracks)
        seen = []
        for index, sighting in enumerate(sightings):
            track = matches.get(index)
            begins_run = track is None or sighting.span.start > track.end
            if track:
                track.add(sighting)
            else:
                track = Track.of(sighting, next(self._numbers), self.timeline, self._window)
                self._tracks.append(track)
            if begins_run:
                self._count_turns(track, sighting.span.start)
            if len(sighting.span) == self._window:
                seen.append(track)
        return seen

    def _count_turns(self, track: Track, run_start: int) -> None:
        for other in self._tracks:
            if other is not track and run_start - other.end <= STUMBLE * self._window:
                track.turns[other] += 1
                other.turns[track] += 1

    def _join_strays(self, now: int) -> None:
        for track in list(self._tracks):
            if (now - track.end) // self._window == STALE_WINDOWS:
                larger = [other for other in self._tracks if other.windows > track.windows]
                self._join(track, larger)

    def _end_those_gone(self, now: int) -> list[Event]:
        by_age = sorted(self._tracks, key=lambda track: -track.last_sign)
        gone = [
            track
            for rank, track in enumerate(by_age)
            if self._is_gone(track, now) or rank >= MOST_TRACKS
        ]
        return self._end(gone)

    def _is_gone(self, track: Track, now: int) -> bool:
        hold = max(self.hold, SHORTEST_HOLD * self._window)
        if now - track.last_sign <= hold:
            return False
        seen_absent = now - self._skipped - max(track.end, track.masked_until)
        telling = max(FEWEST_ABSENT * self._window, ABSENCE_OVER_GAP * track.longest_gap)
        is_sparse = track.most_voted == PULSED and track.windows < SOLID_WINDOWS
        return seen_absent > (hold if is_sparse else min(telling, hold))

    def _end(self, tracks: Sequence[Track]) -> list[Event]:
        """Each joins another of its emitter's, or else gives its event if it has the evidence."""
        left = sorted(tracks, key=lambda track: track.windows)
        for _ in range(JOINING_ROUNDS):
            for track in left:
                if track in self._tracks:
                    self._join(track, self._tracks)
        left = [track for track in left if track in self._tracks]
        for track in left:
            self._forget(track)
        events = [self._event_of(track) for track in left if track.is_confirmed]
        return sorted(events, key=lambda event: event.start)

    def _event_of(self, track: Track) -> Event:
        return event_of(track, self.background.noise, self.most_rejected)

    def _join(self, track: Track, others: Sequence[Track]) -> None:
        """Makes it a part of one of the others that is its emitter's, if there is one.

        The best is one that it adds to, then one that it takes turns with, and then the one whose
        band is most like its own.
        """
        relations = {other: _relation(track, other) for other in others if other is not track}
        related = [other for other, found in relations.items() if found is not Relation.SEPARATE]

        def rank(other: Track) -> tuple[bool, bool, float]:
            is_fragment = relations[other] is Relation.FRAGMENT
            return is_fragment, not track.turns[other], -band_likeness(track, other)

        for other in sorted(related, key=rank):
            found = relations[other]
            if found is Relation.FRAGMENT and other.windows < track.windows:
                self._forget(other)
                continue
            if found is not Relation.FRAGMENT:
                other.absorb(track, side_by_side=found is Relation.SIDE_BY_SIDE)
                self._pass_on_announcement(track, other)
            self._forget(track)
            return

    def _pass_on_announcement(self, track: Track, heir: Track) -> None:
        """The event that began first goes on."""
        event = self._announced.get(track)
        own = self._announced.get(heir)
        if event and (own is None or event.start < own.start):
            heir.number = track.number
            self._announced[heir] = event

    def _forget(self, track: Track) -> None:
        self._tracks.remove(track)
        self._announced.pop(track, None)
        for other in track.together:
            del other.together[track]
        for other in track.turns:
            del other.turns[track]


def _relation(first: Track, second: Track) -> Relation:
    return relation(*sorted((first, second), key=lambda track: track.windows))


def _masks(sighting: Sighting, track: Track) -> bool:
    """A steady carrier under a wider signal is taken for a part of it, so it may still be there."""
    carrier = track.last
    if track.label != TONE or track.is_moving or track.windows < SOLID_WINDOWS:
        return False
    is_over = sighting.low_hz <= carrier.high_hz and carrier.low_hz <= sighting.high_hz
    is_strong = (sighting.level_db or 0) - (carrier.level_db or 0) > MASKING_DB
    return sighting.label != TONE and is_over and is_strong

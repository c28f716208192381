"""All of a pipeline's trackers, over one recording."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import attrs

from jamscope.contracts.stages import Tracker, Tracks
from jamscope.types.errors import JamscopeError
from jamscope.types.event import Event
from jamscope.types.timeline import Timeline
from jamscope.types.verdict import Verdict


class Tracking:
    """Each tracker sees every verdict, and no other tracker. A retune or a pause ends events."""

    def __init__(self, trackers: Sequence[Tracker], timeline: Timeline) -> None:
        self._trackers = trackers
        self._timeline = timeline
        self._centre: float | None = None
        self._pause_count = 0
        self._tracks: list[tuple[str, Tracks]] = []
        self._announced: set[tuple[Any, ...]] = set()

    def update(self, verdict: Verdict) -> list[Event]:
        """Takes the next verdict, and gives the events that have now ended."""
        ended = []
        centre = self._timeline.centre_at(verdict.span.start)
        pause_count = self._timeline.pauses_before(verdict.span.start)
        if centre != self._centre or pause_count != self._pause_count or not self._tracks:
            ended = self.finish()
            self._centre = centre
            self._pause_count = pause_count
            self._tracks = [(tracker.name, self._start(tracker)) for tracker in self._trackers]
        for name, tracks in self._tracks:
            ended += _checked(tracks.update(verdict), name)
        return ended

    def ongoing(self) -> list[Event]:
        """The events that have surely begun, as they now stand."""
        return [
            event for name, tracks in self._tracks for event in _checked(tracks.ongoing(), name)
        ]

    def begun(self) -> list[Event]:
        """The ongoing events that have begun, or changed their label, since the last call."""
        ongoing = {(event.identity, event.label): event for event in self.ongoing()}
        begun = [event for key, event in ongoing.items() if key not in self._announced]
        self._announced = set(ongoing)
        return begun

    def finish(self) -> list[Event]:
        """Ends the events that are still open, and gives them."""
        ending, self._tracks = self._tracks, []
        return [event for name, tracks in ending for event in _checked(tracks.finish(), name)]

    def _start(self, tracker: Tracker) -> Tracks:
        tracks = tracker.start(self._timeline)
        if not {"update", "ongoing", "finish"} <= set(dir(tracks)):
            raise JamscopeError(
                f"the tracker {tracker.name}'s start must return an object with the methods "
                "update, ongoing and finish"
            )
        return tracks


def _checked(events: Any, tracker: str) -> list[Event]:
    """The events, under the tracker's name. Its mistakes must not pass into a table."""
    listed = list(events) if isinstance(events, Iterable) else None
    if listed is None or not all(map(_is_valid, listed)):
        raise JamscopeError(
            f"the tracker {tracker} must return a list of Events, or an empty one. "
            "Each needs a label, finite numbers, and 0 ≤ start < end"
        )
    return [attrs.evolve(event, source=tracker) for event in listed]


def _is_valid(event: object) -> bool:
    if not isinstance(event, Event):
        return False
    numbers = [value for value in attrs.astuple(event, recurse=False) if isinstance(value, float)]
    is_placed = 0 <= event.start < event.end
    return isinstance(event.label, str) and is_placed and all(map(math.isfinite, numbers))

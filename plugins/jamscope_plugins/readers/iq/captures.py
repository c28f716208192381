"""SigMF's captures: where the samples run on unbroken, where they pause, and at what time."""

import itertools
import logging
from datetime import datetime, timedelta
from typing import NamedTuple

from jamscope.plugin import HIGHEST_HZ, JamscopeError, as_utc, parse_time
from jamscope_plugins.readers.iq.sigmf_schema import Metadata

log = logging.getLogger(__name__)
PLACE_KEYS = ("core:sample_start", "core:global_index", "core:header_bytes", "core:datetime")
CLOCK_JITTER_S = 1e-3  # a computer stamps a block of samples this much early or late
SHORTEST_PAUSE_S = 0.1  # ends every event; an emitter's visit lasts through fewer lost samples
PACKET_SAMPLES = 1024  # a shorter capture that says nothing of its time is a packet, not a snapshot


class Capture(NamedTuple):
    """From the file's sample `start` on. Its `number` counts the lost samples too."""

    start: int
    number: int
    time: datetime | None
    fields: Metadata

    @property
    def centre(self) -> float | None:
        centre = self.fields.get("core:frequency")
        return float(centre) if centre is not None and abs(centre) <= HIGHEST_HZ else None


class Course(NamedTuple):
    """The members of an `IQRecording` that have these names."""

    stretches: list[range]
    centres: list[float | None]
    pauses: list[int]
    clock: list[tuple[int, datetime]]


def course_of(name: object, fields: list[Metadata], origin: int, count: int, rate: float) -> Course:
    """Of `count` samples, the first of which has the number `origin` in the captures' `fields`."""
    captures = _parse(name, fields, origin, count)
    firsts = captures[:1]  # of each stretch
    pauses = []
    paused_s = 0.0
    for last, capture in itertools.pairwise(captures):
        skipped_s = _skipped_s(last, capture, rate)
        if abs(skipped_s) >= SHORTEST_PAUSE_S:
            pauses.append(capture.start)
            paused_s += abs(skipped_s)
        if skipped_s or not _runs_on(last, capture):
            firsts.append(capture)
    if pauses:
        message = "%s leaves out %.6g s between its captures, which start_s does not count"
        log.info(message, name, paused_s)
    edges = [*(capture.start for capture in firsts), count]
    stretches = [range(start, stop) for start, stop in itertools.pairwise(edges)]
    centres = [capture.centre for capture in firsts]
    return Course(stretches, centres, pauses, _clock(name, captures, rate))


def _parse(name: object, all_fields: list[Metadata], origin: int, count: int) -> list[Capture]:
    """Those that hold samples. The first starts at 0."""
    by_start = {0: Capture(0, 0, None, {})}
    lost = 0
    last_time = None
    for fields, time in zip(all_fields, _times(name, all_fields), strict=True):
        start = int(fields["core:sample_start"]) - origin
        lost = int(fields.get("core:global_index", start + lost)) - start
        is_repeated = time == last_time  # as from a clock that counts whole seconds
        last_time = time or last_time
        if start < count:
            by_start[start] = Capture(start, start + lost, None if is_repeated else time, fields)
    return list(by_start.values())


def _times(name: object, all_fields: list[Metadata]) -> list[datetime | None]:
    texts = [fields.get("core:datetime") for fields in all_fields]
    try:
        return [as_utc(parse_time(str(text))) if text else None for text in texts]
    except (JamscopeError, ArithmeticError) as error:
        log.warning("%s: its times are not used (%s)", name, error)
        return [None] * len(texts)


def _skipped_s(last: Capture, capture: Capture, rate: float) -> float:
    """The time between two captures in which nothing was recorded."""
    recorded = capture.start - last.start
    by_index = (capture.number - last.number - recorded) / rate if last.fields else 0.0
    if not (last.time and capture.time):
        return by_index
    by_time = (capture.time - last.time).total_seconds() - recorded / rate
    # Where the receiver counts its samples, that count is better than any clock.
    tolerance_s = SHORTEST_PAUSE_S if "core:global_index" in capture.fields else CLOCK_JITTER_S
    return by_index if abs(by_time - by_index) <= tolerance_s else by_time


def _runs_on(last: Capture, capture: Capture) -> bool:
    """Whether one window may span two captures with no time between them."""
    if _settings(last) != _settings(capture):
        return False
    is_placed = "core:global_index" in capture.fields or bool(last.time and capture.time)
    is_packet = "core:header_bytes" in capture.fields or capture.start - last.start < PACKET_SAMPLES
    return is_placed or is_packet


def _settings(capture: Capture) -> Metadata:
    return {key: value for key, value in capture.fields.items() if key not in PLACE_KEYS}


def _clock(name: object, captures: list[Capture], rate: float) -> list[tuple[int, datetime]]:
    """A capture with no time follows the last, after any samples that were lost."""
    clock: list[tuple[int, datetime]] = []
    last_number = 0
    for capture in captures:
        time = capture.time
        if time is None and clock:
            try:
                time = clock[-1][1] + timedelta(seconds=(capture.number - last_number) / rate)
            except OverflowError:
                log.warning("%s: its times are not used (core:global_index is too large)", name)
                return []
        if time:
            clock.append((capture.start, time))
            last_number = capture.number
    return clock

"""SigMF's captures: where the samples run on unbroken, where they pause, and at what time."""

import itertools
import logging
import math
from datetime import datetime, timedelta
from typing import NamedTuple

from jamscope.plugin import (
    HIGHEST_HZ,
    SHORTEST_PAUSE_S,
    JamscopeError,
    as_utc,
    parse_time,
)
from jamscope_plugins.readers.iq.sigmf_schema import Metadata

log = logging.getLogger(__name__)
INDEX = "core:global_index"
CLOCK_JITTER_S = 1e-3  # a computer stamps a block of samples this much early or late
COARSE_CLOCK_S = 1.0  # the tick of a clock that gives two captures the same time
PACKET_SAMPLES = 1024  # a shorter capture that says nothing of its time is a packet, not a snapshot


class Capture(NamedTuple):
    """From the file's sample `start` on. So many samples were `lost` before it, in all."""

    start: int
    lost: int
    time: datetime | None
    fields: Metadata

    @property
    def centre(self) -> float | None:
        centre = self.fields.get("core:frequency")
        return float(centre) if centre is not None and abs(centre) <= HIGHEST_HZ else None


class Placement(NamedTuple):
    """The members of an `IQRecording` that have these names."""

    stretches: list[range]
    centres: list[float | None]
    skips: list[tuple[int, float]]
    clock: list[tuple[int, datetime]]


def placement(
    name: object, fields: list[Metadata], origin: int, count: int, rate: float
) -> Placement:
    """Of `count` samples, the first of which has the number `origin` in the captures' `fields`."""
    captures = _parse(name, fields, origin, count)
    skipped_s = _skipped_s(captures, rate)
    firsts = captures[:1]  # of each stretch
    for (last, capture), seconds in zip(itertools.pairwise(captures), skipped_s[1:], strict=True):
        is_retuned = capture.centre not in (None, firsts[-1].centre)
        if seconds or is_retuned or not _runs_on(last, capture):
            firsts.append(capture)
    paused_s = sum(abs(seconds) for seconds in skipped_s if abs(seconds) >= SHORTEST_PAUSE_S)
    if 0 < paused_s < math.inf:
        message = "%s leaves out %.6g s between its captures, which start_s does not count"
        log.info(message, name, paused_s)
    edges = [*(capture.start for capture in firsts), count]
    skips = zip((capture.start for capture in captures), skipped_s, strict=True)
    return Placement(
        stretches=[range(start, stop) for start, stop in itertools.pairwise(edges)],
        centres=[capture.centre for capture in firsts],
        skips=[(start, seconds) for start, seconds in skips if seconds],
        clock=_clock(name, captures, skipped_s, rate),
    )


def _parse(name: object, all_fields: list[Metadata], origin: int, count: int) -> list[Capture]:
    """Those that hold samples. The first starts at 0."""
    by_start = {0: Capture(0, 0, None, {})}
    first_index = None  # the receiver's number for the file's first sample
    lost = 0
    for fields, time in zip(all_fields, _times(name, all_fields), strict=True):
        start = int(fields["core:sample_start"]) - origin
        if INDEX in fields:
            index = int(fields[INDEX])
            if first_index is None:
                is_first = fields is all_fields[0]
                first_index = index - start if is_first else min(origin, index - start)
            lost = index - start - first_index
        if start < count:
            by_start[start] = Capture(start, lost, time, fields)
    return list(by_start.values())


def _times(name: object, all_fields: list[Metadata]) -> list[datetime | None]:
    texts = [fields.get("core:datetime") for fields in all_fields]
    try:
        return [as_utc(parse_time(str(text))) if text else None for text in texts]
    except (JamscopeError, ArithmeticError) as error:
        log.warning("%s: its times are not used (%s)", name, error)
        return [None] * len(texts)


def _skipped_s(captures: list[Capture], rate: float) -> list[float]:
    """The time before each in which nothing was recorded. It is inf where that is unknown."""
    times = [capture.time for capture in captures if capture.time]
    is_coarse = len(set(times)) < len(times)
    skipped_s = [0.0]
    timed = None  # the last capture that had a new time
    for last, capture in itertools.pairwise(captures):
        if last.time and not (timed and timed.time == last.time):
            timed = last
        seconds = (capture.lost - last.lost) / rate
        is_unknown = seconds < 0
        if timed and timed.time and capture.time and capture.time != timed.time:
            counted_s = (capture.start + capture.lost - timed.start - timed.lost) / rate
            surplus_s = (capture.time - timed.time).total_seconds() - counted_s
            # Where the receiver counts its samples, that count is better than any clock.
            tolerance_s = SHORTEST_PAUSE_S if INDEX in capture.fields else CLOCK_JITTER_S
            if is_unknown or abs(surplus_s) > (COARSE_CLOCK_S if is_coarse else tolerance_s):
                seconds += surplus_s
        elif is_unknown:
            seconds = math.inf
        skipped_s.append(seconds)
    return skipped_s


def _runs_on(last: Capture, capture: Capture) -> bool:
    """Whether one window may span two captures that show no time between them."""
    is_placed = INDEX in capture.fields or bool(last.time and capture.time)
    is_packet = "core:header_bytes" in capture.fields or capture.start - last.start < PACKET_SAMPLES
    return is_placed or is_packet


def _clock(
    name: object, captures: list[Capture], skipped_s: list[float], rate: float
) -> list[tuple[int, datetime]]:
    """A capture with no new time follows the last, after whatever was skipped."""
    clock: list[tuple[int, datetime]] = []
    last_stated = None
    for capture, seconds in zip(captures, skipped_s, strict=True):
        if capture.time and capture.time != last_stated:
            clock.append((capture.start, capture.time))
            last_stated = capture.time
        elif clock and seconds:
            start, time = clock[-1]
            try:
                time += timedelta(seconds=(capture.start - start) / rate + seconds)
            except OverflowError:
                log.warning("%s: its times are not used (a pause is of unknown length)", name)
                return []
            clock.append((capture.start, time))
    return clock

"""Choosing the samples of an event's two clips, while the intake still holds them."""

import math
from collections import defaultdict

import attrs

from jamscope.io.live.windows import LiveWindows
from jamscope.site.clips import ClipFolder
from jamscope.site.records import CLIP_KINDS, ClipKind, Excerpt, StoredEvent
from jamscope.types.event import Event

# A clip has so many windows, which is ample to enroll a type, or so many periods if that is more.
WINDOWS, PERIODS = 64, 4
MOST_SAMPLES, FEWEST_WINDOWS = 1 << 20, 2
AROUND_WINDOWS = 16  # to each side of a brief event: the least that a baseline needs
STRONGER_DB = 3.0  # an open event's peak is saved again if it has risen by so much


@attrs.define
class Held:
    """The best `excerpt` so far. The event's peak was `saved_db` when its clip was last saved."""

    excerpt: Excerpt | None = None
    saved_db: float = -math.inf


class Evidence:
    """Clips are saved when an event begins, so that they outlast a crash, and when it ends."""

    def __init__(self, windows: LiveWindows, clips: ClipFolder) -> None:
        self._window = windows.length
        self._intake = windows.intake
        self._clips = clips
        self._held = defaultdict[tuple[int, ClipKind], Held](Held)

    def update(self, stored: StoredEvent) -> None:
        peak_db = stored.event.peak_db or 0
        for kind in reversed(CLIP_KINDS):  # the peak first, in case there is room for only one
            held = self._held[stored.id, kind]
            self._take(held, self._span(stored.event, kind))
            is_first = held.saved_db == -math.inf
            is_stronger = kind == "peak" and peak_db >= held.saved_db + STRONGER_DB
            if held.excerpt and (is_first or is_stronger or not stored.is_open):
                self._clips.save(stored, kind, held.excerpt)
                held.saved_db = peak_db
            if not stored.is_open:
                del self._held[stored.id, kind]

    def _take(self, held: Held, span: range) -> None:
        is_new = held.excerpt is None or span != held.excerpt.samples
        if span and is_new and span.start >= self._intake.held.start:
            values = self._intake.recording.iq(span.start, len(span))
            held.excerpt = Excerpt(span, values, self._intake.clock.utc_at(span.start))

    def _span(self, event: Event, kind: ClipKind) -> range:
        """In samples: whole windows that have come, since the last stall."""
        window, intake = self._window, self._intake
        wanted = max(WINDOWS * window, PERIODS * (event.period_s or 0) * intake.recording.rate)
        count = max(int(min(wanted, MOST_SAMPLES)) // window, FEWEST_WINDOWS)
        own = range(event.start // window, math.ceil(event.end / window))
        if kind == "onset":
            first = own.start - count // 2
        elif len(own) < count:
            first = (own.start + own.stop - count) // 2
        else:
            peak = (event.start if event.peak is None else event.peak) // window
            first = min(max(peak - count // 2, own.start), own.stop - count)

        resumed = intake.resumed_at if intake.resumed_at <= event.start else 0
        earliest = math.ceil(resumed / window)
        if len(own) < AROUND_WINDOWS:
            earliest = max(earliest, own.start - AROUND_WINDOWS)
        stop = min(first + count, own.stop + AROUND_WINDOWS, intake.count // window)
        return range(max(first, earliest) * window, stop * window)

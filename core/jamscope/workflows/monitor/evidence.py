"""Choosing the samples of an event's two clips, while the intake still holds them."""

import math
from collections import defaultdict

import attrs
import numpy as np

from jamscope.io.live.windows import LiveWindows
from jamscope.site.clips import ClipFolder
from jamscope.site.records import CLIP_KINDS, ClipKind, StoredEvent
from jamscope.types.event import Event

# A clip has so many windows, which is ample to enroll a type, or so many periods if that is more.
WINDOWS, PERIODS = 64, 4
MOST_SAMPLES, FEWEST_WINDOWS = 1 << 20, 2
AROUND_WINDOWS = 16  # to each side of a brief event: the least that a baseline needs
STRONGER_DB = 3.0  # an open event's peak is saved again if it has risen by so much


@attrs.define
class Excerpt:
    """These `samples`. The event's peak was `saved_db` when its clip was last saved."""

    samples: range = range(0)
    values: np.ndarray | None = None
    saved_db: float = -math.inf


class Evidence:
    """Clips are saved when an event begins, so that they outlast a crash, and when it ends."""

    def __init__(self, windows: LiveWindows, clips: ClipFolder) -> None:
        self._window = windows.length
        self._intake = windows.intake
        self._clips = clips
        self._excerpts = defaultdict[tuple[int, ClipKind], Excerpt](Excerpt)

    def update(self, stored: StoredEvent) -> None:
        peak_db = stored.event.peak_db or 0
        for kind in CLIP_KINDS:
            excerpt = self._excerpts[stored.id, kind]
            self._take(excerpt, self._span(stored.event, kind))
            is_first = excerpt.saved_db == -math.inf
            is_stronger = kind == "peak" and peak_db >= excerpt.saved_db + STRONGER_DB
            if excerpt.values is not None and (is_first or is_stronger or not stored.is_open):
                self._clips.save(stored, kind, excerpt.samples.start, excerpt.values)
                excerpt.saved_db = peak_db
            if not stored.is_open:
                del self._excerpts[stored.id, kind]

    def _take(self, excerpt: Excerpt, span: range) -> None:
        held = self._intake.held
        span = range(span.start, min(span.stop, held.stop // self._window * self._window))
        if span and span != excerpt.samples and span.start >= held.start:
            excerpt.samples = span
            excerpt.values = self._intake.recording.iq(span.start, len(span))

    def _span(self, event: Event, kind: ClipKind) -> range:
        """In whole windows. The onset is half before the event; the peak within it, if it fits."""
        rate = self._intake.recording.rate
        wanted = max(WINDOWS * self._window, PERIODS * (event.period_s or 0) * rate)
        count = max(int(min(wanted, MOST_SAMPLES)) // self._window, FEWEST_WINDOWS)
        first, stop = event.start // self._window, -(-event.end // self._window)
        start = first - count // 2
        if kind == "peak":
            peak = (event.start if event.peak is None else event.peak) // self._window
            start = min(max(peak - count // 2, first), stop - count)
            if stop - first < count:
                start = (first + stop - count) // 2
        end = min(start + count, stop + AROUND_WINDOWS)
        if stop - first < AROUND_WINDOWS:
            start = max(start, first - AROUND_WINDOWS)
        resumed = self._intake.resumed_at if self._intake.resumed_at <= event.start else 0
        return range(max(start, -(-resumed // self._window)) * self._window, end * self._window)

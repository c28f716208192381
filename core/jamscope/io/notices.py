"""Many notices about one recording, gathered into a few notes for people."""

import logging
import math
from collections import Counter

import attrs

from jamscope.io.text import counted
from jamscope.types.notice import Notice

log = logging.getLogger(__name__)
# So many gaps, and so many notices without a span, are listed one by one. A broken recording then
# does not flood the terminal.
MOST_GAPS, MOST_PLAIN = 200, 20


@attrs.define
class _OpenGap:
    """The `samples` that are `filler` and no measurement, and all those in their `windows`."""

    filler: str
    samples: range
    windows: range


@attrs.define
class Notices:
    """Takes one recording's notices in order. Each of the resulting `notes` is also logged."""

    name: str
    live: bool = False
    notes: list[str] = attrs.field(factory=list)
    _gap_count: int = 0
    _plain_count: int = 0
    _open_gap: _OpenGap | None = None
    _window_counts: Counter[str] = attrs.field(factory=Counter)  # by the notice's text
    _first_samples: dict[str, int] = attrs.field(factory=dict)

    def add(self, notice: Notice) -> None:
        if not notice.span:
            self._plain_count += 1
            if self._plain_count <= MOST_PLAIN:
                self._note(notice.text)
            return
        if notice.gap is None:
            self._window_counts[notice.text] += 1
            self._first_samples.setdefault(notice.text, notice.span.start)
            return
        gap = self._open_gap
        if gap and gap.filler == notice.text and notice.span.start <= gap.windows.stop:
            gap.samples = range(gap.samples.start, notice.gap.stop)
            gap.windows = range(gap.windows.start, notice.span.stop)
            return
        self.reach(notice.span.stop)
        self._open_gap = _OpenGap(notice.text, notice.gap, notice.span)
        if self.live and self._gap_count < MOST_GAPS:
            start = notice.gap.start
            log.warning("%s: a gap of %s begins at sample %d", self.name, notice.text, start)

    def reach(self, sample: float) -> None:
        """A window has begun at this sample, so a gap before it has ended."""
        gap = self._open_gap
        if gap is None or gap.windows.stop > sample:
            return
        self._open_gap = None
        self._gap_count += 1
        if self._gap_count <= MOST_GAPS:
            self._note(
                f"a gap of {gap.filler} from sample {gap.samples.start:,} to {gap.samples.stop:,}; "
                f"samples {gap.windows.start:,} to {gap.windows.stop:,} get no verdict"
            )

    def close(self) -> None:
        self.reach(math.inf)
        if self._gap_count > MOST_GAPS:
            self._note(f"{self._gap_count - MOST_GAPS:,} more gaps get no verdict")
        if self._plain_count > MOST_PLAIN:
            self._note(f"and {self._plain_count - MOST_PLAIN:,} more like that")
        for text, count in self._window_counts.items():
            first = self._first_samples[text]
            self._note(f"{counted(count, 'window')}, from sample {first:,} on: {text}")
        self._window_counts.clear()

    def _note(self, text: str) -> None:
        self.notes.append(text)
        log.warning("%s: %s", self.name, text)

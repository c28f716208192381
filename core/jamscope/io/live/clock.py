"""The time at which each of a stream's samples was taken."""

import bisect
import math
from datetime import UTC, datetime

TOLERANCE_S = 0.1  # between the samples' time and the computer's; pipes and drivers add less delay
# Samples that are late for so long were not just held up: some before them are lost, or the
# radio's crystal is slow.
CONFIRMING_S = 2.0
SETTLING_S = 5.0  # in a stream's first seconds, any prompter block corrects the time of its start
KEPT_ANCHORS = 64  # there is at most one in CONFIRMING_S, and only recent samples are asked about


class StreamClock:
    """Counts samples on from an anchor, and sets a new one if that strays from the computer's time.

    With a `start`, that is the first sample's time, and the computer's plays no part.
    `missing_s` is all the time that had no samples, besides stalls. Times are Unix seconds.
    """

    def __init__(self, rate: float, start: datetime | None = None) -> None:
        self.missing_s = 0.0
        self.has_run_ahead = False
        self._rate = rate
        self._is_fixed = start is not None
        self._anchors = [(0, start.timestamp())] if start else []  # samples, and their times
        self._is_anchored = False
        self._began = 0.0
        self._late: tuple[int, float] | None = None  # the first sample of a late run, and when
        self._least_delay_s = math.inf  # within that run

    def note(self, block: range, now: float, is_replay: bool = False) -> None:
        """This block's last sample has just arrived. A replay runs ahead of any clock."""
        if self._is_fixed:
            return
        if not self._is_anchored:
            self._is_anchored = True
            self._began = now
            self._anchor(block.start, now - len(block) / self._rate)
            return
        delay_s = now - self._time_at(block.stop)
        if delay_s > TOLERANCE_S:
            self._note_late(block, now, delay_s)
            return
        self._late = None
        if is_replay:
            self.has_run_ahead = True
            return
        if delay_s < 0 and abs(now - self._began) < SETTLING_S:
            sample, time = self._anchors[-1]
            self._anchors[-1] = sample, time + delay_s
        elif delay_s < -TOLERANCE_S:  # no sample arrives before it is taken
            self._anchor(block.start, now - len(block) / self._rate)

    def restart(self) -> None:
        """The stream has stalled, so the next block sets the time afresh."""
        self._is_anchored = False
        self._late = None

    def utc_at(self, sample: int) -> datetime:
        return datetime.fromtimestamp(self._time_at(sample), UTC)

    def _note_late(self, block: range, now: float, delay_s: float) -> None:
        if self._late is None:
            self._late = block.start, now
            self._least_delay_s = delay_s
        self._least_delay_s = min(self._least_delay_s, delay_s)
        first, since = self._late
        if now - since >= CONFIRMING_S:
            self.missing_s += self._least_delay_s
            self._anchor(first, self._time_at(first) + self._least_delay_s)
            self._late = None

    def _anchor(self, sample: int, time: float) -> None:
        self._anchors = [*self._anchors[-KEPT_ANCHORS:], (sample, time)]  # another thread reads it

    def _time_at(self, sample: int) -> float:
        anchors = self._anchors
        following = bisect.bisect_right(anchors, sample, key=lambda anchor: anchor[0])
        anchor_sample, anchor_time = anchors[max(following - 1, 0)]
        return anchor_time + (sample - anchor_sample) / self._rate

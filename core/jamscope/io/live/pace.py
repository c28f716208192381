"""How far a monitor should have got with a stream, given when its samples came."""

from collections import deque

PATIENCE_S = 0.1  # a sample that has waited so long is passed over, so that news stays fresh
LATE_S = 0.07  # a little sooner, so that there is time to catch up by naming less
FASTEST_RADIO = 1.05  # over its stated rate. A crystal is far truer, but a rate may be rounded
LONGEST_HOLD_UP_S = 10.0  # after which a radio's samples may come all at once


class Pace:
    """A sender that gets `replay_s` seconds ahead of real time is no radio, but replays a file.

    Its samples are due only when a radio would have sent them. Times are a monotonic clock's.
    """

    def __init__(self, rate: float, replay_s: float) -> None:
        self._rate = rate
        self._replay_s = replay_s
        self._count = 0
        self._lead_s = 0.0
        self._last_time: float | None = None
        self._arrivals = deque[tuple[float, int]]()  # recent times, each with the samples by then
        self._overdue = 0

    def note(self, count: int, now: float) -> None:
        """So many samples have now arrived in all."""
        self._lead_s = self._lead_at(now) + (count - self._count) / self._rate
        self._count = count
        self._last_time = now
        self._arrivals.append((now, count))
        self._forget(now)

    def is_replay(self, now: float) -> bool:
        return self._lead_at(now) > self._replay_s

    def due(self, now: float) -> int:
        """The samples before this one should have been dealt with."""
        self._forget(now)
        if self.is_replay(now):
            return min(self._overdue, self._count - round(self._lead_at(now) * self._rate))
        return self._overdue

    def is_late(self, sample: int, now: float) -> bool:
        """Whether it is due, or a radio's that soon will be."""
        if sample < self.due(now):
            return True
        came = next((time for time, count in self._arrivals if count > sample), now)
        return now - came >= LATE_S and not self.is_replay(now)

    def _lead_at(self, now: float) -> float:
        if self._last_time is None:
            return 0.0
        return max(self._lead_s - FASTEST_RADIO * (now - self._last_time), -LONGEST_HOLD_UP_S)

    def _forget(self, now: float) -> None:
        while self._arrivals and now - self._arrivals[0][0] >= PATIENCE_S:
            _, self._overdue = self._arrivals.popleft()

"""Taking in every sample of a source as it comes, on a thread of its own."""

import threading
import time
from datetime import UTC, datetime
from pathlib import Path

import attrs
import numpy as np

from jamscope.contracts.data import Recording
from jamscope.io.live.clock import StreamClock
from jamscope.io.live.pace import Pace
from jamscope.io.live.ring import Ring
from jamscope.io.stream import ENDLESS
from jamscope.types.errors import Failure, JamscopeError
from jamscope.types.iq_recording import IQRecording
from jamscope.types.sigmf import SigMFSource, datatype_of

# The ring holds the samples that come while a model loads, and those that a clip looks back to.
RING_S, FEWEST_IN_RING, MOST_RING_BYTES = 16.0, 1 << 22, 512 << 20
BLOCKS_IN_RING = 64  # at least
GUARD_SHARE = 1 / 8  # of the ring is never read, since it may be overwritten meanwhile
# A sender so far ahead of real time is a replay. Less may have waited while this process started.
REPLAY_S, REPLAY_SHARE = 3.0, 3 / 8  # or this share of the ring
ROOM_CHECK_S = 0.05


@attrs.frozen(eq=False)
class RecentSamples(IQRecording):
    """A stream, of which only what its intake still holds can be read."""

    live = True


class Intake:
    """It holds the `source`'s latest samples, which `recording` reads.

    A radio never waits for it. A replay or a file waits while half of the ring is still needed.
    `start` is the first sample's time. Without one, a stream has the computer's.
    """

    def __init__(self, source: Recording, start: datetime | None = None) -> None:
        self._source = source = _checked(source)
        self.is_file = not source.live
        if self.is_file:
            start = source.timeline.utc_at(0) or datetime.now(UTC)
        first = source.iq(0, 1)
        capacity = min(round(RING_S * source.rate), MOST_RING_BYTES // first.nbytes)
        self._ring = Ring(max(capacity, FEWEST_IN_RING), first)
        self._pace = Pace(
            source.rate, min(REPLAY_S, REPLAY_SHARE * self._ring.capacity / source.rate)
        )
        self._changed = threading.Condition()
        self._needed = 0
        self._failure: Failure | None = None
        self._is_closed = False
        self.has_ended = False
        self.resumed_at = 0  # the first sample since the last stall
        self.clock = StreamClock(source.rate, start)
        self.datatype = datatype_of(first)
        self.recording = RecentSamples(
            source.name,
            source.rate,
            [ENDLESS],
            self._ring,
            centres=[source.timeline.centre],
            real=source.real,
            source=source.source or SigMFSource.of(Path(source.name), self.datatype, source.rate),
        )
        threading.Thread(target=self._take_all, daemon=True).start()

    @property
    def count(self) -> int:
        """Samples so far."""
        return self._ring.count

    @property
    def held(self) -> range:
        """The samples that can be read now."""
        count = self.count
        return range(max(count - round((1 - GUARD_SHARE) * self._ring.capacity), 0), count)

    def due(self) -> int:
        """The samples before this one should have been dealt with. What has ended can wait."""
        if self.has_ended or self.is_file:
            return 0
        with self._changed:
            return self._pace.due(time.monotonic())

    def is_late(self, sample: int) -> bool:
        """Whether it is due, or soon will be."""
        if self.has_ended or self.is_file:
            return False
        with self._changed:
            return self._pace.is_late(sample, time.monotonic())

    def release(self, sample: int) -> None:
        """Those before it have been dealt with."""
        with self._changed:
            self._needed = sample
            self._changed.notify_all()

    def wait(self, count: int, seconds: float) -> None:
        """Until there are this many samples, or no more will come, or the time is up."""
        with self._changed:
            self._changed.wait_for(lambda: self.has_ended or self.count >= count, seconds)

    def note_stall(self) -> None:
        with self._changed:
            self.clock.restart()
            self.resumed_at = self.count

    def check(self) -> None:
        """Raises if it has ended because the source could not be read."""
        if self._failure:
            raise self._failure

    def close(self) -> None:
        self._is_closed = True

    def _take_all(self) -> None:
        largest = self._ring.capacity // BLOCKS_IN_RING
        try:
            while not self._is_closed:
                arrived = self._source.wait(self.count + 1)
                block = range(self.count, min(arrived, self.count + largest))
                if not block:
                    break
                self._add(block, self._source.iq(block.start, len(block)))
        except (JamscopeError, OSError) as error:
            self._failure = error
        finally:
            with self._changed:
                self.has_ended = True
                self._changed.notify_all()

    def _add(self, block: range, values: np.ndarray) -> None:
        with self._changed:
            now = time.monotonic()
            self._pace.note(block.stop, now)
            self.clock.note(block, time.time(), self._pace.is_replay(now))
            self._ring.add(values)
            self._changed.notify_all()
            while self._must_wait():
                self._changed.wait(ROOM_CHECK_S)

    def _must_wait(self) -> bool:
        can_wait = self.is_file or self._pace.is_replay(time.monotonic())
        is_full = self.count - self._needed > self._ring.capacity // 2
        return can_wait and is_full and not self._is_closed


def _checked(source: Recording) -> IQRecording:
    if not isinstance(source, IQRecording):
        raise JamscopeError(
            f"{source.name} holds no IQ samples in one run: use jamscope recognize for it"
        )
    if len(source.stretches) > 1:
        raise JamscopeError(
            f"{source.name} has a retune or a pause, and a monitor watches one unbroken stream: "
            "use jamscope recognize for it"
        )
    return source

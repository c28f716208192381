"""How a recording's sample numbers relate to time and frequency."""

import bisect
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cached_property

import attrs

SHORTEST_PAUSE_S = 0.1  # an emitter's visit lasts through fewer lost samples


@attrs.frozen
class Timeline:
    """How a recording's sample numbers relate to time and frequency.

    Samples come at `rate` Hz, and can hold the `band`, in hertz from the centre.

    From each of the samples `starts` on, the receiver was tuned to that one of `centres`.
    `clock` has the samples whose time is known, in order, each with that time in UTC. `skips` has
    the samples before which nothing was recorded, each with how many seconds, or inf if unknown.
    """

    rate: float
    band: tuple[float, float]
    starts: Sequence[int] = (0,)
    centres: Sequence[float | None] = (None,)
    clock: Sequence[tuple[int, datetime]] = ()
    skips: Sequence[tuple[int, float]] = ()

    @cached_property
    def pauses(self) -> list[int]:
        """The samples after a skip that is long enough to end every event."""
        return [sample for sample, seconds in self.skips if abs(seconds) >= SHORTEST_PAUSE_S]

    def pauses_before(self, sample: int) -> int:
        return bisect.bisect_right(self.pauses, sample)

    def centre_at(self, sample: int) -> float | None:
        """In hertz, or None where the recording does not say."""
        return self.centres[bisect.bisect_right(self.starts, sample) - 1]

    def utc_at(self, sample: int) -> datetime | None:
        """Counted on from the last known time, or None where there is none."""
        index = bisect.bisect_right(self.clock, sample, key=lambda known: known[0])
        if not index:
            return None
        known_sample, time = self.clock[index - 1]
        return time + timedelta(seconds=(sample - known_sample) / self.rate)

    @property
    def centre(self) -> float | None:
        """The one frequency that the receiver was tuned to throughout."""
        return self.centres[0] if len(set(self.centres)) == 1 else None

"""How a recording's sample numbers relate to time and frequency."""

import bisect
from collections.abc import Sequence
from datetime import datetime, timedelta

import attrs


@attrs.frozen
class Timeline:
    """Samples come at `rate` Hz, and can hold the `band`, in hertz from the centre.

    From each of the samples `starts` on, the receiver was tuned to that one of `centres`.
    `clock` has the samples whose time is known, in order, each with that time in UTC. Before each
    of the samples `pauses`, nothing was recorded for a while.
    """

    rate: float
    band: tuple[float, float]
    starts: Sequence[int] = (0,)
    centres: Sequence[float | None] = (None,)
    clock: Sequence[tuple[int, datetime]] = ()
    pauses: Sequence[int] = ()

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

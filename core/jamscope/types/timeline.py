"""How a recording's sample numbers relate to time and frequency."""

import bisect
from collections.abc import Sequence

import attrs


@attrs.frozen
class Timeline:
    """Samples come at `rate` Hz, and can hold the `band`, in hertz from the centre.

    From each of the samples `starts` on, the receiver was tuned to that one of `centres`.
    """

    rate: float
    band: tuple[float, float]
    starts: Sequence[int] = (0,)
    centres: Sequence[float | None] = (None,)

    def centre_at(self, sample: int) -> float | None:
        """In hertz, or None where the recording does not say."""
        return self.centres[bisect.bisect_right(self.starts, sample) - 1]

    @property
    def centre(self) -> float | None:
        """The one frequency that the receiver was tuned to throughout."""
        return self.centres[0] if len(set(self.centres)) == 1 else None

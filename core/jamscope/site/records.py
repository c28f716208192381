"""What a store holds. Times are in UTC."""

from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Literal, NamedTuple

import attrs
import numpy as np

from jamscope.types.event import Event
from jamscope.types.timeline import Timeline

# What ended an event: its signal went, the stream stalled or ended, or the monitor was killed. Or
# its tracker withdrew it, since it proved to be a part of another.
Ending = Literal["signal", "stream", "crash", "withdrawn"]
State = Literal["waiting", "watching", "stalled", "ended"]
LEAST_LOSS_S = 1e-3  # less is the rounding of times
ClipKind = Literal["onset", "peak"]
CLIP_KINDS: tuple[ClipKind, ...] = ("onset", "peak")
SAME_RATE_HZ = 1e-3  # two ways to work out one rate may round differently


class Period(NamedTuple):
    """From `start` up to `end`."""

    start: datetime
    end: datetime

    @property
    def seconds(self) -> float:
        return (self.end - self.start).total_seconds()


ALL_TIME = Period(datetime(1900, 1, 1, tzinfo=UTC), datetime(3000, 1, 1, tzinfo=UTC))


@attrs.frozen(kw_only=True)
class Run:
    """One start of the monitor, on a `source` of this SigMF `datatype`. Frequencies are in Hz."""

    id: int = 0
    source: str
    rate: float
    centre: float | None
    datatype: str
    model: str
    version: str

    @property
    def band(self) -> tuple[float, float]:
        """From the centre. Real samples hold no negative frequencies."""
        return 0 if self.datatype.startswith("r") else -self.rate / 2, self.rate / 2

    def has_receiver_of(self, other: "Run") -> bool:
        """Whether their levels and frequencies can be compared."""
        has_same_rate = abs(self.rate - other.rate) < SAME_RATE_HZ
        return has_same_rate and (self.centre, self.datatype) == (other.centre, other.datatype)

    def timeline(self, sample: int, time: datetime) -> Timeline:
        """One in which this sample was taken at this time."""
        first = time - timedelta(seconds=sample / self.rate)
        return Timeline(self.rate, self.band, centres=(self.centre,), clock=[(0, first)])


@attrs.frozen
class StoredEvent:
    """The `event` counts the samples of its `run`, and has lasted for the `period`."""

    event: Event
    run: Run
    period: Period
    ending: Ending | None = None

    @property
    def id(self) -> int:
        assert self.event.id, "an event is numbered before it is stored"
        return self.event.id

    @property
    def is_open(self) -> bool:
        return self.ending is None

    @property
    def duration_s(self) -> float:
        return self.event.length / self.run.rate

    @property
    def start(self) -> datetime:
        return self.period.start

    @cached_property
    def timeline(self) -> Timeline:
        """Its clock is right at the event's start and end, even if samples were lost between."""
        timeline = self.run.timeline(self.event.start, self.start)
        if self.period.seconds - self.duration_s < LEAST_LOSS_S:
            return timeline
        return attrs.evolve(
            timeline, clock=[*timeline.clock, (self.event.end - 1, self.period.end)]
        )


@attrs.frozen
class Watch:
    """Up to a minute of a stream. It brought `watched_s` of samples, and the detector saw some.

    `background_db` (bands,) is the noise while no event was open, as in a `Background`.
    """

    run_id: int
    period: Period
    watched_s: float
    examined_s: float
    background_db: np.ndarray | None = attrs.field(default=None, eq=False)


class Coverage(NamedTuple):
    """The seconds of some period that were watched, and those of them that were examined."""

    watched_s: float
    examined_s: float


@attrs.frozen
class Clip:
    """Evidence of an event: these `samples` of its run, in files of `size` bytes."""

    event_id: int
    kind: ClipKind
    samples: range
    size: int

    @property
    def stem(self) -> str:
        return f"{self.event_id:07}-{self.kind}"


class Excerpt(NamedTuple):
    """The `values` (n, 2), or (n, 1) if real, of these `samples` of a run, from this `time` on."""

    samples: range
    values: np.ndarray
    time: datetime

    def before(self, sample: int) -> "Excerpt":
        count = max(sample - self.samples.start, 0)
        return Excerpt(self.samples[:count], self.values[:count], self.time)


@attrs.frozen(kw_only=True)
class Status:
    """A monitor's health at one `time`. docs/monitor.md explains each field."""

    time: datetime
    state: State
    samples: int = 0
    watched_s: float = 0.0
    examined_s: float = 0.0
    missing_s: float = 0.0
    examined_share: float | None = None
    named_share: float | None = None
    lag_s: float = 0.0
    floor_db: float | None = None
    ongoing: tuple[StoredEvent, ...] = ()
    events: int = 0
    clip_bytes: int = 0
    unstored_events: int = 0
    disk_full: bool = False

    @property
    def open_events(self) -> int:
        return len(self.ongoing)


@attrs.frozen(eq=False)
class Spectrum:
    """One row of a waterfall: `levels_db` (bins,) over a run's band, from the lowest frequency."""

    time: datetime
    levels_db: np.ndarray

"""What a tracker makes of many verdicts."""

from collections.abc import Mapping, Sequence

import attrs

from jamscope.types.labels import ECHO
from jamscope.types.signal import Carrier, measurement


@attrs.frozen(kw_only=True)
class Event:
    """One emitter's visit, from sample `start` up to `end`. What was not measured is None.

    The band is in hertz from the recording's centre. `votes` counts its windows by their labels,
    and `example` is the span of one window for a report to show. `levels` has its level over time,
    as up to a few hundred pairs of a sample and dB. `peak_db` is the highest, at the sample `peak`.

    `period_s` is a sweep's period, a hop's dwell or the interval of pulses, and `width_s` their
    width. It is `beyond_band` if it runs past the recorded band. `pulse` is the span of one pulse
    to show.

    A pull-off's false return leaves the echo by `pull_s_per_s` in delay, or by `pull_hz_per_s` in
    Doppler. `pull` has its distance over time, as pairs of a sample and seconds or hertz.

    A tone may list its `carriers`. A tracker that moves an ongoing event's start gives each version
    of it one `track` number. The engine sets `source` to the name of the tracker, and gives the
    `id` and `same_as`.
    """

    start: int = attrs.field(converter=int)
    end: int = attrs.field(converter=int)
    label: str
    nearest: str | None = None
    parts: tuple[str, ...] = ()
    low_hz: float | None = measurement()
    high_hz: float | None = measurement()
    level_db: float | None = measurement()
    peak_db: float | None = measurement()
    peak: int | None = attrs.field(default=None, converter=attrs.converters.optional(int))
    levels: Sequence[tuple[int, float]] = ()
    period_s: float | None = measurement()
    width_s: float | None = measurement()
    sweep_hz_per_s: float | None = measurement()
    beyond_band: bool | None = attrs.field(default=None, converter=attrs.converters.optional(bool))
    pulse: range | None = None
    pull_s_per_s: float | None = measurement()
    pull_hz_per_s: float | None = measurement()
    pull: Sequence[tuple[int, float]] = ()
    votes: Mapping[str, int] = attrs.field(factory=dict)
    example: range | None = None
    carriers: tuple[Carrier, ...] = ()
    track: int | None = attrs.field(default=None, eq=False)
    source: str | None = None
    id: int | None = None
    same_as: int | None = None

    @property
    def length(self) -> int:
        """In samples."""
        return self.end - self.start

    @property
    def identity(self) -> tuple[str | None, int]:
        """What it has in common with its earlier and later versions."""
        return self.source, self.start if self.track is None else self.track

    @property
    def is_jamming(self) -> bool:
        """A radar's own echo is not."""
        return self.label != ECHO

    @property
    def is_repeat(self) -> bool:
        """Whether an earlier event had its signature."""
        return self.same_as not in (None, self.id)

    @property
    def windows(self) -> int:
        return sum(self.votes.values())

    def band(self, centre: float | None = None) -> tuple[float, float] | None:
        """The low and the high edge in hertz: absolute, if the `centre` is given."""
        if self.low_hz is None or self.high_hz is None:
            return None
        offset = centre or 0
        return offset + self.low_hz, offset + self.high_hz

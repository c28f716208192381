"""What a detector finds in an example."""

from collections.abc import Sequence
from typing import Any

import attrs


def measurement() -> Any:
    """A field for a number or None. A float32 would round a frequency in GHz, so it is widened."""
    return attrs.field(default=None, converter=attrs.converters.optional(float))


@attrs.frozen(kw_only=True)
class Signal:
    """One signal in one example. A value that was not measured is None.

    The detector gives the band, in hertz from the recording's centre; the level, in dB over the
    noise in the whole band; and the `span` of the window's samples that the signal lies in, or
    None for all. The decider then gives the `label`, the `nearest` known label and the `score`.
    """

    low_hz: float | None = measurement()
    high_hz: float | None = measurement()
    level_db: float | None = measurement()
    span: range | None = None
    label: str | None = None
    nearest: str | None = None
    score: float | None = None

    def as_dict(self) -> dict[str, Any]:
        return {
            "label": self.label,
            "nearest": self.nearest,
            "score": self.score,
            "low_hz": self.low_hz,
            "high_hz": self.high_hz,
            "level_db": self.level_db,
        }


@attrs.frozen
class Detection:
    """An example's `signals`, or none if it is clear.

    `floor_db` is the power of its noise, in dB of the file's own units, for trackers to follow.
    """

    signals: Sequence[Signal] = ()
    floor_db: float | None = measurement()

"""What a detector finds in an example."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import attrs
import numpy as np

from jamscope.types.timing import Timing


def measurement() -> Any:
    """A field for a number or None. A float32 would round a frequency in GHz, so it is widened."""
    return attrs.field(default=None, converter=attrs.converters.optional(float))


class Carrier(NamedTuple):
    """A line in the spectrum, in hertz from the recording's centre and dB over the noise."""

    hz: float
    level_db: float


@attrs.frozen(kw_only=True)
class Signal:
    """One signal in one example. A value that was not measured is None.

    The detector gives the band, in hertz from the recording's centre; the level, in dB over the
    noise in the whole band; and the `span` of the window's samples that the signal lies in, or
    None for all. The decider then gives the `label`, the `nearest` known label and the `score`.

    A detector may also say by what `margin_db` the signal passed its threshold; which `carriers` it
    is made of, if it is nothing else; which bands belong to `others`, for a transform to leave out;
    and its `core`, if the rest of its band is a copy of that. It may give the receiver's
    `dc_offset`, for a transform to take out. It or an inspector may add the signal's `timing`.
    A monitor spares the network for a steady signal, whose label then `is_inherited`.
    """

    low_hz: float | None = measurement()
    high_hz: float | None = measurement()
    level_db: float | None = measurement()
    span: range | None = None
    margin_db: float | None = measurement()
    carriers: tuple[Carrier, ...] = ()
    others: tuple[tuple[float, float], ...] = ()
    core: tuple[float, float] | None = None
    dc_offset: complex = 0j
    timing: Timing | None = attrs.field(default=None, eq=False)
    label: str | None = None
    nearest: str | None = None
    score: float | None = None
    is_inherited: bool = False

    def as_dict(self) -> dict[str, Any]:
        return {
            "label": self.label,
            "nearest": self.nearest,
            "score": self.score,
            "low_hz": self.low_hz,
            "high_hz": self.high_hz,
            "level_db": self.level_db,
        }


@attrs.frozen(kw_only=True, eq=False)
class Background:
    """What a window holds besides its signals, in the file's own units.

    `spectrum_db` (bands,) is the noise in equal bands, from the lowest up, scaled so that its mean
    power is the noise's. `normal_db` is the same for the baseline, if there is one, and
    `earlier_db` for the last quiet time before a monitor's restart. `offset` is the mean of the
    samples: the receiver's own, and any carrier too near the centre to be told from it.
    """

    spectrum_db: np.ndarray
    normal_db: np.ndarray | None = None
    earlier_db: np.ndarray | None = None
    offset: complex = 0j


@attrs.frozen
class Detection:
    """An example's `signals`, or none if it is clear.

    `floor_db` is the power of its noise, in dB of the file's own units. Trackers follow that, and
    the `background`.
    """

    signals: Sequence[Signal] = ()
    floor_db: float | None = measurement()
    background: Background | None = None


def level_of(signal: Signal) -> float:
    """In dB, to sort by. A signal without a level is the weakest."""
    return -math.inf if signal.level_db is None else signal.level_db

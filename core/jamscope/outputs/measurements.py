"""An event's measured columns, which the CSV and the annotations share."""

from typing import NamedTuple

from jamscope.types.event import Event
from jamscope.types.timeline import Timeline
from jamscope.types.utc import utc_text

DIGITS = 6  # significant ones, which is more than any period or slope is measured to


class Measurements(NamedTuple):
    """What was not measured is None."""

    id: int | None
    start_utc: str | None
    peak_db: float | None
    peak_s: float | None
    period_s: float | None
    width_s: float | None
    sweep_hz_per_s: float | None
    beyond_band: bool | None
    same_as: int | None
    pull_s_per_s: float | None
    pull_hz_per_s: float | None


def measurements(event: Event, timeline: Timeline) -> Measurements:
    start = timeline.utc_at(event.start)
    return Measurements(
        id=event.id,
        start_utc=None if start is None else utc_text(start),
        peak_db=None if event.peak_db is None else round(event.peak_db, 1),
        peak_s=None if event.peak is None else round(event.peak / timeline.rate, 9),
        period_s=_rounded(event.period_s),
        width_s=_rounded(event.width_s),
        sweep_hz_per_s=_rounded(event.sweep_hz_per_s),
        beyond_band=event.beyond_band,
        same_as=event.same_as,
        pull_s_per_s=_rounded(event.pull_s_per_s),
        pull_hz_per_s=_rounded(event.pull_hz_per_s),
    )


def _rounded(value: float | None) -> float | None:
    return None if value is None else float(f"{value:.{DIGITS}g}")

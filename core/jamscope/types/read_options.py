"""What the user says about a file."""

from collections.abc import Callable, Mapping
from datetime import datetime
from pathlib import Path

import attrs

from jamscope.types.errors import JamscopeError
from jamscope.types.utc import as_utc, parse_time

HIGHEST_HZ = 1e12  # of a centre or a rate, which is SigMF's limit


def _lower(name: str | None) -> str | None:
    return name and name.lower()


def _centre(hertz: float | None) -> float | None:
    if hertz is not None and not 0 <= hertz <= HIGHEST_HZ:
        raise JamscopeError(f"--centre must be from 0 to 1000 GHz, not {hertz:g} Hz")
    return None if hertz is None else float(hertz)


def _way(way: str | None) -> str | None:
    if way is not None and way.lower() not in ("rows", "columns"):
        raise JamscopeError(f"--examples must be rows or columns, not {way}")
    return _lower(way)


def _utc(time: datetime | str | None) -> datetime | None:
    if isinstance(time, str):
        time = parse_time(time)
    return None if time is None else as_utc(time)


@attrs.frozen
class ReadOptions:
    """What the user says about a file, as the command line's flags do.

    They win over what the file says about itself, but `format` is only for one that does not.

    `columns` maps a table's heading or a variable to its meaning, such as toa_ns or label.
    `variable` names the samples among several arrays, and `examples` says whether a matrix's
    examples are its rows or its columns.
    With `on_failure`, a bad file among many is reported to it, and the rest are read.
    `centre` is in hertz. `start` is the time of the first sample, and is UTC if it has no zone.
    `output` is a folder that the run writes recordings in, and so does not search.
    """

    rate: float | None = None
    format: str | None = attrs.field(default=None, converter=_lower)
    channel: int | None = None
    columns: Mapping[str, str] = attrs.field(factory=dict)
    variable: str | None = None
    on_failure: Callable[[Exception], None] | None = None
    centre: float | None = attrs.field(default=None, converter=_centre, kw_only=True)
    start: datetime | None = attrs.field(default=None, converter=_utc, kw_only=True)
    output: Path | None = attrs.field(default=None, kw_only=True)
    examples: str | None = attrs.field(default=None, converter=_way, kw_only=True)

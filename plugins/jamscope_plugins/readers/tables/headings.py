"""Which column of a pulse table is which, and in what unit."""

import logging
import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path

import attrs

from jamscope.plugin import JamscopeError, NotARecording

log = logging.getLogger(__name__)
# Each unit's scale: what turns it into the µs, MHz, degrees or dB of a pulse list.
TIME_UNITS = {
    **dict.fromkeys(["s", "sec", "seconds"], 1e6),
    **dict.fromkeys(["ms", "msec", "milliseconds"], 1e3),
    **dict.fromkeys(["us", "usec", "microseconds"], 1.0),
    **dict.fromkeys(["ns", "nsec", "nanoseconds"], 1e-3),
    **dict.fromkeys(["ps", "psec"], 1e-6),
}
UNITS = {
    "toa": TIME_UNITS,
    "pri": TIME_UNITS,
    "rf": {"hz": 1e-6, "khz": 1e-3, "mhz": 1.0, "ghz": 1e3},
    "pw": TIME_UNITS,
    "aoa": {"deg": 1.0, "degrees": 1.0, "rad": 180 / math.pi},
    "amp": {"db": 1.0, "dbm": 1.0, "dbfs": 1.0},
}
# The names of each kind of column, without spaces or marks. Of two in a table, the earlier wins.
NAMES = {
    "toa": ["toa", "timeofarrival", "arrivaltime", "time", "timestamp"],
    "pri": ["pri", "pulserepetitioninterval", "dtoa"],
    "rf": [
        "rf",
        "frequency",
        "freq",
        "radiofrequency",
        "carrierfrequency",
        "centrefrequency",
        "centerfrequency",
        "cf",
    ],
    "pw": ["pw", "pulsewidth", "width", "pulseduration"],
    "aoa": ["aoa", "angleofarrival", "doa"],
    "amp": ["amp", "amplitude", "pa"],
    "list": ["list", "listid", "emitter", "emitterid", "track", "trackid"],
    "type": ["type", "typeid", "emittertype"],
    "label": ["label"],
    "rf_modulation": ["rfmodulation", "rfmod"],
    "pri_modulation": ["primodulation", "primod"],
}
OPTIONAL_MEASUREMENTS = ("aoa", "amp")
TEXT_KINDS = tuple(kind for kind in NAMES if kind not in UNITS)

FIRST_PLAIN_TIME = NAMES["toa"].index("time")  # from here on, the names say nothing of pulses
DECLARED_RANK = -1  # a column that the user declares wins over any name
EXAMPLE_HEADINGS = {"toa": "toa_us", "pri": "pri_us", "rf": "rf_mhz", "pw": "pw_us"}
MAX_QUOTED_CHARACTERS = 200  # of the heading row, in a message
# A µ that was not saved as UTF-8 arrives as the replacement character.
MICRO_PREFIX = re.compile("[\N{GREEK SMALL LETTER MU}\N{REPLACEMENT CHARACTER}](?=s)")
DETACHED_S = re.compile(r"[\W_]s\W*$")


@attrs.frozen
class Meaning:
    """What a heading says. `scale` is None without a unit, and `rank` is its place in `NAMES`."""

    kind: str
    scale: float | None
    rank: int


@attrs.frozen
class Column:
    """A table's column, at `index` from 0. `scale` and `rank` are those of its `Meaning`."""

    index: int
    heading: str
    scale: float | None
    rank: int


def parse_heading(heading: str) -> Meaning | None:
    """`RF (GHz)` is of the kind rf, with a scale of 1000 and a rank of 0."""
    text = unicodedata.normalize("NFKC", heading)
    text = MICRO_PREFIX.sub("u", text).replace("°", "deg").lower()
    letters = re.sub(r"[\W_]", "", text)
    for kind, names in NAMES.items():
        for rank, name in enumerate(names):
            if not letters.startswith(name):
                continue
            unit = letters.removeprefix(name)
            if not unit:
                return Meaning(kind, None, rank)
            if unit in UNITS.get(kind, ()):
                is_plural = unit == "s" and not DETACHED_S.search(text)  # TOAs, and not TOA_s
                return Meaning(kind, None if is_plural else UNITS[kind][unit], rank)
    return None


def declared_meanings(
    path: Path, headings: Sequence[str], declared: Mapping[str, str]
) -> list[Meaning | None]:
    """What each heading stands for, if `declared` says so, as --columns does."""
    present = {heading.casefold() for heading in headings}
    meanings = {}
    for heading, stands_for in declared.items():
        key = heading.strip().casefold()
        if key not in present:
            raise JamscopeError(
                f"{path} has no column {heading}, which --columns names: "
                f"it has {', '.join(headings)}"
            )
        meaning = parse_heading(stands_for)
        if meaning is None or (meaning.kind in UNITS and meaning.scale is None):
            raise JamscopeError(
                f"--columns {heading}={stands_for}: "
                "say what it is, such as toa_ns, rf_ghz, pw_us or list"
            )
        meanings[key] = attrs.evolve(meaning, rank=DECLARED_RANK)
    return [meanings.get(heading.casefold()) for heading in headings]


def find_columns(
    path: Path, headings: Sequence[str], meanings: Sequence[Meaning | None]
) -> dict[str, Column]:
    """The columns to read, by kind, with either `toa` or `pri`."""
    candidates: dict[str, list[Column]] = {}
    for index, (heading, meaning) in enumerate(zip(headings, meanings, strict=True)):
        if meaning:
            column = Column(index, heading, meaning.scale, meaning.rank)
            candidates.setdefault(meaning.kind, []).append(column)
    columns = {kind: _choose(path, kind, rivals) for kind, rivals in candidates.items()}
    if "toa" in columns and "pri" in columns:
        del columns[_worse_timing(columns["toa"], columns["pri"])]
    _check_required(path, headings, columns)
    _warn_of_absent(path, headings, columns)
    # An optional measurement without a unit is ignored.
    return {kind: column for kind, column in columns.items() if column.scale or kind in TEXT_KINDS}


def _choose(path: Path, kind: str, rivals: list[Column]) -> Column:
    """The better name wins, and then the column that has a unit."""

    def preference(column: Column) -> tuple[int, bool]:
        return column.rank, column.scale is None

    best, *others = sorted(rivals, key=preference)
    if others and preference(others[0]) == preference(best):
        raise JamscopeError(
            f"{path}: both {best.heading} and {others[0].heading} could be {kind}: rename one"
        )
    return best


def _worse_timing(toa: Column, pri: Column) -> str:
    """The column that has a unit wins, then one that is not under a synonym, and then TOA."""

    def preference(column: Column) -> tuple[bool, bool]:
        return column.scale is None, column.rank > 0

    return "pri" if preference(toa) <= preference(pri) else "toa"


def _check_required(path: Path, headings: Sequence[str], columns: dict[str, Column]) -> None:
    found = ", ".join(headings)[:MAX_QUOTED_CHARACTERS]
    if "toa" not in columns and "pri" not in columns:
        error = JamscopeError if "rf" in columns else NotARecording
        raise error(
            f"{path} has no column for TOA (or PRI) in its heading row ({found}): add it, or if a "
            "column holds it, say which with --columns HEADING=toa_us"
        )
    if _may_be_any_log(headings, columns):
        raise NotARecording(
            f"{path} has a time, but no sign of pulses in its heading row ({found}): "
            f"if they are pulses, pass --columns '{columns['toa'].heading}=toa_us' with its unit"
        )
    required = [kind for kind in EXAMPLE_HEADINGS if kind in columns]
    unitless = {columns[kind].heading: kind for kind in required if columns[kind].scale is None}
    if unitless:
        examples = [f"{heading}={EXAMPLE_HEADINGS[kind]}" for heading, kind in unitless.items()]
        raise JamscopeError(
            f"{path}: its heading row gives no unit for {', '.join(unitless)}, and a unit is "
            f"never guessed: pass --columns '{','.join(examples)}' with the right ones"
        )


def _may_be_any_log(headings: Sequence[str], columns: dict[str, Column]) -> bool:
    """A plain time beside other measurements, as in a GPS track, is no time of arrival."""
    if columns.keys() & {"pri", "rf", "pw"} or columns["toa"].rank < FIRST_PLAIN_TIME:
        return False
    return any(heading and not parse_heading(heading) for heading in headings)


def _warn_of_absent(path: Path, headings: Sequence[str], columns: dict[str, Column]) -> None:
    """A table may lack RF and width, but they may also be under a heading that was not known."""
    absent = [kind for kind in ("rf", "pw") if kind not in columns]
    used = {column.heading for column in columns.values()}
    unknown = [name for name in headings if name and name not in used and not parse_heading(name)]
    if absent and unknown:
        log.warning(
            "%s has no column for %s: if one of %s holds it, say which with --columns HEADING=%s",
            path,
            " or ".join(kind.upper() for kind in absent),
            ", ".join(unknown)[:MAX_QUOTED_CHARACTERS],
            EXAMPLE_HEADINGS[absent[0]],
        )

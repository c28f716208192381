"""Which column of a pulse table is which, and in what unit."""

import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path

import attrs

from jamscope.plugin import JamscopeError

TIME = {"s": 1e6, "ms": 1e3, "us": 1.0, "ns": 1e-3, "ps": 1e-6}
TIME |= {f"{unit}ec": scale for unit, scale in TIME.items()}
TIME |= {f"{word}seconds": TIME[unit] for word, unit in (("", "s"), ("milli", "ms"), ("micro", "us"), ("nano", "ns"))}
UNITS = {  # of each measurement, against the one that a pulse list uses
    "toa": TIME,
    "pri": TIME,
    "rf": {"hz": 1e-6, "khz": 1e-3, "mhz": 1.0, "ghz": 1e3},
    "pw": TIME,
    "aoa": {"deg": 1.0, "degrees": 1.0, "rad": 180 / math.pi},
    "amp": {"db": 1.0, "dbm": 1.0, "dbfs": 1.0},
}
NAMES = {  # without spaces or marks; where a table has two, the earlier wins
    "toa": "toa timeofarrival arrivaltime time timestamp",
    "pri": "pri pulserepetitioninterval dtoa",
    "rf": "rf frequency freq radiofrequency carrierfrequency centrefrequency centerfrequency cf",
    "pw": "pw pulsewidth width pulseduration",
    "aoa": "aoa angleofarrival doa",
    "amp": "amp amplitude pa",
    "list": "list listid emitter emitterid track trackid",
    "type": "type typeid emittertype",
    "label": "label",
    "rf_modulation": "rfmodulation rfmod",
    "pri_modulation": "primodulation primod",
}
EXAMPLE = {"toa": "toa_us", "pri": "pri_us", "rf": "rf_mhz", "pw": "pw_us"}


@attrs.frozen
class Column:
    """The column number `at`. A measurement's `scale` is None where its unit is not given."""

    at: int
    heading: str
    scale: float | None
    rank: int


def meaning(heading: str) -> tuple[str, float | None, int] | None:
    """`RF (GHz)` is rf, with a scale of 1000, under its name number 0."""
    # A µ that was not saved as UTF-8 arrives as the replacement character.
    text = re.sub("[μ\ufffd](?=s)", "u", unicodedata.normalize("NFKC", heading)).replace("°", "deg").lower()
    letters = re.sub(r"[\W_]", "", text)
    for kind, names in NAMES.items():
        for rank, name in enumerate(names.split()):
            if letters.startswith(name) and (unit := letters.removeprefix(name)) in ("", *UNITS.get(kind, ())):
                if unit == "s" and not re.search(r"[\W_]s\W*$", text):  # `TOAs` is a plural
                    unit = ""
                return kind, UNITS[kind][unit] if unit else None, rank
    return None


def find_columns(path: Path, headings: Sequence[str], told: Mapping[str, str]) -> dict[str, Column]:
    """The columns to read, with either `toa` or `pri`. `told` is what --columns says."""
    said = {heading.strip().casefold(): what for heading, what in told.items()}
    for heading, what in told.items():
        if heading.strip().casefold() not in [each.casefold() for each in headings]:
            raise JamscopeError(f"{path} has no column {heading}, which --columns names: it has {', '.join(headings)}")
        if not (parsed := meaning(what)) or (parsed[0] in UNITS and parsed[1] is None):
            raise JamscopeError(f"--columns {heading}={what}: say what it is, such as toa_ns, rf_ghz, pw_us or list")
    found: dict[str, list[Column]] = {}
    for at, heading in enumerate(headings):
        if parsed := meaning(said.get(heading.casefold(), heading)):
            kind, scale, rank = parsed
            found.setdefault(kind, []).append(Column(at, heading, scale, -1 if heading.casefold() in said else rank))
    columns = {kind: _best(path, kind, each) for kind, each in found.items()}
    if timings := [kind for kind in ("toa", "pri") if kind in columns]:
        timing = min(timings, key=lambda kind: (columns[kind].scale is None, columns[kind].rank > 0))
        columns = {kind: each for kind, each in columns.items() if kind not in timings or kind == timing}
    needed = ["pri" if "pri" in columns else "toa", "rf", "pw"]
    if missing := [kind for kind in needed if kind not in columns]:
        wanted = " or ".join(kind.upper().replace("TOA", "TOA (or PRI)") for kind in missing)
        raise JamscopeError(
            f"{path} has no column for {wanted} in its heading row ({', '.join(headings)[:200]}): "
            f"add it, or if a column holds it, say which with --columns HEADING={EXAMPLE[missing[0]]}"
        )
    if bare := {columns[kind].heading: EXAMPLE[kind] for kind in needed if columns[kind].scale is None}:
        raise JamscopeError(
            f"{path}: its heading row gives no unit for {', '.join(bare)}, and a unit is never guessed: pass "
            f"--columns '{','.join(f'{heading}={example}' for heading, example in bare.items())}' with the right ones"
        )
    return {kind: each for kind, each in columns.items() if each.scale or kind not in UNITS}


def _best(path: Path, kind: str, columns: list[Column]) -> Column:
    best, *others = sorted(columns, key=lambda each: (each.rank, each.scale is None))
    if others and (others[0].scale is None, others[0].rank) == (best.scale is None, best.rank):
        raise JamscopeError(f"{path}: both {best.heading} and {others[0].heading} could be {kind}: rename one")
    return best

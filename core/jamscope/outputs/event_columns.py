"""The columns of a table of events, and what an earlier table needs in order to be added to."""

import csv
from collections.abc import Generator
from contextlib import closing
from pathlib import Path

import attrs

from jamscope.io.text import csv_lines
from jamscope.io.writing import csv_kind, writing
from jamscope.outputs.measurements import Measurements
from jamscope.types.errors import JamscopeError

HEADINGS_0_2 = (
    "file",
    "start_s",
    "duration_s",
    "low_hz",
    "high_hz",
    "centre_hz",
    "level_db",
    "label",
    "nearest",
    "parts",
)
HEADINGS = (*HEADINGS_0_2, *Measurements._fields)
ID_COLUMN = HEADINGS.index("id")
TABLE_0_2 = csv_kind("table of events", HEADINGS_0_2)
_TABLE_NOW = csv_kind("table of events", HEADINGS)
EVENT_TABLE = attrs.evolve(_TABLE_NOW, signature=_TABLE_NOW.signature + b"|" + TABLE_0_2.signature)


def highest_id(path: Path) -> int:
    """Of a table, once it has been upgraded; or 0, if there is none."""
    if not path.exists():
        return 0
    if TABLE_0_2.matches(path):
        return sum(1 for _ in _rows(path))
    ids = ("".join(row[ID_COLUMN : ID_COLUMN + 1]) for row in _rows(path))
    return max((int(text) for text in ids if text.isdecimal()), default=0)


def upgrade(path: Path) -> None:
    """Gives a table of release 0.2 today's columns, and its rows their ids.

    Any cells that someone has added at the end of a row stay at its end.
    """
    if not (path.exists() and TABLE_0_2.matches(path)):
        return
    old_width = len(HEADINGS_0_2)
    unmeasured = [""] * (len(HEADINGS) - old_width - 1)
    with writing(path, EVENT_TABLE) as file, closing(_rows(path)) as rows:
        file.write(csv_lines([HEADINGS]))
        for number, row in enumerate(rows, 1):
            row += [""] * (old_width - len(row))
            line = csv_lines([[*row[:old_width], number, *unmeasured, *row[old_width:]]])
            file.write(line.decode().encode("latin-1"))


def _rows(path: Path) -> Generator[list[str], None, None]:
    """After the headings. Latin-1 keeps every byte, in whatever encoding an editor saved them."""
    with path.open(encoding="latin-1", newline="") as file:
        rows = csv.reader(file, strict=True)
        try:
            next(rows, None)
            yield from filter(None, rows)
        except csv.Error as error:
            raise JamscopeError(
                f"{path} cannot be added to, as it is no valid CSV by line {rows.line_num} "
                f"({error}): mend it, or name a new file"
            ) from error

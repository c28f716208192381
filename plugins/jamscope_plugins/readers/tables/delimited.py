"""Pulse tables in text."""

import itertools
from pathlib import Path

import attrs

from jamscope.plugin import JamscopeError, PulseTable, ReadOptions
from jamscope_plugins.readers.tables.headings import find_columns, meaning
from jamscope_plugins.readers.tables.pulse_rows import PulseRows
from jamscope_plugins.readers.tables.sheet import read_sheet

MOST_BYTES = 2 << 30


@attrs.frozen
class Delimited:
    """A pulse table as .csv or .tsv, with commas, semicolons or tabs."""

    name = "csv"
    formats = ("csv", "tsv")
    gives = PulseTable

    def accepts(self, path: Path, options: ReadOptions) -> bool:
        return (options.format or path.suffix[1:].lower()) in self.formats

    def open(self, path: Path, options: ReadOptions) -> PulseTable:
        if path.stat().st_size > MOST_BYTES:
            raise JamscopeError(f"{path} is over {MOST_BYTES >> 30} GB, the limit for a pulse table: split it")
        told = {heading.strip().casefold() for heading in options.columns}

        def recognised(cells: list[str]) -> int:
            return sum(bool(cell.casefold() in told or meaning(cell)) for cell in cells)

        with read_sheet(path, recognised) as (headings, rows, separator):
            first = list(itertools.islice(rows, 1))
            units = _units(headings, first[0][1]) if first else {}
            columns = find_columns(path, headings, units | dict(options.columns))
            table = PulseRows(path, columns, len(headings), continental=separator == ";")
            return table.read(rows if units else itertools.chain(first, rows))


def _units(headings: list[str], cells: list[str]) -> dict[str, str]:
    """What the headings mean, if these cells under them are a row of units."""
    joined = {heading: f"{heading} {cell}" for heading, cell in zip(headings, cells, strict=False) if cell.strip()}
    return {heading: both for heading, both in joined.items() if not _scale(heading) and _scale(both)}


def _scale(heading: str) -> float | None:
    return found[1] if (found := meaning(heading)) else None

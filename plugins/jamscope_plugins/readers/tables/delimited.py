"""Pulse tables in text."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

import attrs
import numpy as np

from jamscope.plugin import JamscopeError, PulseTable, ReadOptions
from jamscope_plugins.readers.flags import NOT_FOR_TABLES, file_ending
from jamscope_plugins.readers.tables import numbers
from jamscope_plugins.readers.tables.closing_rows import without_closing_rows
from jamscope_plugins.readers.tables.headings import (
    TEXT_KINDS,
    UNITS,
    Column,
    declared_meanings,
    find_columns,
    parse_heading,
)
from jamscope_plugins.readers.tables.measurements import MeasurementReader
from jamscope_plugins.readers.tables.pulse_lists import ListBuilder
from jamscope_plugins.readers.tables.pulse_rows import PulseRows, check_pulse_count, row_error
from jamscope_plugins.readers.tables.sheet import Row, Rows, read_sheet

MAX_FILE_BYTES = 2 << 30  # about 100 bytes for each pulse of the longest table
CHUNK_ROWS = 1 << 13  # held as text at once


@attrs.frozen
class Delimited:
    """A pulse table as .csv or .tsv, with commas, semicolons or tabs."""

    name = "csv"
    formats = ("csv", "tsv")
    gives = PulseTable
    ignores = NOT_FOR_TABLES

    def accepts(self, path: Path, options: ReadOptions) -> bool:
        return (options.format or file_ending(path)) in self.formats

    def open(self, path: Path, options: ReadOptions) -> PulseTable:
        if path.is_file() and path.stat().st_size > MAX_FILE_BYTES:
            raise JamscopeError(
                f"{path} is over {MAX_FILE_BYTES >> 30} GB, the limit for a pulse table: split it"
            )
        declared = {heading.strip().casefold() for heading in options.columns}

        def count_headings(cells: list[str]) -> int:
            return sum(1 for cell in cells if cell.casefold() in declared or parse_heading(cell))

        with read_sheet(path, count_headings) as (headings, rows, separator):
            with_units, rows = _take_row_of_units(headings, rows)
            by_flag = declared_meanings(path, headings, options.columns)
            meanings = [
                meaning or parse_heading(with_units.get(heading, heading))
                for heading, meaning in zip(headings, by_flag, strict=True)
            ]
            columns = find_columns(path, headings, meanings)
            # Where semicolons separate the cells, a point usually groups thousands.
            parser = _RowParser(path, columns, len(headings), point_may_group=separator == ";")
            chunks = parser.parse(without_closing_rows(path, rows))
            return ListBuilder(path, columns).build_table(chunks)


def _take_row_of_units(headings: list[str], rows: Rows) -> tuple[dict[str, str], Rows]:
    """The headings that the first row gives a unit to, joined with it, and the rows of pulses."""
    first_row = next(rows, None)
    if first_row is None:
        return {}, rows
    _, cells = first_row
    with_units = {}
    for heading, cell in zip(headings, cells, strict=False):
        joined = f"{heading} {cell}"
        if cell.strip() and not _has_unit(heading) and _has_unit(joined):
            with_units[heading] = joined
    if with_units:
        return with_units, rows
    return {}, itertools.chain([first_row], rows)


def _has_unit(heading: str) -> bool:
    meaning = parse_heading(heading)
    return meaning is not None and meaning.scale is not None


class _RowParser:
    """Parses rows of `width` cells. The first number that shows a decimal mark decides it."""

    def __init__(
        self, path: Path, columns: dict[str, Column], width: int, *, point_may_group: bool
    ) -> None:
        self._path = path
        self._width = width
        self._point_may_group = point_may_group
        self._decimal_mark: str | None = None
        self._text_columns = [columns[kind] for kind in TEXT_KINDS if kind in columns]
        self._readers = [
            MeasurementReader(path, kind, column)
            for kind, column in columns.items()
            if kind in UNITS
        ]

    def parse(self, rows: Rows) -> Iterator[PulseRows]:
        count = 0
        while chunk := list(itertools.islice(rows, CHUNK_ROWS)):
            count += len(chunk)
            check_pulse_count(self._path, count)
            yield self._parse_chunk(chunk)

    def _parse_chunk(self, chunk: list[Row]) -> PulseRows:
        row_numbers = np.array([number for number, _ in chunk])
        cells_by_row = [
            cells if len(cells) == self._width else self._fit_to_width(number, cells)
            for number, cells in chunk
        ]
        cells_by_column = list(zip(*cells_by_row, strict=True))

        measured = [cells_by_column[reader.column.index] for reader in self._readers]
        if self._decimal_mark is None:
            in_reading_order = itertools.chain.from_iterable(zip(*measured, strict=True))
            self._decimal_mark = numbers.decimal_mark(in_reading_order)
        measurements = {
            reader.kind: self._parse_column(reader, cells, row_numbers)
            for reader, cells in zip(self._readers, measured, strict=True)
        }

        text_columns = [cells_by_column[column.index] for column in self._text_columns]
        texts = list(zip(*text_columns, strict=True)) if text_columns else [()] * len(chunk)
        codes: dict[tuple[str, ...], int] = {}
        text_codes = np.array([codes.setdefault(cells, len(codes)) for cells in texts])
        return PulseRows(row_numbers, measurements, list(codes), text_codes)

    def _fit_to_width(self, number: int, cells: list[str]) -> list[str]:
        """Empty cells at the end of a row may be left out, or added."""
        if "".join(cells[self._width :]).strip():
            cause = (
                f"it has {len(cells)} cells under {self._width} headings; is a comma in a number?"
            )
            raise row_error(self._path, number, cause)
        padded = cells + [""] * self._width
        return padded[: self._width]

    def _parse_column(
        self, reader: MeasurementReader, cells: Sequence[str], row_numbers: np.ndarray
    ) -> np.ndarray:
        try:
            if self._point_may_group and self._decimal_mark is None and not reader.optional:
                numbers.refuse_ambiguous_points(cells)
            return reader.from_text(cells, self._decimal_mark)
        except numbers.BadCell as error:
            cause = f"under {reader.column.heading}, {error}"
            raise row_error(self._path, row_numbers[error.index], cause) from error

"""Pulse tables in Parquet. pyarrow is slow to import, so that waits until one is opened."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import attrs
import numpy as np

from jamscope.plugin import JamscopeError, PulseTable, ReadOptions
from jamscope_plugins.readers.flags import NOT_FOR_TABLES, file_ending
from jamscope_plugins.readers.tables.headings import (
    TEXT_KINDS,
    TIME_UNITS,
    UNITS,
    Column,
    declared_meanings,
    find_columns,
    parse_heading,
)
from jamscope_plugins.readers.tables.measurements import MeasurementReader
from jamscope_plugins.readers.tables.numbers import BadCell
from jamscope_plugins.readers.tables.pulse_lists import ListBuilder
from jamscope_plugins.readers.tables.pulse_rows import PulseRows, check_pulse_count, row_error
from jamscope_plugins.readers.tables.source import open_seekable

if TYPE_CHECKING:
    from pyarrow import Array, DataType, Schema
    from pyarrow.parquet import ParquetFile

BATCH_ROWS = 1 << 15  # decoded at once
TIME_KINDS = ("toa", "pri", "pw")
COARSEST_STEP_US = 0.1  # a step in the time of arrival that would begin to look like jitter


@attrs.frozen
class Parquet:
    """A pulse table as .parquet."""

    name = "parquet"
    formats = ("parquet",)
    gives = PulseTable
    ignores = NOT_FOR_TABLES

    def accepts(self, path: Path, options: ReadOptions) -> bool:
        return (options.format or file_ending(path)) in ("parquet", "pq")

    def open(self, path: Path, options: ReadOptions) -> PulseTable:
        import pyarrow
        import pyarrow.parquet

        with open_seekable(path) as source:
            try:
                file = pyarrow.parquet.ParquetFile(source)
                check_pulse_count(path, file.metadata.num_rows)
                columns = _find_columns(path, file.schema_arrow, options)
                return ListBuilder(path, columns).build_table(_read_batches(path, file, columns))
            except (pyarrow.ArrowException, OSError, UnicodeDecodeError) as error:
                raise JamscopeError(
                    f"{path} cannot be read as a Parquet pulse table: {error}"
                ) from error


def _find_columns(path: Path, schema: Schema, options: ReadOptions) -> dict[str, Column]:
    """The unit of a timestamp or a duration wins over the one in its heading."""
    by_flag = declared_meanings(path, schema.names, options.columns)
    meanings = []
    for field, declared in zip(schema, by_flag, strict=True):
        meaning = declared or parse_heading(field.name)
        if meaning and meaning.kind in TIME_KINDS and _has_time_unit(field.type):
            meaning = attrs.evolve(meaning, scale=TIME_UNITS[field.type.unit])
        meanings.append(meaning)
    return find_columns(path, schema.names, meanings)


def _has_time_unit(data_type: DataType) -> bool:
    from pyarrow import types

    return types.is_timestamp(data_type) or types.is_duration(data_type) or types.is_time(data_type)


def _read_batches(path: Path, file: ParquetFile, columns: dict[str, Column]) -> Iterator[PulseRows]:
    headings = [column.heading for column in columns.values()]
    text_headings = [columns[kind].heading for kind in TEXT_KINDS if kind in columns]
    readers = [
        MeasurementReader(path, kind, column) for kind, column in columns.items() if kind in UNITS
    ]
    first_row = 1
    for batch in file.iter_batches(BATCH_ROWS, columns=headings):
        row_numbers = np.arange(first_row, first_row + len(batch))
        first_row += len(batch)
        arrays = {heading: _times_as_integers(batch[heading]) for heading in headings}

        measurements = {}
        for reader in readers:
            heading = reader.column.heading
            try:
                measurements[reader.kind] = _read_measurements(path, reader, arrays[heading])
            except BadCell as error:
                cause = f"under {heading}, {error}"
                raise row_error(path, row_numbers[error.index], cause) from error

        text_arrays = [_as_text(arrays[heading]) for heading in text_headings]
        texts, text_codes = _encode_texts(text_arrays, len(batch))
        yield PulseRows(row_numbers, measurements, texts, text_codes)


def _times_as_integers(array: Array) -> Array:
    return array.cast("int64") if _has_time_unit(array.type) else array


def _as_text(array: Array) -> Array:
    return array.cast("string").fill_null("")


def _read_measurements(path: Path, reader: MeasurementReader, array: Array) -> np.ndarray:
    from pyarrow import types

    if types.is_float32(array.type):
        if reader.kind == "toa":
            _refuse_coarse_times(path, reader, array)
        # By its shortest decimal, so that 9400.1 is what it is in a CSV file, and not 9400.0996.
        array = array.cast("string").cast("float64")
    if types.is_float64(array.type) or types.is_integer(array.type):
        return reader.from_numbers(array.to_numpy(zero_copy_only=False))  # a null becomes NaN
    return reader.from_text(_as_text(array).to_pylist(), mark=".")


def _refuse_coarse_times(path: Path, reader: MeasurementReader, times: Array) -> None:
    latest = np.abs(times.fill_null(0).to_numpy()).max()
    if np.spacing(latest) * reader.scale > COARSEST_STEP_US:
        raise JamscopeError(
            f"{path}: {reader.column.heading} is float32, too coarse for its times: "
            "save it as float64"
        )


def _encode_texts(arrays: list[Array], count: int) -> tuple[list[tuple[str, ...]], np.ndarray]:
    """The `texts` and `text_codes` of `PulseRows`, from text columns of `count` rows."""
    import pyarrow

    codes = np.zeros(count, np.int64)
    if not arrays:
        return [()], codes
    for array in arrays:
        # Each pair of a code so far and a cell gets a new code, in order of appearance.
        cells = array.dictionary_encode()
        pairs = codes * len(cells.dictionary) + cells.indices.to_numpy()
        codes = pyarrow.array(pairs).dictionary_encode().indices.to_numpy().astype(np.int64)
    _, first_indices = np.unique(codes, return_index=True)
    distinct_cells = [array.take(first_indices).to_pylist() for array in arrays]
    return list(zip(*distinct_cells, strict=True)), codes

"""Pulse tables in Parquet."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from jamscope.plugin import JamscopeError, PulseTable, ReadOptions
from jamscope_plugins.readers.tables.headings import find_columns, meaning
from jamscope_plugins.readers.tables.pulse_rows import CHUNK, MOST_PULSES, PulseRows

COARSEST_US = 0.1  # a step in the time of arrival that would begin to look like jitter


@attrs.frozen
class Parquet:
    """A pulse table as .parquet."""

    name = "parquet"
    formats = ("parquet",)
    gives = PulseTable

    def accepts(self, path: Path, options: ReadOptions) -> bool:
        return (options.format or path.suffix[1:].lower()) in ("parquet", "pq")

    def open(self, path: Path, options: ReadOptions) -> PulseTable:
        import pyarrow
        import pyarrow.parquet

        try:
            with path.open("rb") as source:
                return _read(path, pyarrow.parquet.ParquetFile(source), options)
        except pyarrow.ArrowException as error:
            raise JamscopeError(f"{path} cannot be read as a Parquet pulse table: {error}") from error


def _read(path: Path, file: Any, options: ReadOptions) -> PulseTable:
    if file.metadata.num_rows > MOST_PULSES:
        raise JamscopeError(f"{path} has over {MOST_PULSES:,} pulses, the limit for a table: split it")
    units = {field.name: field.type.unit for field in file.schema_arrow if hasattr(field.type, "unit")}
    told = dict(options.columns)
    for heading, unit in units.items():  # a timestamp or a duration carries its own
        if (found := meaning(told.get(heading, heading))) and found[0] in ("toa", "pri", "pw"):
            told[heading] = f"{found[0]}_{unit}"
    columns = find_columns(path, file.schema_arrow.names, told)
    names = [each.heading for each in columns.values()]

    def rows() -> Iterator[list[str]]:
        # As text, which every type of column can be, and exactly: so both kinds of table take one road.
        for batch in file.iter_batches(CHUNK, columns=names):
            if (toa := columns.get("toa")) and batch[toa.heading].type == "float":
                latest = np.abs(batch[toa.heading].fill_null(0).to_numpy()).max()
                if np.spacing(latest) * toa.scale > COARSEST_US:
                    raise JamscopeError(
                        f"{path}: {toa.heading} is float32, too coarse for its times: save it as float64"
                    )
            arrays = (batch[name].cast("int64") if name in units else batch[name] for name in names)
            cells = (each.cast("string").fill_null("").to_pylist() for each in arrays)
            yield from map(list, zip(*cells, strict=True))

    packed = {kind: attrs.evolve(each, at=at) for at, (kind, each) in enumerate(columns.items())}
    return PulseRows(path, packed, len(names), mark=".").read(enumerate(rows(), 1))

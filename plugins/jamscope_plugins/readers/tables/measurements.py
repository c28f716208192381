"""From a table's columns to measurements in the units of a pulse list."""

import logging
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path

import attrs
import numpy as np

from jamscope_plugins.readers.tables import numbers
from jamscope_plugins.readers.tables.headings import OPTIONAL_MEASUREMENTS, Column

log = logging.getLogger(__name__)
# Nanoseconds since 1970 are past a float64's precision, which would show as jitter. So times that
# begin later than this count from the first one. Up to here, a float64's step is 2 ps at most.
LATE_START_US = 1e10
COARSEST_ROUNDING_US = 1  # of times that a spreadsheet has rewritten, as in 4.00001E+07


@attrs.define
class MeasurementReader:
    """Reads one column of measurements, a chunk of rows at a time.

    Results are float64 (rows,) in µs, MHz, degrees or dB, with NaN for an empty cell. A cell that
    cannot be read raises `numbers.BadCell`.
    """

    path: Path
    kind: str
    column: Column
    _epoch: Decimal | None = None  # of times of arrival, in the column's unit
    _has_warned: bool = False

    @property
    def scale(self) -> float:
        return self.column.scale or 1.0

    @property
    def optional(self) -> bool:
        return self.kind in OPTIONAL_MEASUREMENTS

    def from_text(self, cells: Sequence[str], mark: str | None) -> np.ndarray:
        """`mark` is the table's decimal mark, if that is known."""
        values = numbers.parse(cells, mark, optional=self.optional)
        if self.optional and not self._has_warned:
            self._warn_of_lost_numbers(cells, values)
        if self.kind == "toa":
            self._refuse_rounded_times(cells, mark)
            epoch = self._find_epoch(values, numbers.normalise(cells[0], mark))
            if epoch:
                times = [Decimal(numbers.normalise(cell, mark)) - epoch for cell in cells]
                values = np.array(times, float)
        return values * self.scale

    def from_numbers(self, stored: np.ndarray) -> np.ndarray:
        """From integers or float64. The result is what the same numbers would give as text."""
        values = stored.astype(float)
        if self.optional:
            values = numbers.without_infinities(values)
        if self.kind == "toa":
            epoch = self._find_epoch(values, str(stored[0]))
            if epoch:
                values = _subtract_exactly(stored, epoch)
        return values * self.scale

    def _warn_of_lost_numbers(self, cells: Sequence[str], values: np.ndarray) -> None:
        """A cell such as N/A means to be empty, but one with a digit does not."""
        for index in np.flatnonzero(np.isnan(values)).tolist():
            if any(map(str.isdigit, cells[index])):
                cell = cells[index][: numbers.MAX_QUOTED_CHARACTERS]
                message = "%s: under %s, cells such as %r are no numbers, and count as empty"
                log.warning(message, self.path, self.column.heading, cell)
                self._has_warned = True
                return

    def _find_epoch(self, times: np.ndarray, first_time: str) -> Decimal:
        """What to subtract from this chunk's times."""
        if not np.isfinite(times).all():
            # The table will be refused for that. To subtract again from a later chunk would make
            # time seem to run backwards there, and the refusal would name the wrong row.
            self._epoch = Decimal(0)
        if self._epoch is None:
            is_late = abs(times[0]) * self.scale > LATE_START_US
            self._epoch = Decimal(first_time if is_late else 0)
        return self._epoch

    def _refuse_rounded_times(self, cells: Sequence[str], mark: str | None) -> None:
        """A spreadsheet saves a long number as it shows it, with an exponent and few digits."""
        rounded = [index for index, cell in enumerate(cells) if "E+" in cell]
        if len(rounded) <= len(cells) / 2:
            return
        times = (Decimal(numbers.normalise(cells[index], mark)) for index in rounded)
        finest_exponent = min(int(time.as_tuple().exponent) for time in times)
        if 10.0**finest_exponent * self.scale > COARSEST_ROUNDING_US:
            first = rounded[0]
            raise numbers.BadCell(first, f"{cells[first]} has lost digits: save the times in full")


def _subtract_exactly(times: np.ndarray, epoch: Decimal) -> np.ndarray:
    """float64, rounded only after the subtraction. A float counts as its shortest decimal."""
    if times.dtype.kind == "f":
        return np.array([Decimal(repr(time)) - epoch for time in times.tolist()], float)
    # The distance between any two 64-bit integers fits in uint64, though not in int64.
    origin = int(epoch)
    later = np.maximum(times, origin).astype(np.uint64)
    earlier = np.minimum(times, origin).astype(np.uint64)
    distances = (later - earlier).astype(float)
    return np.where(times < origin, -distances, distances)

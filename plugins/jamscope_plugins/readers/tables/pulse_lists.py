"""From a table's rows to its pulse lists, with the checks that each list must pass."""

import logging
from array import array
from collections.abc import Iterable
from pathlib import Path

import attrs
import numpy as np

from jamscope.plugin import JamscopeError, PulseList, PulseTable
from jamscope_plugins.readers.tables.headings import OPTIONAL_MEASUREMENTS, UNITS, Column
from jamscope_plugins.readers.tables.list_names import MODULATION_KINDS, Description, ListNames
from jamscope_plugins.readers.tables.pulse_rows import PulseRows, row_error
from jamscope_plugins.readers.tables.scratch import GroupedRows, StoredLists

log = logging.getLogger(__name__)
TARGET_KINDS = ("label", *MODULATION_KINDS)

# Far outside any real measurement in µs or MHz, and well inside the range of a float32.
MAX_MEASUREMENT = 1e30
MIN_MEASUREMENT = 1e-9
# A spurious pulse may come with a real one, and be measured at its time or just before it. So this
# share of a list's intervals may be 0, or negative by up to this share of the median interval.
MOST_TIES, MOST_OVERLAP = 0.05, 0.05
FEWEST_PULSES = 32  # a shorter list gets no verdict, so a fault in it stops no other
TIE_US = 1e-6  # the interval that stands for 0


@attrs.frozen
class ListRows:
    """One list's rows: their `numbers` in the file, and their `measurements` by kind."""

    numbers: np.ndarray
    measurements: dict[str, np.ndarray]


@attrs.frozen
class ListBuilder:
    """Gathers the rows of the table at `path`, whose `columns` are by kind, into lists."""

    path: Path
    columns: dict[str, Column]

    def build_table(self, chunks: Iterable[PulseRows]) -> PulseTable:
        """Lists are in the order of their first rows."""
        kinds = [kind for kind in self.columns if kind in UNITS]
        names = ListNames(self.path, self.columns)
        grouped = GroupedRows(1 + len(kinds))
        has_pulses = False
        for chunk in chunks:
            rows = np.column_stack([chunk.numbers, *(chunk.measurements[kind] for kind in kinds)])
            grouped.add(rows, names.number_rows(chunk))
            has_pulses = True
        if not has_pulses:
            raise JamscopeError(f"{self.path} has no pulses under its heading row")

        lists = StoredLists()
        first_rows = array("q")
        short_faults = []
        for (name, description), rows in zip(names, grouped, strict=True):
            numbers, *measured = rows.T
            list_rows = ListRows(numbers.astype(int), dict(zip(kinds, measured, strict=True)))
            try:
                lists.append(self._build_list(name, list_rows, description))
                first_rows.append(list_rows.numbers[0])
            except JamscopeError as error:
                if len(rows) >= FEWEST_PULSES:
                    raise
                short_faults.append(error)
        if not lists:
            raise short_faults[0]
        for fault in short_faults:
            log.warning("%s; that short list is left out", fault)
        return PulseTable(str(self.path), lists, first_rows)

    def _build_list(self, name: str, rows: ListRows, description: Description) -> PulseList:
        rf = self._on_all_pulses_or_none("rf", rows)
        pw = self._on_all_pulses_or_none("pw", rows)
        order = np.arange(len(rf))
        if "pri" in rows.measurements:
            intervals = self._intervals_from_pri(rows)
        else:
            order = self._order_of_arrival(name, rows)
            intervals = np.maximum(np.diff(rows.measurements["toa"][order]), TIE_US)
        if len(intervals) and np.median(pw) >= np.median(intervals):
            cause = "the pulses are longer than their intervals: check the units"
            raise row_error(self.path, rows.numbers[0], f"in the list {name} {cause}")

        # The last pulse has no next one, so it repeats the interval before it.
        last_interval = intervals[-1] if len(intervals) else np.nan
        pri = np.append(intervals, last_interval)
        absent = np.full(len(rf), np.nan)
        optional = [rows.measurements.get(kind, absent)[order] for kind in OPTIONAL_MEASUREMENTS]
        targets = {kind: description[kind] for kind in TARGET_KINDS if kind in description}
        tags = {"type": description["type"]} if "type" in description else {}
        return PulseList(name, np.stack([rf[order], pri, pw[order], *optional]), targets, tags)

    def _on_all_pulses_or_none(self, kind: str, rows: ListRows) -> np.ndarray:
        """(pulses,), which are all NaN if the list lacks this measurement."""
        values = rows.measurements.get(kind, np.full(len(rows.numbers), np.nan))
        if not np.isnan(values).all():
            self._check_positive(kind, values, rows.numbers)
        return values

    def _intervals_from_pri(self, rows: ListRows) -> np.ndarray:
        """(pulses − 1,) in µs. If the first PRI is empty or 0, each is the time since the last."""
        pri = rows.measurements["pri"]
        looks_back = pri[0] == 0 or np.isnan(pri[0])
        kept = slice(1, None) if looks_back else slice(-1)
        self._check_positive("pri", pri[kept], rows.numbers[kept])
        return pri[kept]

    def _order_of_arrival(self, name: str, rows: ListRows) -> np.ndarray:
        """(pulses,): the rows' own order, but for pulses that overlap."""
        toa = rows.measurements["toa"]
        self._check_finite("toa", toa, rows.numbers)
        intervals = np.diff(toa)
        is_wrong = intervals <= 0
        if is_wrong.any() and is_wrong.mean() <= MOST_TIES:
            is_wrong = intervals < -MOST_OVERLAP * np.median(intervals)
        if not is_wrong.any():
            return np.argsort(toa, kind="stable")
        index = is_wrong.argmax()
        if intervals[index] == 0:
            fault = "time stands still"
            fix = "remove the repeated pulse, or save more digits"
        else:
            fault = "time runs backwards"
            fix = "if a new list starts here, add a list column; else sort it"
        raise row_error(self.path, rows.numbers[index + 1], f"{fault} in the list {name}: {fix}")

    def _check_finite(self, kind: str, values: np.ndarray, row_numbers: np.ndarray) -> None:
        is_finite = np.abs(values) < MAX_MEASUREMENT
        if not is_finite.all():
            index = is_finite.argmin()
            fault = "is empty or NaN" if np.isnan(values[index]) else "is too large"
            cause = f"the cell under {self.columns[kind].heading} {fault}"
            raise row_error(self.path, row_numbers[index], cause)

    def _check_positive(self, kind: str, values: np.ndarray, row_numbers: np.ndarray) -> None:
        self._check_finite(kind, values, row_numbers)
        is_wrong = values <= MIN_MEASUREMENT
        if is_wrong.any():
            cause = f"{self.columns[kind].heading} must be above 0"
            raise row_error(self.path, row_numbers[is_wrong.argmax()], cause)

"""From a table's rows to its pulse lists, with the checks that each list must pass."""

import unicodedata
from pathlib import Path

import attrs
import numpy as np

from jamscope.plugin import JamscopeError, PulseList, PulseTable
from jamscope_plugins.readers.tables.headings import OPTIONAL_MEASUREMENTS, TEXT_KINDS, Column
from jamscope_plugins.readers.tables.pulse_rows import PulseRows, row_error

Description = dict[str, str]  # the text cells of a row that are not empty, by kind

GROUPING_KINDS = ("list", "type", "label")  # the first that a table has splits it into lists
MODULATION_KINDS = ("rf_modulation", "pri_modulation")
TARGET_KINDS = ("label", *MODULATION_KINDS)

# Far outside any real measurement in µs or MHz, and well inside the range of a float32.
MAX_MEASUREMENT = 1e30
MIN_MEASUREMENT = 1e-9


@attrs.frozen
class ListBuilder:
    """Gathers the rows of the table at `path`, whose `columns` are by kind, into lists."""

    path: Path
    columns: dict[str, Column]

    def build_table(self, rows: PulseRows) -> PulseTable:
        """Lists are in the order of their first rows."""
        descriptions = [self._describe(rows, code) for code in range(len(rows.texts))]
        grouping = self._grouping_kind()
        list_codes: dict[str, int] = {}
        list_of_text = []
        for description in descriptions:
            name = description[grouping] if grouping else self.path.stem
            list_of_text.append(list_codes.setdefault(name, len(list_codes)))

        list_of_row = np.array(list_of_text)[rows.text_codes]
        order = np.argsort(list_of_row, kind="stable")
        boundaries = np.flatnonzero(np.diff(list_of_row[order])) + 1
        lists = []
        first_rows = []
        for name, indices in zip(list_codes, np.split(order, boundaries), strict=True):
            list_rows = rows.take(indices)
            lists.append(self._build_list(name, list_rows, descriptions))
            first_rows.append(int(list_rows.numbers[0]))
        return PulseTable(str(self.path), lists, first_rows)

    def _grouping_kind(self) -> str | None:
        return next((kind for kind in GROUPING_KINDS if kind in self.columns), None)

    def _describe(self, rows: PulseRows, code: int) -> Description:
        """What the text cells with this code say."""

        def error(cause: str) -> JamscopeError:
            return row_error(self.path, rows.numbers[np.argmax(rows.text_codes == code)], cause)

        kinds = [kind for kind in TEXT_KINDS if kind in self.columns]
        description = {}
        for kind, cell in zip(kinds, rows.texts[code], strict=True):
            text = unicodedata.normalize("NFC", cell.strip())
            if "\N{REPLACEMENT CHARACTER}" in text:
                raise error(f"its {kind} is not UTF-8: save the file as CSV UTF-8")
            if not text and kind == self._grouping_kind():
                raise error(f"the cell under {self.columns[kind].heading} is empty")
            if kind in MODULATION_KINDS:
                text = _snake_case(text)
            if text:
                description[kind] = text
        return description

    def _build_list(self, name: str, rows: PulseRows, descriptions: list[Description]) -> PulseList:
        description = self._merge_descriptions(name, rows, descriptions)
        rf = rows.measurements["rf"]
        pw = rows.measurements["pw"]
        self._check_positive("rf", rf, rows.numbers)
        self._check_positive("pw", pw, rows.numbers)
        if "pri" in rows.measurements:
            intervals = self._intervals_from_pri(rows)
        else:
            intervals = self._intervals_from_toa(name, rows)
        if len(intervals) and np.median(pw) >= np.median(intervals):
            cause = "the pulses are longer than their intervals: check the units"
            raise row_error(self.path, rows.numbers[0], f"in the list {name} {cause}")

        # The last pulse has no next one, so it repeats the interval before it.
        last_interval = intervals[-1] if len(intervals) else np.nan
        pri = np.append(intervals, last_interval)
        absent = np.full(len(rows), np.nan)
        optional = [rows.measurements.get(kind, absent) for kind in OPTIONAL_MEASUREMENTS]
        targets = {kind: description[kind] for kind in TARGET_KINDS if kind in description}
        tags = {"type": description["type"]} if "type" in description else {}
        return PulseList(name, np.stack([rf, pri, pw, *optional]), targets, tags)

    def _merge_descriptions(
        self, name: str, rows: PulseRows, descriptions: list[Description]
    ) -> Description:
        """A list's rows may leave a text cell empty, but must not disagree."""
        _, first_indices = np.unique(rows.text_codes, return_index=True)
        merged: Description = {}
        for index in sorted(first_indices):
            for kind, text in descriptions[rows.text_codes[index]].items():
                earlier = merged.setdefault(kind, text)
                if text != earlier:
                    cause = (
                        f"the list {name} changes its {kind} from {earlier} to {text}: "
                        "a list holds one emitter's pulses, so give each its own list"
                    )
                    raise row_error(self.path, rows.numbers[index], cause)
        return merged

    def _intervals_from_pri(self, rows: PulseRows) -> np.ndarray:
        """(pulses − 1,) in µs. If the first PRI is empty or 0, each is the time since the last."""
        pri = rows.measurements["pri"]
        looks_back = pri[0] == 0 or np.isnan(pri[0])
        kept = slice(1, None) if looks_back else slice(-1)
        self._check_positive("pri", pri[kept], rows.numbers[kept])
        return pri[kept]

    def _intervals_from_toa(self, name: str, rows: PulseRows) -> np.ndarray:
        """(pulses − 1,) in µs."""
        toa = rows.measurements["toa"]
        self._check_finite("toa", toa, rows.numbers)
        intervals = np.diff(toa)
        is_wrong = intervals <= 0
        if not is_wrong.any():
            return intervals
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


def _snake_case(text: str) -> str:
    """`Dwell-Switch` gives dwell_switch."""
    words = text.lower().replace("-", " ").split()
    return "_".join(words)

"""Which list each row of a table belongs to, and what its text cells say of that list."""

import sys
import unicodedata
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from jamscope_plugins.readers.tables.headings import TEXT_KINDS, Column
from jamscope_plugins.readers.tables.pulse_rows import PulseRows, row_error

Description = dict[str, str]  # the text cells of a list that are not empty, by kind

GROUPING_KINDS = ("list", "type", "label")  # the first that a table has splits it into lists
MODULATION_KINDS = ("rf_modulation", "pri_modulation")


class ListNames:
    """Numbers the lists of the table at `path` in the order of their first rows."""

    def __init__(self, path: Path, columns: dict[str, Column]) -> None:
        self._path = path
        self._columns = columns
        self._kinds = [kind for kind in TEXT_KINDS if kind in columns]
        self._grouping = next((kind for kind in GROUPING_KINDS if kind in columns), None)
        self._numbers: dict[str, int] = {}
        self._texts: dict[str, list[str]] = {kind: [] for kind in self._kinds}  # for each list

    def number_rows(self, rows: PulseRows) -> np.ndarray:
        """(rows,): the number of each row's list."""
        _, first_indices = np.unique(rows.text_codes, return_index=True)
        first_rows = rows.numbers[first_indices].tolist()
        numbers = list(map(self._add, rows.texts, first_rows))
        return np.array(numbers)[rows.text_codes]

    def __iter__(self) -> Iterator[tuple[str, Description]]:
        for name, number in self._numbers.items():
            texts = {kind: self._texts[kind][number] for kind in self._kinds}
            yield name, {kind: text for kind, text in texts.items() if text}

    def _add(self, cells: tuple[str, ...], row: int) -> int:
        """A list's rows may leave a text cell empty, but must not disagree."""
        pairs = zip(self._kinds, cells, strict=True)
        texts = {kind: self._text(kind, cell, row) for kind, cell in pairs}
        name = texts[self._grouping] if self._grouping else self._path.stem
        is_new = name not in self._numbers
        number = self._numbers.setdefault(name, len(self._numbers))
        for kind, text in texts.items():
            known = self._texts[kind]
            if is_new:
                known.append(text)
            elif not known[number]:
                known[number] = text
            elif text and text != known[number]:
                cause = (
                    f"the list {name} changes its {kind} from {known[number]} to {text}: "
                    "a list holds one emitter's pulses, so give each its own list"
                )
                raise row_error(self._path, row, cause)
        return number

    def _text(self, kind: str, cell: str, row: int) -> str:
        text = unicodedata.normalize("NFC", cell.strip())
        if "\N{REPLACEMENT CHARACTER}" in text:
            raise row_error(self._path, row, f"its {kind} is not UTF-8: save the file as CSV UTF-8")
        if kind == self._grouping:
            if not text:
                heading = self._columns[kind].heading
                raise row_error(self._path, row, f"the cell under {heading} is empty")
            return text
        # Many lists have the same label and modulations, and then share one string.
        return sys.intern(_snake_case(text) if kind in MODULATION_KINDS else text)


def _snake_case(text: str) -> str:
    """`Dwell-Switch` gives dwell_switch."""
    words = text.lower().replace("-", " ").split()
    return "_".join(words)

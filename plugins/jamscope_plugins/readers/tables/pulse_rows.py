"""A table's rows, one for each pulse, as every reader of tables gives them."""

from collections.abc import Iterable
from pathlib import Path

import attrs
import numpy as np

from jamscope.plugin import JamscopeError

MAX_PULSES = 20_000_000  # a table is held whole, because a list's rows need not be together


@attrs.frozen(eq=False)
class PulseRows:
    """Some rows of a table. Every array is (rows,).

    `numbers` are the rows' own in the file, and `measurements` are by kind, in the units of a pulse
    list. Text repeats from row to row, so `texts` has each distinct set of text cells once, in
    order of appearance, and `text_codes` index it. The cells are in the order of `TEXT_KINDS`.
    """

    numbers: np.ndarray
    measurements: dict[str, np.ndarray]
    texts: list[tuple[str, ...]]
    text_codes: np.ndarray

    def __len__(self) -> int:
        return len(self.numbers)

    def take(self, indices: np.ndarray) -> "PulseRows":
        measurements = {kind: values[indices] for kind, values in self.measurements.items()}
        return PulseRows(self.numbers[indices], measurements, self.texts, self.text_codes[indices])


def join_chunks(path: Path, chunks: Iterable[PulseRows]) -> PulseRows:
    numbers = []
    measurements: dict[str, list[np.ndarray]] = {}
    codes: dict[tuple[str, ...], int] = {}
    text_codes = []
    for chunk in chunks:
        numbers.append(chunk.numbers)
        for kind, values in chunk.measurements.items():
            measurements.setdefault(kind, []).append(values)
        table_codes = np.array([codes.setdefault(cells, len(codes)) for cells in chunk.texts])
        text_codes.append(table_codes[chunk.text_codes])
    if not numbers:
        raise JamscopeError(f"{path} has no pulses under its heading row")
    # Each column's chunks are let go as it is joined, so that the table is never held twice.
    joined = {kind: np.concatenate(measurements.pop(kind)) for kind in list(measurements)}
    return PulseRows(np.concatenate(numbers), joined, list(codes), np.concatenate(text_codes))


def check_pulse_count(path: Path, count: int) -> None:
    if count > MAX_PULSES:
        raise JamscopeError(
            f"{path} has over {MAX_PULSES:,} pulses, the limit for a table: split it"
        )


def row_error(path: Path, number: int, cause: str) -> JamscopeError:
    return JamscopeError(f"{path}, row {number}: {cause}")

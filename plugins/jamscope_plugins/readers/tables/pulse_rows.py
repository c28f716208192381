"""A table's rows, one for each pulse, as every reader of tables gives them."""

from pathlib import Path

import attrs
import numpy as np

from jamscope.plugin import JamscopeError

MAX_PULSES = 20_000_000  # a list is held whole, and a table may be one list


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


def check_pulse_count(path: Path, count: int) -> None:
    if count > MAX_PULSES:
        raise JamscopeError(
            f"{path} has over {MAX_PULSES:,} pulses, the limit for a table: split it"
        )


def row_error(path: Path, number: int, cause: str) -> JamscopeError:
    return JamscopeError(f"{path}, row {number}: {cause}")

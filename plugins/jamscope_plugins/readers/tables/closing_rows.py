"""The totals that a spreadsheet may have under its last pulse."""

import logging
from collections import deque
from pathlib import Path

from jamscope_plugins.readers.tables.sheet import Row, Rows

log = logging.getLogger(__name__)
MOST_CLOSING_ROWS = 8
CLOSING_WORDS = {
    *("total", "totals", "grand total", "sum", "average", "mean", "count", "min", "max"),
    *("avg", "median", "minimum", "maximum", "std", "stdev", "stddev", "std dev"),
    *("summe", "gesamt", "gesamtergebnis", "ergebnis", "mittelwert", "totale", "totaal"),
}


def without_closing_rows(path: Path, rows: Rows) -> Rows:
    """More such rows than a few are a list of that name, and stay."""
    last_rows = deque[Row]()
    for row in rows:
        last_rows.append(row)
        if len(last_rows) > MOST_CLOSING_ROWS + 1:
            yield last_rows.popleft()
    kept = list(last_rows)
    while kept and _is_closing(kept[-1]):
        kept.pop()
    if not kept:
        kept = list(last_rows)
    for number, _ in list(last_rows)[len(kept) :]:
        log.warning("%s, row %d: it sums up the table, and is left out", path, number)
    yield from kept


def _is_closing(row: Row) -> bool:
    _, cells = row
    words = [cell.strip(" :").casefold() for cell in cells if cell.strip()]
    return bool(words) and words[0] in CLOSING_WORDS

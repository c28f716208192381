"""Text for a terminal or a spreadsheet, in which what users wrote stays text."""

import csv
import io
from collections.abc import Iterable

SPACING = "\u200c\u200d\xa0\u3000"  # joiners and spaces that some scripts need
FORMULA_STARTS = ("=", "+", "-", "@")


def printable(text: object) -> str:
    """With its control characters spelt out."""
    plain = str(text)
    return plain if plain.isprintable() else "".join(map(_spelt_out, plain))


def spreadsheet_text(text: str) -> str:
    """For a CSV cell: with an apostrophe before anything that would run as a formula."""
    shown = printable(text)
    if shown != "-" and shown.lstrip().startswith(FORMULA_STARTS):
        return f"'{shown}"
    return shown


def csv_lines(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()


def counted(count: int, noun: str) -> str:
    """Such as "no events", "1 event" or "1,200 events"."""
    number = f"{count:,}" if count else "no"
    return f"{number} {noun}" if count == 1 else f"{number} {noun}s"


def _spelt_out(character: str) -> str:
    if character.isprintable() or character in SPACING:
        return character
    return repr(character).strip("'")

"""Writing files so that a failure loses nothing, and users' text stays text."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from jamscope.errors import JamscopeError


def check_output(path: str | Path, *endings: str) -> None:
    """Before long work. An output replaces only its own kind: `--report *.cf32` must not cost a recording."""
    if Path(path).is_dir() or (Path(path).exists() and Path(path).suffix.lower() not in endings):
        raise JamscopeError(f"{path} exists and is no {endings[0]} file, so it is not replaced: name a new one")
    Path(path).parent.mkdir(parents=True, exist_ok=True)


def check_table(path: str | Path, headings: list[str]) -> None:
    """A CSV file may be the user's pulse table, so only one with our own headings is replaced."""
    check_output(path, ".csv")
    if Path(path).is_file() and Path(path).stat().st_size:
        with Path(path).open(encoding="utf-8-sig", errors="replace") as file:
            if file.readline(1000).strip() != ",".join(headings):
                raise JamscopeError(f"{path} holds another kind of table, so it is not replaced: name a new one")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A hidden file, which takes the name `path` once it is whole and on the disk."""
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)


def inert(text: str) -> str:
    """For a CSV cell. A spreadsheet would run it as a formula, were it not for the apostrophe."""
    shown = plain(text)
    return f"'{shown}" if shown != "-" and shown.lstrip().startswith(("=", "+", "-", "@")) else shown


def plain(text: object) -> str:
    """With its control characters spelt out. The joiners that some scripts need are no such thing."""
    return "".join(
        each if each.isprintable() or each in "\u200c\u200d\xa0\u3000" else repr(each)[1:-1] for each in str(text)
    )

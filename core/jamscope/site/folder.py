"""A monitor's folder: taking it for one monitor alone, and starting a store in it."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from jamscope.io.writing import check_replaceable, check_writable, staging
from jamscope.site import schema
from jamscope.types.errors import JamscopeError

LOCK_NAME = ".monitor-lock"
CLIP_BUDGET = 1_000_000_000  # bytes, at first: the clips of about a thousand events at 8 bits


class Claim:
    """SQLite's own lock on an empty file, which the system lifts however this process ends."""

    def __init__(self, folder: Path) -> None:
        if folder.exists() and not folder.is_dir():
            raise JamscopeError(f"{folder} is a file: name a folder for the store")
        self._store = folder / schema.FILE_NAME
        own_paths = [self._store, folder / LOCK_NAME, folder]
        self._new_paths = [path for path in own_paths if not path.exists()]
        folder.mkdir(parents=True, exist_ok=True)
        check_replaceable(folder / LOCK_NAME)
        check_writable(folder)
        self._lock = sqlite3.connect(folder / LOCK_NAME, timeout=0, isolation_level=None)
        try:
            self._lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE;")
        except sqlite3.DatabaseError as error:
            self.close()
            raise JamscopeError(
                f"another monitor is running on {folder}: stop it, or choose another --out"
            ) from error

    def close(self) -> None:
        self._lock.close()

    def remove_if_new(self) -> None:
        """The store and what was made for it, so that a mistyped command leaves nothing."""
        if self._store not in self._new_paths:
            return
        for path in self._new_paths:
            with suppress(OSError):
                path.rmdir() if path.is_dir() else path.unlink()


def create_store(path: Path, name: str | None) -> None:
    """It is whole before it has its name, so that a kill leaves no half of a store."""
    clips = path.with_name(schema.CLIPS)
    if clips.is_dir() and any(clips.iterdir()):
        raise JamscopeError(
            f"{clips} holds files, and {path} is missing: move them away, or choose another --out"
        )
    name = schema.as_text(path.parent.resolve().name if name is None else name)
    with staging(path.parent) as draft, closing(sqlite3.connect(draft / path.name)) as new:
        new.executescript(f"BEGIN; {schema.TABLES} COMMIT; PRAGMA journal_mode = WAL;")
        with new:
            new.execute("INSERT INTO site VALUES (?, ?)", [name, CLIP_BUDGET])

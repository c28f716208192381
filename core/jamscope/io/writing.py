"""The one way in which jamscope writes.

Whatever it writes is whole or absent. It replaces only files of its own making, and it never writes
through a link, nor over one. An error names the file that could not be written.
"""

import errno
import os
import re
import shutil
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import attrs

from jamscope.types.errors import JamscopeError

DRAFT_PREFIX = ".jamscope-draft-"  # hidden, so that nothing reads what a killed run leaves
HEAD_BYTES = 1024


@attrs.frozen
class FileKind:
    """A kind of output. The pattern `signature` is in the first bytes of each that we write."""

    description: str
    endings: tuple[str, ...]
    signature: bytes

    def matches(self, path: Path) -> bool:
        """An empty file counts too, if it is named like one."""
        with path.open("rb") as file:
            head = file.read(HEAD_BYTES)
        if not head:
            return path.suffix.lower() in self.endings
        return bool(re.search(self.signature, head))


def csv_kind(description: str, headings: Sequence[str]) -> FileKind:
    """A table is ours if its first line is our headings, even once a spreadsheet has saved it."""
    first_line = re.escape(",".join(headings).encode())
    return FileKind(description, (".csv",), rb"\A(\xef\xbb\xbf)?" + first_line + rb"(\r|\n|\Z)")


def check_output(path: Path, kind: FileKind) -> None:
    """Raises unless a file of this kind can be written here. Call it before any long work."""
    check_replaceable(path)
    if path.exists() and not kind.matches(path):
        raise JamscopeError(
            f"{path} is no {kind.description} of jamscope's, so it is not replaced: name a new file"
        )
    with naming(path):
        check_writable(path.parent)


def check_replaceable(path: Path) -> None:
    """Raises unless the path is free, or an ordinary file that may be written."""
    if path.is_symlink():
        raise JamscopeError(f"{path} is a link, so it is not replaced: name another file")
    if path.exists() and not path.is_file():
        raise JamscopeError(f"{path} exists and is no file, so it is not replaced: name a new one")
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))


def check_absent(path: Path) -> None:
    if os.path.lexists(path):
        raise JamscopeError(f"{path} exists already: choose another --out")


def check_writable(folder: Path) -> None:
    """Raises unless files can be made in the folder, once it and its parents have been made."""
    nearest = next(parent for parent in (folder, *folder.parents) if os.path.lexists(parent))
    with naming(folder):
        tempfile.TemporaryFile(dir=nearest).close()


@contextmanager
def writing(path: Path, kind: FileKind) -> Iterator[BinaryIO]:
    """A file that takes the name `path` once it is whole."""
    check_output(path, kind)
    with staging(path.parent, replacing=[path.name]) as draft, creating(draft / path.name) as file:
        yield file


def append(path: Path, kind: FileKind, heading: bytes, lines: bytes) -> None:
    """Adds all of the lines to a text file, or none. A new file starts with the `heading`."""
    check_output(path, kind)
    if not path.exists() or not path.stat().st_size:
        with writing(path, kind) as file:
            file.write(heading + lines)
        return
    with naming(path), path.open("a+b", buffering=0) as log:
        size = log.seek(-1, os.SEEK_END) + 1
        if lines and log.read(1) != b"\n":  # as a power cut or an editor may leave it
            lines = b"\r\n" + lines
        try:
            while lines:
                lines = lines[log.write(lines) :]
        except BaseException:
            log.truncate(size)
            raise


@contextmanager
def staging(folder: Path, replacing: Collection[str] = ()) -> Iterator[Path]:
    """An empty draft folder. If the block ends well, all that it holds moves into `folder`.

    Only the files named in `replacing` may be there already. The folder itself is never replaced,
    since it may be someone's working directory.
    """
    missing = [parent for parent in (folder, *folder.parents) if not os.path.lexists(parent)]
    with naming(folder):
        folder.mkdir(parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(prefix=DRAFT_PREFIX, dir=folder))
    draft = scratch / "new"
    try:
        draft.mkdir()
        yield draft
        _commit(draft, folder, replacing, backup=scratch / "old")
    except OSError as error:
        if error.filename and Path(error.filename).is_relative_to(draft):
            error.filename = str(folder / Path(error.filename).relative_to(draft))
        raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        for unused in (scratch / "old", scratch, *missing):
            with suppress(OSError):  # it is in use, or holds an old file that could not be put back
                unused.rmdir()


@contextmanager
def creating(path: Path) -> Iterator[BinaryIO]:
    """Opens a new file for writing, in a draft folder such as `staging` gives."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            yield file
    except OSError as error:
        error.filename = error.filename or str(path)  # a failed write names no file by itself
        raise


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Any OSError in the block is about this path."""
    try:
        yield
    except OSError as error:
        error.filename = str(path)
        raise


def _commit(draft: Path, folder: Path, replacing: Collection[str], backup: Path) -> None:
    """The last rename is the step that counts. A failure before it undoes the others."""
    names = sorted(path.name for path in draft.iterdir())
    for name in names:
        _prepare(draft / name, folder / name, name in replacing)
    if not names:
        return
    *others, last = names
    backup.mkdir()
    try:
        for name in others:  # copied and not moved, so that no name is ever missing
            if (folder / name).exists():
                shutil.copy2(folder / name, backup / name)
        for name in others:
            (draft / name).replace(folder / name)
        (draft / last).replace(folder / last)
    finally:
        if os.path.lexists(draft / last):
            _undo(others, draft, folder, backup)
        shutil.rmtree(backup)


def _prepare(new: Path, target: Path, may_replace: bool) -> None:
    if may_replace:
        check_replaceable(target)
    else:
        check_absent(target)
    # The files within a data set's folders are too many to wait for, and replace nothing.
    if new.is_file() and not new.is_symlink():
        with naming(target), new.open("ab") as file:
            os.fsync(file.fileno())
    if target.exists():
        shutil.copymode(target, new)  # a private file stays private


def _undo(names: list[str], draft: Path, folder: Path, backup: Path) -> None:
    for name in names:
        if os.path.lexists(draft / name):  # it never moved
            continue
        if (backup / name).exists():
            (backup / name).replace(folder / name)
        else:
            (folder / name).replace(draft / name)

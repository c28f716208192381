"""Finding the recordings among the files and folders that the user names."""

import logging
import mimetypes
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import attrs

from jamscope.contracts.data import Recording, Segmenter
from jamscope.contracts.registry import Registry
from jamscope.io.files import open_recordings, reader_for
from jamscope.io.stream import IQStream
from jamscope.io.text import counted
from jamscope.types.errors import Failure, JamscopeError, NotARecording
from jamscope.types.read_options import ReadOptions
from jamscope.types.sigmf import SIGMF_DATA, SIGMF_META

log = logging.getLogger(__name__)
# Files that lie among recordings and are none, whatever --format says. Python's own table of media
# types knows many more, and unlike the system's it is the same everywhere.
NOTE_ENDINGS = (".md", ".log", ".toml", ".xlsx", ".docx")
CLUTTER_NAMES = ("thumbs.db", "desktop.ini", "readme", "license")
MEDIA_TYPES = mimetypes.MimeTypes()
BARE_BYTES = "application/octet-stream"


class Found(NamedTuple):
    """A recording, the `file` that it was found by, and its `name` in results."""

    file: str
    name: str
    recording: Recording


def each_recording(
    given: Iterable[str | Path], takes: type, options: ReadOptions, registry: Registry
) -> Iterator[Found | Failure]:
    """Those in these files and folders. One that is reached in two ways is given once.

    A folder gives only recordings of the class `takes`. The options' `start` is the first one's.
    """
    first_ways: dict[Path, tuple[str | Path, str]] = {}  # the root and the file of each recording
    later = attrs.evolve(options, start=None)
    count = 0
    for root in given:
        is_folder = os.path.isdir(root)  # noqa: PTH112, as Path raises in a locked folder
        files: Sequence[str | Path] = [root]
        errors: list[OSError] = []
        if is_folder:
            files, errors = _expand(Path(root), takes, options, registry)
        yield from errors
        count_before = count
        for file in map(str, files):
            try:
                recordings = open_recordings(file, later if count else options, registry)
            except (JamscopeError, OSError) as error:
                if is_folder and isinstance(error, NotARecording):
                    log.warning("left out: %s", error)
                else:
                    count += 1
                    yield error
                continue
            for recording in recordings:
                count += 1
                if first_ways.setdefault(_identity(file, recording), (root, file)) != (root, file):
                    continue
                name = file if len(recordings) == 1 else recording.name
                if options.start and count > 1:
                    log.warning("--start is for the first recording, and not for %s", name)
                yield Found(file, name, recording)
        if count == count_before and not errors:
            yield NotARecording(f"the folder {root} holds no recordings")


def find_recordings(
    roots: Iterable[Path], segmenter: Segmenter, options: ReadOptions, registry: Registry
) -> list[tuple[Path, Recording]]:
    """Those that the segmenter can cut, each with its file. A stream is read to its end first."""
    recordings = []
    failures: dict[str, Failure] = {}  # either file of a pair gives the same one
    for found in each_recording(roots, segmenter.takes, options, registry):
        try:
            if not isinstance(found, Found):
                raise found
            recording = found.recording
            if isinstance(recording, IQStream):
                recording = recording.to_its_end()
            segmenter.check(recording)
            recordings.append((Path(found.file), recording))
        except (JamscopeError, OSError) as error:
            failures.setdefault(str(error), error)
    for failure in failures.values():
        if not (recordings and options.on_failure):
            raise failure
        options.on_failure(failure)
    return recordings


def _identity(file: str, recording: Recording) -> Path:
    """Either file of a pair gives a recording that is named after the one with the samples."""
    return Path(recording.name if Path(recording.name).is_file() else file).absolute()


def _expand(
    folder: Path, takes: type, options: ReadOptions, registry: Registry
) -> tuple[list[Path], list[OSError]]:
    """Those of its files that may hold recordings of the class `takes`, and what cannot be read."""
    files: list[Path] = []
    strays: list[Path] = []
    errors: list[OSError] = []
    skipped = frozenset([options.output.resolve()] if options.output else [])
    for path in _files_in(folder, skipped - {folder.resolve()}, errors.append):
        try:
            if path.suffix != SIGMF_META or not path.with_suffix(SIGMF_DATA).is_file():
                (files if _may_hold(path, takes, options, registry) else strays).append(path)
        except OSError as error:
            errors.append(error)
    if strays:
        log.warning(
            "left out %s of no format for this model, such as %s (see --format)",
            counted(len(strays), "file"),
            min(strays),
        )
    return files, errors


def _may_hold(path: Path, takes: type, options: ReadOptions, registry: Registry) -> bool:
    if path.suffix.lower() in NOTE_ENDINGS or path.name.lower() in CLUTTER_NAMES:
        return False
    media_type, compression = MEDIA_TYPES.guess_type(path.name.lower())
    if compression or media_type not in (None, BARE_BYTES):
        options = attrs.evolve(options, format=None)
    reader = reader_for(path, options, registry)
    if reader is None:
        return False
    return reader.gives is None or issubclass(reader.gives, takes)


def _files_in(
    path: Path, skipped: frozenset[Path], on_error: Callable[[OSError], None]
) -> Iterator[Path]:
    """All but the hidden, through links too, but not back up or into a `skipped` folder."""
    try:
        if path.is_file():
            yield path
        elif path.is_dir() and path.resolve() not in skipped:
            visited = skipped | {path.resolve()}
            for entry in sorted(path.iterdir()):
                if not entry.name.startswith("."):
                    yield from _files_in(entry, visited, on_error)
    except OSError as error:
        on_error(error)

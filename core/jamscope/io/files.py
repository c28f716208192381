"""Opening a file with whichever reader accepts it, and finding the recordings in a folder."""

import itertools
import logging
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import attrs

from jamscope.contracts.data import Reader, Recording, Segmenter
from jamscope.contracts.registry import Registry
from jamscope.io.placing import placed
from jamscope.io.stream import IQStream
from jamscope.types.errors import Failure, JamscopeError, NotARecording, suggest
from jamscope.types.read_options import ReadOptions
from jamscope.types.sigmf import SIGMF_DATA, SIGMF_META

log = logging.getLogger(__name__)
STANDARD_INPUT = "-"
# Files that lie among recordings and are none, whatever --format says.
NOTE_ENDINGS = (".txt", ".md", ".json", ".log", ".html", ".toml", ".py")
DOCUMENT_ENDINGS = (".png", ".jpg", ".pdf", ".xlsx", ".docx")
CLUTTER_NAMES = ("thumbs.db", "desktop.ini", "readme", "license")
USUAL_FORMATS = 5  # the first of each reader's, which a message suggests


def is_stream(file: str | Path) -> bool:
    return str(file) == STANDARD_INPUT or Path(file).is_fifo()


def open_recording(file: str | Path, options: ReadOptions, registry: Registry) -> Recording:
    """Of a file that holds one."""
    recordings = open_recordings(file, options, registry)
    if len(recordings) > 1:
        raise JamscopeError(
            f"{file} holds {len(recordings)} recordings: "
            "use Recognizer.scans, which takes each in turn"
        )
    return recordings[0]


def open_recordings(file: str | Path, options: ReadOptions, registry: Registry) -> list[Recording]:
    path = Path(file)
    if not (is_stream(file) or path.is_file()):
        if path.is_dir():
            raise JamscopeError(f"{path} is a folder: name the recordings in it")
        cause = "is not a file" if path.exists() else "does not exist"
        raise JamscopeError(f"{path} {cause}: check the path")
    reader = _reader_for(path, options, registry)
    if reader is None:
        usual = [each.cls.formats[:USUAL_FORMATS] for each in registry.all("reader")]
        formats = ", ".join(itertools.chain.from_iterable(usual))
        raise JamscopeError(
            f"{path}: its name gives no known format: pass --format, such as {formats}"
        )
    opened = reader.open(path, options)
    _note_unused(path, reader, options)
    recordings = opened if isinstance(opened, list) else [opened]
    later = attrs.evolve(options, start=None)  # which is only the first recording's
    return [
        placed(recording, later if number else options)
        for number, recording in enumerate(recordings)
    ]


class Found(NamedTuple):
    """A recording, the `file` that it was found by, and its `name` in results."""

    file: str
    name: str
    recording: Recording


def each_recording(
    given: Iterable[str | Path], takes: type, options: ReadOptions, registry: Registry
) -> Iterator[Found | Failure]:
    """Those in these files and folders, each once, even if both files of a pair are named.

    A folder gives only recordings of the class `takes`. The options' `start` is the first one's.
    """
    first_files: dict[str, str] = {}  # by the recording's name
    later = attrs.evolve(options, start=None)
    count = 0
    for root in given:
        is_folder = Path(root).is_dir()
        count_before = count
        files = _expand(Path(root), takes, options, registry) if is_folder else [root]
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
                if first_files.setdefault(recording.name, file) != file:
                    continue
                name = file if len(recordings) == 1 else recording.name
                if options.start and count > 1:
                    log.warning("--start is for the first recording, and not for %s", name)
                yield Found(file, name, recording)
        if count == count_before:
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


def _expand(folder: Path, takes: type, options: ReadOptions, registry: Registry) -> list[Path]:
    """Those of its files that may hold recordings of the class `takes`."""
    files: list[Path] = []
    strays: list[Path] = []
    for path in _files_in(folder):
        if path.suffix != SIGMF_META or not path.with_suffix(SIGMF_DATA).is_file():
            (files if _may_hold(path, takes, options, registry) else strays).append(path)
    if strays:
        log.warning(
            "left out %d files of no format for this model, such as %s (see --format)",
            len(strays),
            min(strays),
        )
    return files


def _formats(registry: Registry) -> list[str]:
    names = [name for reader in registry.all("reader") for name in reader.cls.formats]
    return list(dict.fromkeys(names))


def _reader_for(path: Path, options: ReadOptions, registry: Registry) -> Reader | None:
    if options.format and options.format not in _formats(registry):
        hint = suggest(options.format, _formats(registry))
        raise JamscopeError(f"--format {options.format} is not a format; {hint}")
    readers: list[Reader] = [component.cls() for component in registry.all("reader")]
    # --format is only for a file that does not name its own.
    by_name = [attrs.evolve(options, format=None)] if path.is_file() else []
    for tried in (*by_name, options):
        for reader in readers:
            if reader.accepts(path, tried):
                return reader
    return None


def note_unread(options: ReadOptions) -> None:
    """For a command that simulates, and so reads no file."""
    for option in _given(options):
        log.warning("--%s is for recordings, and is not used in simulation", option)


def _given(options: ReadOptions) -> list[str]:
    values = attrs.asdict(attrs.evolve(options, on_failure=None), recurse=False)
    return [option for option, value in values.items() if value not in (None, {})]


def _note_unused(path: Path, reader: Reader, options: ReadOptions) -> None:
    for option in _given(options):
        if option in reader.ignores:
            log.warning("--%s does not apply to %s, and is not used", option, path)


def _may_hold(path: Path, takes: type, options: ReadOptions, registry: Registry) -> bool:
    if path.suffix.lower() in NOTE_ENDINGS + DOCUMENT_ENDINGS or path.name.lower() in CLUTTER_NAMES:
        return False
    reader = _reader_for(path, options, registry)
    if reader is None:
        return False
    return reader.gives is None or issubclass(reader.gives, takes)


def _files_in(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """All but the hidden, through links too, unless they lead back up."""
    visited = above | {folder.resolve()}
    for path in sorted(folder.iterdir()):
        if path.name.startswith("."):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and path.resolve() not in visited:
            yield from _files_in(path, visited)

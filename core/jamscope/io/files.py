"""Opening a file with whichever reader accepts it, and finding the recordings in a folder."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path

import attrs

from jamscope.contracts.data import Reader, Recording, Segmenter
from jamscope.contracts.registry import Registry
from jamscope.io.placing import placed
from jamscope.types.errors import JamscopeError, suggest
from jamscope.types.read_options import ReadOptions

log = logging.getLogger(__name__)
STANDARD_INPUT = "-"
# Files that lie among recordings and are none, whatever --format says.
NOTE_ENDINGS = (".txt", ".md", ".json", ".log", ".html", ".toml", ".py")
DOCUMENT_ENDINGS = (".png", ".jpg", ".pdf", ".xlsx", ".docx")
CLUTTER_NAMES = ("thumbs.db", "desktop.ini", "readme", "license")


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
        formats = ", ".join(_formats(registry))
        raise JamscopeError(
            f"{path}: its name gives no known format: pass --format, with one of {formats}"
        )
    opened = reader.open(path, options)
    recordings = opened if isinstance(opened, list) else [opened]
    later = attrs.evolve(options, start=None)  # which is only the first recording's
    return [
        placed(recording, later if number else options)
        for number, recording in enumerate(recordings)
    ]


def expand(root: Path, takes: type, options: ReadOptions, registry: Registry) -> list[Path]:
    """A file, or those of a folder's files that may hold recordings of the class `takes`."""
    if not root.is_dir():
        return [root]
    files: list[Path] = []
    strays: list[Path] = []
    for path in _files_in(root):
        (files if _may_hold(path, takes, options, registry) else strays).append(path)
    if strays:
        log.warning(
            "left out %d files of no format for this model, such as %s (see --format)",
            len(strays),
            min(strays),
        )
    return files


def find_recordings(
    roots: Iterable[Path], segmenter: Segmenter, options: ReadOptions, registry: Registry
) -> list[tuple[Path, Recording]]:
    """Those in these files and folders, each once, with the file that it was found by."""
    found: dict[str, tuple[Path, Recording]] = {}
    failures: dict[str, Exception] = {}
    for root in roots:
        for path in expand(root, segmenter.takes, options, registry):
            try:
                for recording in open_recordings(path, options, registry):
                    segmenter.check(recording)
                    # Either file of a SigMF pair gives the same recording, or the same error.
                    found.setdefault(recording.name, (path, recording))
            except (JamscopeError, OSError) as error:
                failures.setdefault(str(error), error)
    for failure in failures.values():
        if not (found and options.on_failure):
            raise failure
        options.on_failure(failure)
    return list(found.values())


def _formats(registry: Registry) -> list[str]:
    names = [name for reader in registry.all("reader") for name in reader.cls.formats]
    return list(dict.fromkeys(names))


def _reader_for(path: Path, options: ReadOptions, registry: Registry) -> Reader | None:
    if options.format and options.format not in _formats(registry):
        hint = suggest(options.format, _formats(registry))
        raise JamscopeError(f"--format {options.format} is not a format; {hint}")
    for component in registry.all("reader"):
        reader: Reader = component.cls()
        if reader.accepts(path, options):
            return reader
    return None


def _may_hold(path: Path, takes: type, options: ReadOptions, registry: Registry) -> bool:
    if path.suffix.lower() in NOTE_ENDINGS + DOCUMENT_ENDINGS or path.name.lower() in CLUTTER_NAMES:
        return False
    by_name = _reader_for(path, attrs.evolve(options, format=None), registry)
    reader = by_name or _reader_for(path, options, registry)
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

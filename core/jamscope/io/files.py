"""Opening a file with whichever reader accepts it."""

import itertools
import logging
from pathlib import Path

import attrs

from jamscope.contracts.data import Reader, Recording
from jamscope.contracts.registry import Registry
from jamscope.io.placing import placed
from jamscope.types.blame import blame
from jamscope.types.errors import Failure, JamscopeError, describe, suggest
from jamscope.types.read_options import ReadOptions

log = logging.getLogger(__name__)
STANDARD_INPUT = "-"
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
    reader = reader_for(path, options, registry)
    if reader is None and is_stream(file):
        raise JamscopeError(
            f"{path} is a stream, which can carry only bare samples or CSV: save it to a file"
        )
    if reader is None:
        usual = [known.cls.formats[:USUAL_FORMATS] for known in registry.all("reader")]
        formats = ", ".join(itertools.chain.from_iterable(usual))
        raise JamscopeError(
            f"{path}: its name gives no known format: pass --format, such as {formats}"
        )
    try:
        opened = reader.open(path, options)
    except Exception as error:
        if isinstance(error, Failure) or not blame(error):
            raise
        raise JamscopeError(f"{path}: {describe(error)}") from error  # the other files go on
    _note_unused(path, reader, options)
    recordings = opened if isinstance(opened, list) else [opened]
    later = attrs.evolve(options, start=None)  # which is only the first recording's
    return [
        placed(recording, later if number else options)
        for number, recording in enumerate(recordings)
    ]


def _formats(registry: Registry) -> list[str]:
    names = [name for reader in registry.all("reader") for name in reader.cls.formats]
    return list(dict.fromkeys(names))


def reader_for(path: Path, options: ReadOptions, registry: Registry) -> Reader | None:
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
    values = attrs.asdict(attrs.evolve(options, on_failure=None, output=None), recurse=False)
    return [option for option, value in values.items() if value not in (None, {})]


def _note_unused(path: Path, reader: Reader, options: ReadOptions) -> None:
    for option in _given(options):
        if option in reader.ignores:
            log.warning("--%s does not apply to %s, and is not used", option, path)

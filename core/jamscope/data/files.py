"""Opening a file with whichever reader accepts it."""

import logging
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import attrs

from jamscope.errors import JamscopeError, suggest
from jamscope.protocols import Reader, Recording, Scenario
from jamscope.registry import Registry

log = logging.getLogger(__name__)
NOTES = (".txt", ".md", ".json", ".log", ".png", ".jpg", ".pdf", ".html", ".xlsx", ".docx", ".toml", ".py")
CLUTTER = ("thumbs.db", "desktop.ini", "readme", "license")  # like NOTES, no recordings, whatever --format says


def _lower(name: str | None) -> str | None:
    return name and name.lower()


@attrs.frozen
class ReadOptions:
    """What the user says about a file. It wins over what the file says about itself."""

    rate: float | None = None
    format: str | None = attrs.field(default=None, converter=_lower)
    channel: int | None = None
    columns: Mapping[str, str] = attrs.field(factory=dict)  # a table's heading → what it is, such as toa_ns
    variable: str | None = None  # of a file that holds several arrays
    on_failure: Callable[[Exception], None] | None = None  # is told of a bad file among many, instead of raising


def reader_for(path: Path, options: ReadOptions, registry: Registry) -> Reader | None:
    readers: list[Reader] = [each.cls() for each in registry.all("reader")]
    formats = {name for reader in readers for name in reader.formats}
    if options.format and options.format not in formats:
        raise JamscopeError(f"--format {options.format} is not a format; {suggest(options.format, formats)}")
    return next((reader for reader in readers if reader.accepts(path, options)), None)


def open_recording(file: str | Path, options: ReadOptions, registry: Registry) -> Recording:
    first, *others = open_recordings(file, options, registry)
    if others:
        raise JamscopeError(
            f"{file} holds {len(others) + 1} recordings: use Recognizer.scans, which takes each in turn"
        )
    return first


def open_recordings(file: str | Path, options: ReadOptions, registry: Registry) -> list[Recording]:
    """`-` is standard input."""
    path = Path(file)
    if not (str(file) == "-" or path.is_file() or path.is_fifo()):
        cause = "is a folder: name the recordings in it" if path.is_dir() else "is not a file: check the path"
        raise JamscopeError(f"{path} {cause if path.exists() else 'does not exist: check the path'}")
    if reader := reader_for(path, options, registry):
        opened = reader.open(path, options)
        return opened if isinstance(opened, list) else [opened]
    formats = ", ".join(dict.fromkeys(name for each in registry.all("reader") for name in each.cls.formats))
    raise JamscopeError(f"{path}: its name gives no known format: pass --format, with one of {formats}")


def expand(root: Path, scenario: Scenario | None, options: ReadOptions, registry: Registry) -> list[Path]:
    """A file, or a folder's files that may be recordings of the scenario's kind."""
    if not root.is_dir():
        return [root]

    def fits(path: Path) -> bool:
        if path.suffix.lower() in NOTES or path.name.lower() in CLUTTER:
            return False
        reader = reader_for(path, attrs.evolve(options, format=None), registry) or reader_for(path, options, registry)
        return bool(reader) and issubclass(getattr(reader, "gives", takes), takes)

    takes, every = getattr(scenario, "takes", object), list(_files(root))
    files = list(filter(fits, every))
    if strays := sorted(set(every) - set(files)):
        log.warning("left out %d files of no format for this model, such as %s (see --format)", len(strays), strays[0])
    return files


def _files(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """All but the hidden, through links too, unless they lead back up."""
    for path in sorted(each for each in folder.iterdir() if not each.name.startswith(".")):
        if path.is_file():
            yield path
        elif path.is_dir() and path.resolve() not in above | {folder.resolve()}:
            yield from _files(path, above | {folder.resolve()})

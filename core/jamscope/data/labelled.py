"""The user's own labelled examples: what `--data` points at."""

import itertools
import logging
from collections.abc import Iterator
from pathlib import Path

import attrs

from jamscope.data.files import ReadOptions, open_recording, reader_for
from jamscope.errors import JamscopeError
from jamscope.progress import track
from jamscope.protocols import Example, Recording, Scenario
from jamscope.registry import Registry

log = logging.getLogger(__name__)
NOTES = (".txt", ".md", ".json", ".log", ".png", ".pdf", ".html")  # no recordings, whatever --format says


@attrs.frozen
class Labelled:
    """A span of a recording, and its label."""

    recording: Recording
    span: range
    label: str

    def examples(self, scenario: Scenario) -> Iterator[Example]:
        return (example.labelled(self.label) for example in scenario.cut(self.recording, self.span))


def find_labelled(data: str | Path, scenario: Scenario, options: ReadOptions, registry: Registry) -> list[Labelled]:
    """A recording's own labelled spans; or where it has none, all of it under its subfolder's name."""
    root = Path(data)
    files = [root]
    if root.is_dir():
        every = list(_files(root))
        files = [path for path in every if path.suffix.lower() not in NOTES and reader_for(path, options, registry)]
        if strays := sorted(set(every) - set(files)):
            log.warning("left out %d files of no known format, such as %s (see --format)", len(strays), strays[0])
    found: list[Labelled] = []
    seen = set()
    for path in files:
        recording = open_recording(path, options, registry)
        if recording.name in seen:  # the other file of a pair
            continue
        seen.add(recording.name)
        scenario.check(recording)
        by_folder = [(range(len(recording)), folder) for folder in path.relative_to(root).parts[:-1][:1]]
        if not (spans := _apart(recording) or by_folder):
            log.warning("%s has no label, and is left out", path)
        found += [Labelled(recording, span, label) for span, label in spans]
    if not found:
        raise JamscopeError(
            f"{root} holds no labelled recordings: give a folder with a subfolder for each label, "
            "SigMF recordings whose annotations have core:label, or a pulse table with a label column"
        )
    return found


def _files(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """All but the hidden, through links too, unless they lead back up."""
    for path in sorted(each for each in folder.iterdir() if not each.name.startswith(".")):
        if path.is_file():
            yield path
        elif path.is_dir() and path.resolve() not in above | {folder.resolve()}:
            yield from _files(path, above | {folder.resolve()})


def _apart(recording: Recording) -> list[tuple[range, str]]:
    spans = sorted(recording.labelled, key=lambda each: each[0].start)
    for (first, one), (second, other) in itertools.pairwise(spans):
        if second.start < first.stop and one != other:
            raise JamscopeError(
                f"{recording.name}: {one} and {other} overlap from sample {second.start:,}, and a window has one "
                f"label: label that span {one}+{other}, or remove one"
            )
    return spans


def read_all(spans: list[Labelled], scenario: Scenario) -> Iterator[Example]:
    examples = (example for each in spans for example in each.examples(scenario))
    return track(examples, "reading", sum(len(each.span) for each in spans), len)

"""The user's own labelled examples: what `--data` points at."""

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
        shown = (path for path in root.rglob("*") if not any(p.startswith(".") for p in path.relative_to(root).parts))
        every = sorted(path for path in shown if path.is_file())
        files = [path for path in every if reader_for(path, options, registry)]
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
        if not (spans := recording.labelled or by_folder):
            log.warning("%s has no label, and is left out", path)
        found += [Labelled(recording, span, label) for span, label in spans]
    if not found:
        raise JamscopeError(
            f"{root} holds no labelled recordings: give a folder with a subfolder for each label, "
            "SigMF recordings whose annotations have core:label, or a pulse table with a label column"
        )
    return found


def read_all(spans: list[Labelled], scenario: Scenario) -> Iterator[Example]:
    examples = (example for each in spans for example in each.examples(scenario))
    return track(examples, "reading", sum(len(each.span) for each in spans), len)

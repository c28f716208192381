"""The user's own labelled examples: what `--data` points at."""

import bisect
import itertools
import logging
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path

import attrs

from jamscope.config.pipeline import UNKNOWN
from jamscope.data.files import ReadOptions, expand, open_recordings
from jamscope.errors import JamscopeError
from jamscope.iq.events import NOISE_FLOOR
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
    root, found, predicted, used = Path(data), list[Labelled](), 0, set[object]()
    for path, recording in find_recordings([root], scenario, options, registry):
        stored = getattr(recording, "source", None)
        if (samples := (stored.data.resolve(), stored.member) if stored else recording.name) in used:
            log.warning("%s is a link to samples that are there already, and is left out", path)
            continue
        by_folder = [(range(len(recording)), folder) for folder in path.relative_to(root).parts[:-1][:1]]
        try:
            spans = _apart(recording) + (guesses := _uncontested(recording)) or by_folder
        except JamscopeError as error:
            if not (options.on_failure and root.is_dir()):
                raise
            options.on_failure(error)
            continue
        if by_folder and (others := {label for _, label in guesses} - {by_folder[0][1], UNKNOWN}):
            log.warning(
                "%s counts as %s, which jamscope predicted, not by its folder: if wrong, correct its core:label",
                path,
                min(others),
            )
        if not spans:
            log.warning("%s has no label, and is left out", path)
        used |= {samples} if spans else set()
        # macOS stores a folder's name with its accents apart.
        found += [Labelled(recording, span, unicodedata.normalize("NFC", label)) for span, label in spans]
        predicted += len(guesses)
    if predicted:
        log.warning("%d of the %d labelled spans are jamscope's own predictions: check them", predicted, len(found))
    if not found:
        raise JamscopeError(
            f"{root} holds no labelled recordings: give a folder with a subfolder for each label, "
            "SigMF recordings whose annotations have core:label, or a pulse table with a label column"
        )
    return found


def find_recordings(
    paths: Iterable[Path], scenario: Scenario, options: ReadOptions, registry: Registry
) -> list[tuple[Path, Recording]]:
    """Those in these files and folders, each once, with the file that it was found by."""
    found: dict[str, tuple[Path, Recording]] = {}
    failures: dict[str, Exception] = {}
    for path in (each for root in paths for each in expand(root, scenario, options, registry)):
        try:
            for recording in open_recordings(path, options, registry):
                scenario.check(recording)
                found.setdefault(recording.name, (path, recording))  # either file of a pair gives the same
        except (JamscopeError, OSError) as error:
            failures.setdefault(str(error), error)
    for failure in failures.values():
        if not (found and options.on_failure):
            raise failure
        options.on_failure(failure)
    return list(found.values())


def _apart(recording: Recording) -> list[tuple[range, str]]:
    spans = sorted(recording.labelled, key=lambda each: each[0].start)
    first, one = range(0), ""  # the span that reaches furthest so far
    for second, other in spans:
        if second.start < first.stop and one != other:
            raise JamscopeError(
                f"{recording.name}: {one} and {other} overlap from sample {second.start:,}, and a window has one "
                f"label: label that span {one}+{other}, or remove one"
            )
        if second.stop > first.stop:
            first, one = second, other
    return spans


def _uncontested(recording: Recording) -> list[tuple[range, str]]:
    """jamscope's own predictions, where no other label says anything."""
    own, kept = sorted(recording.labelled, key=lambda each: each[0].start), list[tuple[range, str]]()
    starts, reach = [span.start for span, _ in own], list(itertools.accumulate((span.stop for span, _ in own), max))
    for span, label in getattr(recording, "predicted", ()):
        start, before = max(span.start, kept[-1][0].stop if kept else 0), bisect.bisect_left(starts, span.stop)
        if label != NOISE_FLOOR and start < span.stop and not (before and reach[before - 1] > start):
            kept.append((range(start, span.stop), label))
    return kept


def read_all(spans: list[Labelled], scenario: Scenario) -> Iterator[Example]:
    examples = (example for each in spans for example in each.examples(scenario))
    return track(examples, "reading", sum(len(each.span) for each in spans), len)

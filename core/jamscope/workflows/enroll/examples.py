"""Which parts of the user's files are examples of a type that is being enrolled."""

import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import attrs

from jamscope.contracts.data import Example, Recording
from jamscope.io.files import find_recordings
from jamscope.io.labelled import LabelledSpan, label_folder, normalised, read_all
from jamscope.io.text import counted
from jamscope.model.model import Model
from jamscope.types.errors import JamscopeError
from jamscope.types.labels import CLEAR, UNKNOWN
from jamscope.types.read_options import ReadOptions

log = logging.getLogger(__name__)
GROUP = re.compile(r"group_\d+")  # as `discover` labels what it could not name
MOST_NAMED = 10  # labels in one message


def recorded_examples(
    model: Model, label: str, files: Sequence[str | Path], options: ReadOptions, force: bool
) -> Iterator[Example]:
    """What is labelled `label`, or else unknown, or not at all.

    Where all have one other label, `force` takes them under the new name.
    """
    segmenter = model.pipeline.segmenter
    roots = [Path(file) for file in files]
    label_roots = [root for root in roots if _has_label_folders(root, model, label)]
    spans = []
    others: list[LabelledSpan] = []
    for path, recording in find_recordings(roots, segmenter, options, model.config.registry):
        folders = (label_folder(path, root) for root in label_roots if path.is_relative_to(root))
        labelled = _labelled(recording, next(folders, None))
        wanted = _spans_for(label, labelled, recording.name)
        spans += [LabelledSpan(recording, span, label) for span in wanted]
        if not wanted:
            others += [LabelledSpan(recording, span, name) for span, name in labelled]
    names = sorted({other.label for other in others})
    listed = ", ".join(names[:MOST_NAMED])
    may_rename = not spans and len(set(names) - {CLEAR}) == 1
    if may_rename and force:
        log.warning("what is labelled %s is taken as %s", listed, label)
        spans = [attrs.evolve(other, label=label) for other in others if other.label != CLEAR]
    elif not spans:
        remedy = ", or pass --force to take them as they are" if may_rename else ""
        raise JamscopeError(
            f"the recordings are labelled {listed}, and none {label} or {UNKNOWN}: "
            f"label the examples {label}{remedy}"
        )
    elif others:
        count = len({other.recording.name for other in others})
        log.warning("left out %s labelled %s", counted(count, "recording"), listed)
    return read_all(spans, segmenter)


def _has_label_folders(root: Path, model: Model, label: str) -> bool:
    """Its subfolders are labels if any is named as one. Otherwise they may be days or sites."""
    if not root.is_dir():
        return False
    simulated = [signal.name for signal in model.pipeline.unknown]
    labels = {name.casefold() for name in (label, CLEAR, *model.labels, *simulated)}
    folders = [normalised(path.name) for path in root.iterdir() if path.is_dir()]
    return any(name.casefold() in labels for name in folders)


def _labelled(recording: Recording, folder: str | None) -> list[tuple[range, str]]:
    """The user's own labels come first, then the folder's, and then jamscope's predictions."""
    whole = range(len(recording))
    own = [(span, normalised(name)) for span, name in recording.labelled]
    if any(name != CLEAR for _, name in own):
        return own
    if folder:
        return [(whole, folder)]
    unlabelled = recording.predicted or [(whole, UNKNOWN)]
    clear = [span for span, _ in own]
    return [(part, name) for span, name in unlabelled for part in _without(span, clear)] or own


def _without(span: range, holes: Sequence[range]) -> Iterator[range]:
    """`holes` are in the order of their starts."""
    start = span.start
    for hole in holes:
        if part := range(start, min(hole.start, span.stop)):
            yield part
        start = max(start, hole.stop)
    if start < span.stop:
        yield range(start, span.stop)


def _spans_for(label: str, labelled: list[tuple[range, str]], recording_name: str) -> list[range]:
    if own := [span for span, name in labelled if name.casefold() == label.casefold()]:
        return own
    groups = sorted({name for _, name in labelled if GROUP.fullmatch(name)})
    if len(groups) > 1:
        raise JamscopeError(
            f"{recording_name} has several groups, {', '.join(groups[:MOST_NAMED])}: "
            f"label the examples {label}"
        )
    return [span for span, name in labelled if name in (UNKNOWN, *groups)]

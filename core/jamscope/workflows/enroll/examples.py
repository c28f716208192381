"""Which parts of the user's files are examples of a type that is being enrolled."""

import logging
import re
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path

import attrs

from jamscope.contracts.data import Example, Recording
from jamscope.io.folders import find_recordings
from jamscope.io.labelled import LabelledSpan, label_folder, normalised, read_all
from jamscope.io.text import counted
from jamscope.model.model import Model
from jamscope.types.errors import JamscopeError
from jamscope.types.labels import CLEAR, NOISE_FLOOR, UNKNOWN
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
    known_names = _label_names(model, label)
    spans = []
    others: list[LabelledSpan] = []
    groups: dict[Path, set[str]] = {root: set() for root in roots}
    for path, recording in find_recordings(roots, segmenter, options, model.config.registry):
        root = next(parent for parent in (path, *path.parents) if parent in groups)
        labelled = _labelled(recording, _folder_label(path, root, known_names))
        groups[root].update(name for _, name in labelled if GROUP.fullmatch(name))
        wanted = _spans_for(label, labelled)
        spans += [LabelledSpan(recording, span, label) for span in wanted]
        if not wanted:
            others += [LabelledSpan(recording, span, name) for span, name in labelled]
    _refuse_several(groups)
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


def _label_names(model: Model, label: str) -> set[str]:
    simulated = [signal.name for signal in model.pipeline.unknown]
    return {name.casefold() for name in (label, CLEAR, *model.labels, *simulated)}


def _folder_label(path: Path, root: Path, label_names: set[str]) -> str | None:
    """The nearest folder that is named as a label. Others may be days or sites.

    A subfolder of the `root` is a label too, whatever its name, if it lies beside such a folder.
    """
    folders = path.parents[: max(len(path.relative_to(root).parts), 1)]
    for folder in folders:
        if normalised(folder.name).casefold() in label_names:
            return normalised(folder.name)
    subfolder = label_folder(path, root)
    has_labels = subfolder and any((root / name).is_dir() for name in label_names)
    return subfolder if has_labels else None


def _labelled(recording: Recording, folder: str | None) -> list[tuple[range, str]]:
    """The user's own labels come first, then the folder's, and then jamscope's predictions.

    Where the user has marked only what is `clear`, the rest is still labelled by those.
    """
    whole = range(len(recording))
    own = [(span, normalised(name)) for span, name in recording.labelled]
    if any(name != CLEAR for _, name in own):
        return own
    if folder:
        return [*own, (whole, folder)]
    return [*own, *(recording.predicted or [(whole, UNKNOWN)])]


def _spans_for(label: str, labelled: list[tuple[range, str]]) -> list[range]:
    """Those with the label, or else with none, less all that has another."""
    own = [span for span, name in labelled if name.casefold() == label.casefold()]
    unnamed = [span for span, name in labelled if _is_unnamed(name)]
    foreign = [
        span
        for span, name in labelled
        if name.casefold() not in (label.casefold(), NOISE_FLOOR) and not _is_unnamed(name)
    ]
    return list(_without(_in_order(own or unnamed), _in_order(foreign)))


def _is_unnamed(name: str) -> bool:
    return name == UNKNOWN or GROUP.fullmatch(name) is not None


def _in_order(spans: list[range]) -> list[range]:
    return sorted(spans, key=lambda span: span.start)


def _without(spans: list[range], holes: list[range]) -> Iterator[range]:
    """The parts of the spans that lie in no hole, each once."""
    ahead = deque(holes)
    position = 0  # all before it is given already, or lies in a hole
    for span in spans:
        position = max(position, span.start)
        while ahead and ahead[0].start < span.stop:
            hole = ahead.popleft()
            if position < hole.start:
                yield range(position, hole.start)
            position = max(position, hole.stop)
        if position < span.stop:
            yield range(position, span.stop)
            position = span.stop


def _refuse_several(groups: dict[Path, set[str]]) -> None:
    for root, names in groups.items():
        if len(names) > 1:
            listed = ", ".join(sorted(names)[:MOST_NAMED])
            raise JamscopeError(f"{root} has several groups, {listed}: name those that you mean")

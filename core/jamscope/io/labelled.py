"""The user's own labelled examples: what `--data` points at."""

import bisect
import logging
import unicodedata
from collections.abc import Hashable, Iterator
from pathlib import Path

import attrs

from jamscope.contracts.data import Example, Recording, Segmenter
from jamscope.contracts.registry import Registry
from jamscope.io.folders import find_recordings
from jamscope.io.progress import track
from jamscope.types.errors import JamscopeError
from jamscope.types.example_array import ExampleArray
from jamscope.types.labels import NOISE_FLOOR
from jamscope.types.read_options import ReadOptions

log = logging.getLogger(__name__)


def normalised(label: str) -> str:
    """With one form for accents: macOS stores a folder's name with them apart from the letters."""
    return unicodedata.normalize("NFC", label)


@attrs.frozen
class LabelledSpan:
    recording: Recording
    span: range
    label: str = attrs.field(converter=normalised)

    def examples(self, segmenter: Segmenter) -> Iterator[Example]:
        for example in segmenter.cut(self.recording, self.span):
            yield example.labelled(self.label)


def find_labelled(
    data: str | Path,
    segmenter: Segmenter,
    options: ReadOptions,
    registry: Registry,
    *,
    predictions: bool = False,
) -> list[LabelledSpan]:
    """Each recording's labelled spans; where it has none, all of it under its subfolder's name.

    jamscope's own `predictions` count only if asked for, and only where the user has said nothing.
    """
    root = Path(data)
    found: list[LabelledSpan] = []
    prediction_count = 0
    used: set[Hashable] = set()
    for path, recording in find_recordings([root], segmenter, options, registry):
        samples = _identity(recording)
        if samples in used:
            log.warning("%s is a link to samples that are there already, and is left out", path)
            continue
        try:
            spans = _own_spans(recording)
        except JamscopeError as error:
            if not (options.on_failure and root.is_dir()):
                raise
            options.on_failure(error)
            continue
        if folder := label_folder(path, root):
            spans = spans or [LabelledSpan(recording, span, folder) for span in _wholes(recording)]
        elif predictions:
            predicted = _uncontested(recording)
            spans += predicted
            prediction_count += len(predicted)
        if spans:
            used.add(samples)
            found += spans
        elif recording.predicted and not predictions:
            log.warning("%s has only jamscope's own predictions, and is left out", path)
        else:
            log.warning("%s has no label, and is left out", path)
    if prediction_count:
        log.warning(
            "%d of the %d labelled spans are jamscope's own predictions: check them",
            prediction_count,
            len(found),
        )
    if not found:
        raise JamscopeError(
            f"{root} holds no labelled recordings: give a folder with a subfolder for each label, "
            "SigMF recordings with a core:label of your own, an array file with labels in y, "
            "or a pulse table with a label column"
        )
    return found


def label_folder(path: Path, root: Path) -> str | None:
    """The name of the `root`'s subfolder that the file lies in."""
    subfolders = path.relative_to(root).parts[:-1]
    return normalised(subfolders[0]) if subfolders else None


def read_all(spans: list[LabelledSpan], segmenter: Segmenter) -> Iterator[Example]:
    examples = (example for labelled in spans for example in labelled.examples(segmenter))
    total = sum(len(labelled.span) for labelled in spans)
    return track(examples, "reading", total, size=len)


def _wholes(recording: Recording) -> list[range]:
    """All of it, in parts that may be trained on and tested apart."""
    return recording.spans if isinstance(recording, ExampleArray) else [range(len(recording))]


def _identity(recording: Recording) -> Hashable:
    """The same for every link to the same samples."""
    source = recording.sigmf
    return (source.data.resolve(), source.member) if source else recording.name


def _own_spans(recording: Recording) -> list[LabelledSpan]:
    """Those that people labelled, in order. Two labels on one sample are an error."""
    spans = [LabelledSpan(recording, span, label) for span, label in recording.labelled]
    spans.sort(key=lambda labelled: labelled.span.start)
    furthest = LabelledSpan(recording, range(0), "")
    for labelled in spans:
        if labelled.span.start < furthest.span.stop and labelled.label != furthest.label:
            raise JamscopeError(
                f"{recording.name}: {furthest.label} and {labelled.label} overlap from sample "
                f"{labelled.span.start:,}, and a window has one label: label that span "
                f"{furthest.label}+{labelled.label}, or remove one"
            )
        if labelled.span.stop > furthest.span.stop:
            furthest = labelled
    return spans


def _uncontested(recording: Recording) -> list[LabelledSpan]:
    """jamscope's predictions that overlap nothing else: a window has one label."""
    predicted = [(span, label) for span, label in recording.predicted if label != NOISE_FLOOR]
    spans = [span for span, _ in (*recording.labelled, *predicted)]
    starts = sorted(span.start for span in spans)
    stops = sorted(span.stop for span in spans)
    kept = []
    for span, label in predicted:
        begun = bisect.bisect_left(starts, span.stop)
        ended = bisect.bisect_right(stops, span.start)
        if begun - ended == 1:  # which is itself
            kept.append(LabelledSpan(recording, span, label))
    return kept

"""The user's own labelled examples: what `--data` points at."""

import bisect
import itertools
import logging
import unicodedata
from collections.abc import Hashable, Iterator
from pathlib import Path

import attrs

from jamscope.contracts.data import Example, Recording, Segmenter
from jamscope.contracts.registry import Registry
from jamscope.io.files import find_recordings
from jamscope.io.progress import track
from jamscope.types.errors import JamscopeError
from jamscope.types.labels import NOISE_FLOOR, UNKNOWN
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
    data: str | Path, segmenter: Segmenter, options: ReadOptions, registry: Registry
) -> list[LabelledSpan]:
    """Each recording's labelled spans; where it has none, all of it under its subfolder's name."""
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
            own = _own_spans(recording)
        except JamscopeError as error:
            if not (options.on_failure and root.is_dir()):
                raise
            options.on_failure(error)
            continue
        predictions = _uncontested(recording, own)
        spans = own + predictions
        if subfolders := path.relative_to(root).parts[:-1]:
            _warn_if_contradicted(path, subfolders[0], predictions)
            spans = spans or [LabelledSpan(recording, range(len(recording)), subfolders[0])]
        if not spans:
            log.warning("%s has no label, and is left out", path)
            continue
        used.add(samples)
        found += spans
        prediction_count += len(predictions)
    if prediction_count:
        log.warning(
            "%d of the %d labelled spans are jamscope's own predictions: check them",
            prediction_count,
            len(found),
        )
    if not found:
        raise JamscopeError(
            f"{root} holds no labelled recordings: give a folder with a subfolder for each label, "
            "SigMF recordings whose annotations have core:label, or a pulse table with a label "
            "column"
        )
    return found


def read_all(spans: list[LabelledSpan], segmenter: Segmenter) -> Iterator[Example]:
    examples = (example for labelled in spans for example in labelled.examples(segmenter))
    total = sum(len(labelled.span) for labelled in spans)
    return track(examples, "reading", total, size=len)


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


def _uncontested(recording: Recording, own: list[LabelledSpan]) -> list[LabelledSpan]:
    """jamscope's own predictions, where no other label says anything."""
    own_starts = [labelled.span.start for labelled in own]
    own_stops = [labelled.span.stop for labelled in own]
    reach = list(itertools.accumulate(own_stops, max, initial=0))  # of the first 0, 1, 2... spans
    kept = []
    taken_up_to = 0
    for span, label in recording.predicted:
        free = range(max(span.start, taken_up_to), span.stop)
        is_contested = reach[bisect.bisect_left(own_starts, free.stop)] > free.start
        if free and label != NOISE_FLOOR and not is_contested:
            kept.append(LabelledSpan(recording, free, label))
            taken_up_to = free.stop
    return kept


def _warn_if_contradicted(path: Path, folder: str, predictions: list[LabelledSpan]) -> None:
    if others := {prediction.label for prediction in predictions} - {folder, UNKNOWN}:
        log.warning(
            "%s counts as %s, which jamscope predicted, not by its folder: "
            "if wrong, correct its core:label",
            path,
            min(others),
        )

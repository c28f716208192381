"""Events as SigMF annotations, in a folder of their own, with the samples linked beside them."""

import copy
import itertools
import json
import logging
import os
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from jamscope.engine.summary import Summary
from jamscope.io.writing import check_replaceable, check_writable, creating, staging
from jamscope.outputs.annotation_edits import Fields, declare_extension, keep_edits, merged
from jamscope.outputs.measurements import measurements
from jamscope.types.baseline import Baseline
from jamscope.types.errors import JamscopeError
from jamscope.types.event import Event
from jamscope.types.sigmf import (
    GENERATOR,
    MAX_META_BYTES,
    SIGMF_DATA,
    SIGMF_META,
    SigMFSource,
    as_prediction,
    core_fields,
    is_prediction,
)
from jamscope.types.timeline import Timeline

log = logging.getLogger(__name__)
NO_SAMPLES = "a stream leaves no samples to annotate: record it to a file, or use --events"


class Annotator:
    """Saves a scan's events as SigMF annotations, in `folder`.

    `force` replaces only predictions, beside the same samples.

    Whatever people have corrected or added there stays.
    """

    def __init__(self, folder: str | Path, force: bool = False) -> None:
        self.folder = Path(folder)
        self.force = force
        self._used_stems: set[str] = set()
        self._stem_counts = Counter[str]()
        check_writable(self.folder)

    def write(self, summary: Summary, baseline: Baseline | None = None) -> Path:
        """Annotates a finished scan, but never its `baseline`. Returns the metadata's path."""
        recording = summary.recording
        source = recording.sigmf
        if source is None or recording.timeline is None:
            raise JamscopeError(NO_SAMPLES if recording.live else f"{recording.name} has no events")
        own = itertools.filterfalse(is_prediction, source.metadata["annotations"])
        metadata: Fields = copy.deepcopy(source.metadata | {"annotations": list(own)})
        stem = self._unique_stem(recording.name)
        meta = self.folder / (stem + SIGMF_META)
        data = self.folder / (stem + SIGMF_DATA)
        if dataset := metadata["global"].get("core:dataset"):
            data = self.folder / (stem + Path(dataset).suffix)
            metadata["global"]["core:dataset"] = data.name
        self._check(meta, data, source)
        if baseline and _is_same_entry(Path(baseline.name), data):
            raise JamscopeError(
                f"{meta} is the baseline, which is never changed: choose another folder"
            )
        declare_extension(metadata["global"])
        if meta.exists():
            keep_edits(meta, metadata, source.given_keys)
        offset = metadata["global"].get("core:offset", 0)
        timeline = recording.timeline
        predictions = (_annotation(event, timeline, offset) for event in summary.events)
        annotations = merged(metadata.pop("annotations"), predictions)
        with staging(self.folder, replacing=[meta.name]) as draft:
            if not data.exists() and not _link(source, draft / data.name):
                message = "%s cannot be linked as it is, so its samples are copied to %s"
                log.info(message, recording.name, data)
                with creating(draft / data.name) as file:
                    file.writelines(source.blocks())
            with creating(draft / meta.name) as file:
                for text in _as_json(metadata, annotations):
                    file.write(text.encode())
                    if file.tell() > MAX_META_BYTES:
                        raise JamscopeError(
                            f"{meta} would be over {MAX_META_BYTES >> 20} MB, the limit for "
                            "metadata: use --events for so many events"
                        )
        return meta

    def _unique_stem(self, name: str) -> str:
        """Recordings of one name get a number, whatever their letter case."""
        first = Path(name).stem.removesuffix(".sigmf")
        while True:
            self._stem_counts[first.casefold()] += 1
            number = self._stem_counts[first.casefold()]
            stem = first if number == 1 else f"{first}-{number}"
            if stem.casefold() not in self._used_stems:
                self._used_stems.add(stem.casefold())
                return stem

    def _check(self, meta: Path, data: Path, source: SigMFSource) -> None:
        taken = [path for path in (meta, data) if os.path.lexists(path)]
        if not taken:
            return
        if self.folder.resolve() in (source.data.parent.resolve(), source.data.resolve().parent):
            raise JamscopeError(
                f"{self.folder} holds {source.data.name} itself, which is never changed: "
                "choose another folder"
            )
        if data.is_symlink() and not data.exists():
            raise JamscopeError(
                f"{data} is a link to samples that have gone: point it at {source.data}, "
                "or choose another folder"
            )
        if not _holds_the_samples(data, source):
            raise JamscopeError(
                f"{taken[0]} exists already, and may be a recording of yours: choose another folder"
            )
        check_replaceable(meta)
        if meta.exists() and not self.force:
            raise JamscopeError(
                f"{meta} exists already: choose another folder, or pass --force to replace it"
            )


def _as_json(metadata: Fields, annotations: Iterable[Fields]) -> Iterator[str]:
    """The metadata with these annotations, one at a time, so that memory stays flat."""
    yield json.dumps(metadata, indent=1).removesuffix("\n}") + ',\n "annotations": ['
    for number, annotation in enumerate(annotations):
        yield ",\n" if number else "\n"
        yield textwrap.indent(json.dumps(annotation, indent=1), "  ")
    yield "\n ]\n}\n"


def _holds_the_samples(data: Path, source: SigMFSource) -> bool:
    """As a link to them, or as the copy that is made where no link can be."""
    if data.is_symlink():
        return data.samefile(source.data)
    if not data.is_file():
        return False
    with data.open("rb") as file:
        return all(file.read(len(block)) == block for block in source.blocks()) and not file.read(1)


def _is_same_entry(first: Path, second: Path) -> bool:
    """Two links to one file are not."""
    return (first.parent.resolve(), first.name) == (second.parent.resolve(), second.name)


def _link(source: SigMFSource, path: Path) -> bool:
    if not source.is_whole_file:
        return False
    try:
        path.symlink_to(source.data.resolve())
    except OSError:  # as on Windows without the right, or on a memory card
        return False
    return True


def _annotation(event: Event, timeline: Timeline, offset: int) -> Fields:
    fields = {"sample_start": offset + event.start, "sample_count": event.length}
    annotation = core_fields(fields | {"label": event.label})
    if band := event.band(timeline.centre_at(event.start)):
        annotation["core:freq_lower_edge"], annotation["core:freq_upper_edge"] = band
    comment = "predicted"
    if event.label in event.votes:
        comment += f"; {event.votes[event.label]} of {event.windows} windows"
    if event.level_db is not None:
        comment += f"; {event.level_db:.1f} dB"
    annotation["core:comment"] = comment
    for name, value in measurements(event, timeline)._asdict().items():
        if value is not None:
            annotation[f"{GENERATOR}:{name}"] = value
    return as_prediction(annotation)

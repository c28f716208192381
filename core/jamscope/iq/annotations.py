"""Events as SigMF annotations, in a folder of their own, with the samples linked beside them."""

from __future__ import annotations

import json
import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from jamscope.data.writing import replacing
from jamscope.errors import JamscopeError
from jamscope.iq.events import Event
from jamscope.iq.stored import SigMFSource, core_fields

if TYPE_CHECKING:
    from jamscope.iq.recording import IQRecording
    from jamscope.iq.summary import EventSummary

log = logging.getLogger(__name__)
GENERATOR = "jamscope"
META, DATA = ".sigmf-meta", ".sigmf-data"
BLOCK = 1 << 20


@attrs.define
class Annotator:
    """Writes in `folder`. Even `force` replaces only annotations beside a link to the same samples."""

    folder: Path = attrs.field(converter=Path)
    force: bool = False
    _used: set[str] = attrs.field(factory=set)

    def write(self, summary: EventSummary) -> Path:
        recording = summary.recording
        if recording.live:
            raise JamscopeError("a stream leaves no samples to annotate: record it to a file, or use --events")
        stem, stored = self._stem(recording), recording.source
        metadata = dict(stored.metadata if stored else _as_floats(recording))
        meta, data = self.folder / (stem + META), self.folder / (stem + DATA)
        if named := metadata["global"].get("core:dataset"):
            data = self.folder / (stem + Path(named).suffix)
            metadata["global"] = metadata["global"] | {"core:dataset": data.name}
        self._check(meta, data, recording)
        self.folder.mkdir(parents=True, exist_ok=True)
        _place(recording, data)
        offset, old = metadata["global"].get("core:offset", 0), metadata["annotations"]
        there = {json.dumps(each, sort_keys=True) for each in old}
        new = [_annotation(event, recording, offset) for event in summary.events.all()]
        new = [each for each in new if json.dumps(each, sort_keys=True) not in there]
        metadata["annotations"] = sorted(old + new, key=lambda each: each["core:sample_start"])
        with replacing(meta) as file:
            file.write(json.dumps(metadata, indent=1).encode() + b"\n")
        return meta

    def _stem(self, recording: IQRecording) -> str:
        first = stem = Path(recording.name).stem.removesuffix(".sigmf")
        for number in range(2, len(self._used) + 2):
            if stem.casefold() in self._used:
                stem = f"{first}-{number}"
        self._used.add(stem.casefold())
        return stem

    def _check(self, meta: Path, data: Path, recording: IQRecording) -> None:
        source = recording.source.data if recording.source else Path(recording.name)
        homes = source.parent.resolve(), source.resolve().parent
        if self.folder.resolve() in homes and (meta.exists() or data.exists()):
            raise JamscopeError(
                f"{self.folder} holds {source.name} itself, which is never changed: choose another folder"
            )
        linked = data.is_symlink() and data.exists() and data.samefile(source)
        if not linked and (there := [path for path in (meta, data) if path.exists()]):
            raise JamscopeError(f"{there[0]} exists already, and may be a recording of yours: choose another folder")
        if meta.exists() and not self.force:
            raise JamscopeError(f"{meta} exists already: choose another folder, or pass --force to replace it")


def _place(recording: IQRecording, data: Path) -> None:
    stored = recording.source
    if stored and stored.member is None:
        data.unlink(missing_ok=True)
        try:
            return data.symlink_to(stored.data.resolve())
        except OSError:  # as on Windows without the right, or on a memory card
            stored = attrs.evolve(stored, member=range(stored.data.stat().st_size))
    log.info("%s cannot be linked as it is, so its samples are copied to %s", recording.name, data)
    with replacing(data) as file:
        if stored and stored.member is not None:
            for at in stored.member[::BLOCK]:
                file.write(np.fromfile(stored.data, "u1", min(BLOCK, stored.member.stop - at), offset=at).tobytes())
        else:
            for at in range(0, len(recording), BLOCK):
                file.write(recording.read(at, min(BLOCK, len(recording) - at)).view("f").astype("<f4").tobytes())
    return None


def _as_floats(recording: IQRecording) -> dict[str, Any]:
    datatype = "rf32_le" if recording.real else "cf32_le"
    return SigMFSource.of(Path(recording.name), datatype, recording.rate, frequency=recording.centre).metadata


def _annotation(event: Event, recording: IQRecording, offset: int) -> dict[str, Any]:
    comment = f"predicted; {event.votes[event.label]} of {event.windows} windows"
    facts = {"sample_start": offset + event.start, "sample_count": event.end - event.start, "label": event.label}
    if event.band:
        centre = recording.centre_at(event.start) or 0
        facts |= {"freq_lower_edge": centre + event.band[0], "freq_upper_edge": centre + event.band[1]}
        comment += f"; {event.band[2]:.1f} dB"
    return core_fields(facts | {"generator": GENERATOR, "comment": comment})

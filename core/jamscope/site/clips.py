"""Clips as SigMF pairs in a store's folder, within a budget of disk space."""

import json
import shutil
import sqlite3
from pathlib import Path

import numpy as np

from jamscope.io.writing import DRAFT_PREFIX, creating, staging
from jamscope.site import schema
from jamscope.site.records import Clip, ClipKind, StoredEvent
from jamscope.site.store import clip_from
from jamscope.site.writer import StoreWriter
from jamscope.types.errors import JamscopeError
from jamscope.types.event import Event
from jamscope.types.labels import UNKNOWN
from jamscope.types.sigmf import (
    EXTENSION,
    GENERATOR,
    SIGMF_DATA,
    SIGMF_META,
    SigMFSource,
    as_prediction,
    core_fields,
    is_prediction,
)
from jamscope.types.utc import utc_text

DISK_BLOCK = 4096  # bytes; a clip's metadata takes one
# A clip does not replace one of the same worth that is younger than this. So a flood of events
# writes at most one budget in that time, and does not wear out a memory card.
PROTECTED_S = 3600
LEAST_USEFUL = """
    SELECT * FROM clips WHERE (worth, time) < (:worth, :time) AND event != :event
    ORDER BY worth, time
"""


def worth_of(event: Event) -> int:
    """Clips of the least worth go first."""
    is_repeat = event.same_as not in (None, event.id)
    if event.label == UNKNOWN:
        return 2 if is_repeat else 4
    if is_repeat:
        return 0
    return 3 if event.same_as else 1  # the first with its signature, or one that has none


class ClipFolder:
    """A clip is entered in the store before its files are written, so none is ever left over."""

    def __init__(self, store: StoreWriter) -> None:
        self._store = store
        self._folder = store.folder / schema.CLIPS
        if self._folder.is_symlink():
            raise JamscopeError(f"{self._folder} is a link: link the whole of --out in its place")
        for draft in self._folder.glob(f"{DRAFT_PREFIX}*"):  # left by a kill
            shutil.rmtree(draft, ignore_errors=True)
        clips = [clip_from(row) for row in store.query("SELECT * FROM clips")]
        self.size = sum(clip.size for clip in clips)
        try:
            self._remove([clip for clip in clips if not store.clip_path(clip).exists()])
            self._remove(self._least_useful(self.size - store.clip_budget) or [])
        except (OSError, sqlite3.OperationalError) as error:
            store.note_full(error)

    def save(self, stored: StoredEvent, kind: ClipKind, first: int, values: np.ndarray) -> None:
        """The `values` are its run's, from sample `first` on. Without room, it is not kept."""
        size = -(-values.nbytes // DISK_BLOCK) * DISK_BLOCK + DISK_BLOCK
        clip = Clip(stored.id, kind, range(first, first + len(values)), size)
        if self._store.unstored_events:
            return
        try:
            query = "SELECT total(size) FROM clips WHERE event = ? AND kind = ?"
            replaced = int(self._store.query(query, [stored.id, kind]).fetchone()[0])
            if replaced and _is_edited(self._store.clip_path(clip)):
                return
            doomed = self._least_useful(self.size + size - replaced - self._limit(), stored)
            if doomed is None:
                return
            self._remove(doomed)
            self._enter(clip, stored)
            self.size += size - replaced
            self._write(clip, stored, values)
        except (OSError, sqlite3.OperationalError, JamscopeError) as error:
            self._store.note_full(error)

    def _limit(self) -> int:
        """The most that the clips may now take."""
        spare = self._store.spare_bytes()
        if spare <= 0:
            self._store.note_full("only its reserve is left")
        return min(self._store.clip_budget, self.size + max(spare, 0))

    def _least_useful(self, size: int, newcomer: StoredEvent | None = None) -> list[Clip] | None:
        """Those to remove for so many bytes. None, if too few are worth less than the newcomer."""
        values = {"worth": np.inf, "time": 0.0, "event": 0}
        if newcomer:
            time = newcomer.start.timestamp() - PROTECTED_S
            values = {"worth": worth_of(newcomer.event), "time": time, "event": newcomer.id}
        doomed = []
        rows = self._store.query(LEAST_USEFUL, values)
        while size > 0 and (row := rows.fetchone()):
            doomed.append(clip_from(row))
            size -= doomed[-1].size
        rows.close()
        return doomed if size <= 0 else None

    def _remove(self, clips: list[Clip]) -> None:
        """One that someone has labelled is theirs: it leaves the store, and its files stay."""
        if not clips:
            return
        for clip in clips:
            if not _is_edited(self._store.clip_path(clip)):
                self._store.clip_path(clip).unlink(missing_ok=True)
                self._store.clip_path(clip, SIGMF_DATA).unlink(missing_ok=True)
        with self._store.transaction():
            for clip in clips:
                keys = [clip.event_id, clip.kind]
                self._store.query("DELETE FROM clips WHERE event = ? AND kind = ?", keys)
        self.size -= sum(clip.size for clip in clips)

    def _enter(self, clip: Clip, stored: StoredEvent) -> None:
        row = {
            "event": clip.event_id,
            "kind": clip.kind,
            "first_sample": clip.samples.start,
            "sample_count": len(clip.samples),
            "size": clip.size,
            "worth": worth_of(stored.event),
            "time": stored.start.timestamp(),
        }
        with self._store.transaction():
            self._store.put("clips", row)

    def _write(self, clip: Clip, stored: StoredEvent, values: np.ndarray) -> None:
        data, meta = clip.stem + SIGMF_DATA, clip.stem + SIGMF_META
        with staging(self._folder, replacing=[data, meta]) as draft:
            with creating(draft / data) as file:
                file.write(values.astype(values.dtype.newbyteorder("<"), copy=False).data)
            with creating(draft / meta) as file:
                file.write(_metadata(clip, stored, self._store.name).encode())


def _metadata(clip: Clip, stored: StoredEvent, site: str) -> str:
    """The event is its one annotation, as a prediction."""
    event, run = stored.event, stored.run
    time = stored.timeline.utc_at(clip.samples.start)
    capture = {"frequency": run.centre, "datetime": time and utc_text(time)}
    metadata = SigMFSource.of(Path(), run.datatype, run.rate, None, 1, **capture).metadata
    description = f"The {clip.kind} of event {stored.id} at {site}"
    fields = {"description": description, "recorder": GENERATOR, "extensions": [EXTENSION]}
    metadata["global"] |= core_fields(fields)

    # An open event may well last to the clip's end, but is only known to reach its own.
    covered = range(max(event.start, clip.samples.start), min(event.end, clip.samples.stop))
    low_hz, high_hz = event.band(run.centre) or (None, None)
    annotation = {
        "sample_start": covered.start - clip.samples.start,
        "sample_count": len(covered),
        "label": event.label,
        "freq_lower_edge": low_hz,
        "freq_upper_edge": high_hz,
    }
    if covered:
        prediction = as_prediction(core_fields(annotation) | {f"{GENERATOR}:id": stored.id})
        metadata["annotations"].append(prediction)
    return json.dumps(metadata, indent=1)


def _is_edited(meta: Path) -> bool:
    try:
        return not all(map(is_prediction, json.loads(meta.read_bytes())["annotations"]))
    except FileNotFoundError:
        return False
    except (ValueError, KeyError, TypeError, AttributeError):  # jamscope wrote no such thing
        return True

"""Clips as SigMF pairs in a store's folder, within a budget of disk space."""

import enum
import json
import logging
import shutil
import sqlite3
from datetime import datetime
from pathlib import Path

import numpy as np

from jamscope.io.text import counted
from jamscope.io.writing import DRAFT_PREFIX, creating, staging
from jamscope.site import schema
from jamscope.site.records import Clip, ClipKind, Excerpt, StoredEvent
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

log = logging.getLogger(__name__)
DISK_BLOCK = 4096  # bytes; a clip's metadata takes one
# A clip does not replace one of the same worth that is younger than this. So a flood of events
# writes at most one budget in that time, and does not wear out a memory card.
PROTECTED_S = 3600
LEAST_USEFUL = """
    SELECT * FROM clips WHERE (worth, time) < (:worth, :time) AND event != :event
    ORDER BY worth, time
"""


class Worth(enum.IntEnum):
    """Clips of the least go first. The numbers are a part of the store's format."""

    REPEAT = 0
    WITHOUT_SIGNATURE = 1
    UNKNOWN_REPEAT = 2
    FIRST_OF_SIGNATURE = 3
    UNKNOWN = 4


def worth_of(event: Event) -> Worth:
    if event.label == UNKNOWN:
        return Worth.UNKNOWN_REPEAT if event.is_repeat else Worth.UNKNOWN
    if event.is_repeat:
        return Worth.REPEAT
    return Worth.FIRST_OF_SIGNATURE if event.same_as else Worth.WITHOUT_SIGNATURE


class ClipFolder:
    """A clip is entered in the store before its files are written, so none is ever left over."""

    def __init__(self, store: StoreWriter) -> None:
        self._store = store
        self._folder = store.folder / schema.CLIPS
        if self._folder.is_symlink():
            raise JamscopeError(f"{self._folder} is a link: link the whole of --out in its place")
        self.size = int(store.query("SELECT total(size) FROM clips").fetchone()[0])

    def tidy(self) -> None:
        """After a kill, a user who has deleted some, or a lower budget."""
        store = self._store
        for draft in self._folder.glob(f"{DRAFT_PREFIX}*"):
            shutil.rmtree(draft, ignore_errors=True)
        clips = [clip_from(row) for row in store.query("SELECT * FROM clips")]
        try:
            self._remove([clip for clip in clips if not store.clip_path(clip).exists()])
            if doomed := self._least_useful(self.size - store.clip_budget):
                self._remove(doomed)
                log.warning("removed %s to fit --clip-budget", counted(len(doomed), "clip"))
        except (OSError, sqlite3.OperationalError) as error:
            store.disk.note_failure(error)

    def save(self, stored: StoredEvent, kind: ClipKind, excerpt: Excerpt) -> None:
        """If there is no room for it, it is not kept."""
        size = -(-excerpt.values.nbytes // DISK_BLOCK) * DISK_BLOCK + DISK_BLOCK
        clip = Clip(stored.id, kind, excerpt.samples, size)
        if self._store.unstored_events:
            return
        try:
            meta = self._store.clip_path(clip)
            if meta.is_file() and _is_edited(meta):
                return
            query = "SELECT total(size) FROM clips WHERE event = ? AND kind = ?"
            replaced = int(self._store.query(query, [stored.id, kind]).fetchone()[0])
            doomed = self._least_useful(self.size + size - replaced - self._limit(), stored)
            if doomed is None:
                return
            self._remove(doomed)
            self._enter(clip, stored)
            self.size += size - replaced
            self._write(clip, stored, excerpt)
        except JamscopeError as error:  # a link or a folder has its name
            log.warning("a clip is left out: %s", error)
        except (OSError, sqlite3.OperationalError) as error:
            self._store.disk.note_failure(error)

    def _limit(self) -> int:
        """The most that the clips may now take."""
        spare = self._store.disk.spare_bytes()
        if spare <= 0:
            self._store.disk.note_failure("only its reserve is left")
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

    def _write(self, clip: Clip, stored: StoredEvent, excerpt: Excerpt) -> None:
        values = excerpt.values
        data, meta = clip.stem + SIGMF_DATA, clip.stem + SIGMF_META
        with staging(self._folder, replacing=[data, meta]) as draft:
            with creating(draft / data) as file:
                file.write(values.astype(values.dtype.newbyteorder("<"), copy=False).data)
            with creating(draft / meta) as file:
                file.write(_metadata(clip, stored, excerpt.time, self._store.name).encode())


def _metadata(clip: Clip, stored: StoredEvent, time: datetime, site: str) -> str:
    """The event is its one annotation, as a prediction."""
    event, run = stored.event, stored.run
    capture = {"frequency": run.centre, "datetime": utc_text(time)}
    metadata = SigMFSource.of(Path(), run.datatype, run.rate, None, 1, **capture).metadata
    description = f"The {clip.kind} of event {stored.id} at {site}"
    fields = {"description": description, "recorder": GENERATOR, "extensions": [EXTENSION]}
    metadata["global"] |= core_fields(fields)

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

"""Keeping what people have written in a SigMF file that is annotated again."""

import heapq
import json
import logging
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from jamscope.io.text import counted
from jamscope.types.errors import JamscopeError
from jamscope.types.sigmf import EXTENSION, GENERATOR, is_prediction, prediction_identity

log = logging.getLogger(__name__)
Fields = dict[str, Any]  # a SigMF object: the metadata, a capture or an annotation
LAYOUT_KEYS = (
    "core:datatype",
    "core:sample_rate",
    "core:num_channels",
    "core:dataset",
    "core:sha512",
    "core:offset",
    "core:header_bytes",
    "core:trailing_bytes",
)


def declare_extension(fields: Fields) -> None:
    extensions = fields.setdefault("core:extensions", [])
    if isinstance(extensions, dict):  # as before SigMF 1.0
        extensions[EXTENSION["name"]] = "optional"
    elif isinstance(extensions, list):
        names = [entry.get("name") for entry in extensions if isinstance(entry, dict)]
        if EXTENSION["name"] not in names:
            extensions.append(dict(EXTENSION))


def keep_edits(meta: Path, metadata: Fields, given_keys: tuple[str, ...]) -> None:
    """Adds to `metadata` all that people may have written in the earlier file `meta`.

    Only the captures' `given_keys` win over that, as flags do over any file.
    """
    try:
        earlier = json.loads(meta.read_bytes())
        declare_extension(earlier["global"])
        metadata["global"] = _with_edits(metadata["global"], earlier["global"], meta)
        captures = {capture["core:sample_start"]: capture for capture in earlier["captures"]}
        for capture in metadata["captures"]:
            start = capture["core:sample_start"]
            captures[start] = _with_edits(capture, captures.get(start, {}), meta, given_keys)
        metadata["captures"] = [captures[start] for start in sorted(captures)]
        source_count = len(metadata["annotations"])
        in_source = set(map(_canonical, metadata["annotations"]))
        for annotation in earlier["annotations"]:
            is_surely_unedited = "core:uuid" in annotation and is_prediction(annotation)
            if not is_surely_unedited and _canonical(annotation) not in in_source:
                metadata["annotations"].append(annotation)
        if count := len(metadata["annotations"]) - source_count:
            log.info("%s keeps %s that may be yours", meta, counted(count, "annotation"))
        metadata["annotations"].sort(key=_start)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise JamscopeError(
            f"{meta} is no longer valid SigMF ({error}), and may hold your corrections: "
            "mend it, or choose another folder"
        ) from error


def _with_edits(
    fields: Fields, earlier: Fields, meta: Path, given_keys: tuple[str, ...] = ()
) -> Fields:
    """The earlier file's values win, except those that say how the samples are stored."""
    kept = {key: value for key, value in earlier.items() if key not in LAYOUT_KEYS}
    for key in given_keys:
        if kept.pop(key, fields[key]) != fields[key]:
            log.warning("%s had another %s, but the flag wins", meta, key)
    for key in kept.keys() & fields.keys():
        if kept[key] != fields[key]:
            log.warning("%s keeps its own %s, which differs from the recording's", meta, key)
    return fields | kept


def merged(kept: list[Fields], predictions: Iterable[Fields]) -> Iterator[Fields]:
    """Both are in order. A prediction is left out if someone has corrected it already."""
    identities = set(map(prediction_identity, kept))
    spans_without_checksum = {
        _span(annotation)
        for annotation in kept
        if annotation.get("core:generator") == GENERATOR and "core:uuid" not in annotation
    }
    new = (
        prediction
        for prediction in predictions
        if prediction_identity(prediction) not in identities
        and _span(prediction) not in spans_without_checksum
    )
    return heapq.merge(kept, new, key=_start)


def _start(annotation: Fields) -> int:
    return int(annotation["core:sample_start"])


def _span(annotation: Fields) -> tuple[int, int | None]:
    return _start(annotation), annotation.get("core:sample_count")


def _canonical(annotation: Fields) -> str:
    return json.dumps(annotation, sort_keys=True)

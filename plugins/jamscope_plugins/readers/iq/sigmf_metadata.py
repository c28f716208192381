"""From SigMF metadata to a recording.

The sigmf package's schema validates the metadata, and byte offsets follow the specification.
"""

import bisect
import itertools
import json
import logging
import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Any

import attrs

from jamscope.plugin import (
    IQRecording,
    JamscopeError,
    ReadOptions,
    SigMFSource,
    as_utc,
    is_prediction,
    parse_time,
)
from jamscope_plugins.readers.iq.flags import choose_channel, choose_datatype, choose_rate
from jamscope_plugins.readers.iq.misread import check_file
from jamscope_plugins.readers.iq.samples import Extent, SampleFile, Segment

log = logging.getLogger(__name__)
Metadata = dict[str, Any]  # JSON, as the schema describes it

MAX_META_BYTES = 16 << 20  # metadata is parsed whole
MAX_CHANNELS = 1024  # every channel of a window is read in order to pick one
MAX_QUOTED_CHARACTERS = 200  # the schema's messages quote the wrong value, however long it is
DATATYPE = re.compile(r"[cr]((f32|f64|[iu]32|[iu]16)_[lb]e|[iu]8(_[lb]e)?)")
LIST_KEYS = ("captures", "annotations")


def read_metadata(name: object, extent: Extent) -> Metadata:
    """Valid metadata. Lists that are missing or out of order do no harm, and are put right."""
    if extent.size > MAX_META_BYTES:
        raise JamscopeError(f"{name} is over {MAX_META_BYTES >> 20} MB, the limit for metadata")
    try:
        metadata = json.loads(extent.read_bytes(0, extent.size))
        if isinstance(metadata, dict):
            for key in LIST_KEYS:
                metadata.setdefault(key, [])
        violation = next(_validator().iter_errors(metadata), None)
    except (ValueError, RecursionError) as error:
        raise JamscopeError(f"{name} is not valid JSON: {error}") from error
    if violation is not None:
        cause = violation.message[:MAX_QUOTED_CHARACTERS]
        raise JamscopeError(f"{name} is not valid SigMF: {violation.json_path}: {cause}")
    for key in LIST_KEYS:
        metadata[key].sort(key=lambda entry: entry["core:sample_start"])
    return metadata


@cache
def _validator() -> Any:
    import jsonschema
    import sigmf.schema

    schema = sigmf.schema.get_schema()
    return jsonschema.validators.validator_for(schema)(schema)


def dataset_name(metadata: Metadata) -> str | None:
    """The file that core:dataset names, without any folder: it must lie beside the metadata."""
    dataset = metadata["global"].get("core:dataset")
    return Path(dataset).name if dataset else None


def build_recording(
    name: str, meta_name: object, metadata: Metadata, data: Extent, options: ReadOptions
) -> IQRecording:
    """The samples in `data`, as `metadata` describes them. Messages call that `meta_name`."""
    fields = metadata["global"]
    stated_rate = fields.get("core:sample_rate")
    if stated_rate is None and options.rate is None:
        raise JamscopeError(f"{meta_name} has no core:sample_rate: pass --rate 10e6")
    rate = choose_rate(meta_name, options, stated_rate)
    file = _sample_file(meta_name, fields, data, options)

    # Sample numbers in the metadata count from core:offset, and skip every capture's header.
    origin = int(fields.get("core:offset", 0))
    segments = [Segment(0, 0)]
    centres = {}
    header_bytes = 0
    for capture in metadata["captures"]:
        start = max(int(capture["core:sample_start"]) - origin, 0)
        header_bytes += int(capture.get("core:header_bytes", 0))
        segments.append(Segment(start, start * file.stride + header_bytes))
        centres[start] = capture.get("core:frequency")
    file = attrs.evolve(file, segments=segments)
    count = file.count_samples(name, header_bytes + int(fields.get("core:trailing_bytes", 0)))
    check_file(name, file, count)

    inner_edges = sorted(start for start in centres if 0 < start < count)
    edges = [0, *inner_edges, count]
    stretches = [range(start, stop) for start, stop in itertools.pairwise(edges)]
    predictions = filter(is_prediction, metadata["annotations"])
    labels = itertools.filterfalse(is_prediction, metadata["annotations"])
    return IQRecording(
        name,
        rate,
        stretches,
        file,
        labelled=_labelled_spans(labels, origin, edges),
        predicted=_labelled_spans(predictions, origin, edges),
        centres=[centres.get(stretch.start) for stretch in stretches],
        real=file.real,
        shared=data.scratch is None,
        source=_source(metadata, data, file.datatype, rate),
        clock=_clock(meta_name, metadata["captures"], origin, rate),
    )


def _clock(
    meta_name: object, captures: list[Metadata], origin: int, rate: float
) -> list[tuple[int, datetime]]:
    """A capture with no time follows the last, after any samples that core:global_index skips."""
    clock: list[tuple[int, datetime]] = []
    last_index = 0
    skipped = 0
    for capture in captures:
        start = int(capture["core:sample_start"])
        skipped = int(capture.get("core:global_index", start + skipped)) - start
        try:
            if "core:datetime" in capture:
                time = as_utc(parse_time(capture["core:datetime"]))  # SigMF has only UTC
            elif clock:
                time = clock[-1][1] + timedelta(seconds=(start + skipped - last_index) / rate)
            else:
                continue
        except (JamscopeError, ArithmeticError) as error:
            log.warning("%s: its times are not used (%s)", meta_name, error)
            return []
        clock.append((start - origin, time))
        last_index = start + skipped
    return clock


def _sample_file(
    meta_name: object, fields: Metadata, data: Extent, options: ReadOptions
) -> SampleFile:
    datatype = choose_datatype(meta_name, options, fields["core:datatype"])
    if not DATATYPE.fullmatch(datatype):
        raise JamscopeError(
            f"{meta_name}: core:datatype is {datatype}, and should be like ci8, ci16_le or cf32_le"
        )
    channels = int(fields.get("core:num_channels", 1))
    if channels > MAX_CHANNELS:
        raise JamscopeError(
            f"{meta_name} claims {channels:,} channels, and the limit is {MAX_CHANNELS:,}"
        )
    channel = choose_channel(meta_name, options, channels)
    return SampleFile(data, datatype, channels=channels, channel=channel)


def _labelled_spans(
    annotations: Iterable[Metadata], origin: int, edges: list[int]
) -> list[tuple[range, str]]:
    """`edges` are those of the captures. An annotation with no count runs to the end of its own."""
    total = edges[-1]
    spans = []
    for annotation in annotations:
        start = int(annotation["core:sample_start"]) - origin
        label = annotation.get("core:label", "").strip()
        if not label or start >= total:
            continue
        count = annotation.get("core:sample_count")
        stop = edges[bisect.bisect_right(edges, start)] if count is None else start + int(count)
        spans.append((range(max(start, 0), min(stop, total)), label))
    return spans


def _source(metadata: Metadata, data: Extent, datatype: str, rate: float) -> SigMFSource:
    """The metadata has the datatype and the rate that were used, which flags may have changed."""
    fields = metadata["global"] | {"core:datatype": datatype, "core:sample_rate": rate}
    in_archive = data.offset > 0 or data.scratch is not None
    member = range(data.offset, data.offset + data.size) if in_archive else None
    return SigMFSource(metadata | {"global": fields}, data.path, member)

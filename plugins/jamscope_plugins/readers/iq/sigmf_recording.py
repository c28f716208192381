"""From SigMF metadata to a recording. Byte offsets follow the specification."""

import bisect
import itertools
import re
from collections.abc import Iterable

import attrs

from jamscope.plugin import IQRecording, JamscopeError, ReadOptions, SigMFSource, is_prediction
from jamscope_plugins.readers.extent import Extent
from jamscope_plugins.readers.flags import choose_channel, choose_rate, note_own_format
from jamscope_plugins.readers.iq.captures import placement
from jamscope_plugins.readers.iq.misread import check_file
from jamscope_plugins.readers.iq.samples import SampleFile, Segment
from jamscope_plugins.readers.iq.sigmf_schema import Metadata

MAX_CHANNELS = 1024  # every channel of a window is read in order to pick one
DATATYPE = re.compile(r"[cr]((f32|f64|[iu]32|[iu]16)_[lb]e|[iu]8(_[lb]e)?)")
START = "core:sample_start"


def build_recording(
    name: str, meta_name: object, metadata: Metadata, data: Extent, options: ReadOptions
) -> IQRecording:
    """The samples in `data`, as `metadata` describes them. Messages call that `meta_name`."""
    fields = metadata["global"]
    stated_rate = fields.get("core:sample_rate")
    rate = choose_rate(meta_name, options, stated_rate, "give it as core:sample_rate")
    if not rate > 0:
        raise JamscopeError(f"{meta_name}: the sample rate must be above 0 Hz, not {rate:g}")
    file = _sample_file(meta_name, fields, data, options)
    header_sizes = [int(capture.get("core:header_bytes", 0)) for capture in metadata["captures"]]
    count = file.count_samples(name, sum(header_sizes) + int(fields.get("core:trailing_bytes", 0)))

    # Sample numbers count from core:offset, and skip every capture's header.
    origin = int(fields.get("core:offset", 0))
    _make_absolute(metadata, origin, count)
    starts = [int(capture[START]) - origin for capture in metadata["captures"]]
    segments = [Segment(0, 0)]
    for start, header_bytes in zip(starts, itertools.accumulate(header_sizes), strict=True):
        if header_bytes:
            segments.append(Segment(start, start * file.stride + header_bytes))
    file = attrs.evolve(file, segments=segments)
    check_file(name, file, count, "correct its core:datatype")

    placed = placement(meta_name, metadata["captures"], origin, count, rate)
    edges = [*(start for start in starts if start < count), count]
    predictions = filter(is_prediction, metadata["annotations"])
    labels = itertools.filterfalse(is_prediction, metadata["annotations"])
    return IQRecording(
        name,
        rate,
        placed.stretches,
        file,
        labelled=_labelled_spans(labels, origin, edges),
        predicted=_labelled_spans(predictions, origin, edges),
        centres=placed.centres,
        real=file.real,
        shared=data.scratch is None,
        source=_source(metadata, data, rate),
        clock=placed.clock,
        skips=placed.skips,
    )


def _make_absolute(metadata: Metadata, origin: int, count: int) -> None:
    """Some programs count from the file's first sample instead, as one sentence of SigMF has it.

    That shows in a number under the `origin`. Annotations that fit either way count as captures do.
    """
    captures = metadata["captures"]
    labels = list(itertools.filterfalse(is_prediction, metadata["annotations"]))
    are_captures_relative = bool(captures) and captures[0][START] < origin
    are_labels_relative = are_captures_relative
    if labels:
        fits_absolute = labels[0][START] >= origin
        fits_relative = labels[-1][START] < count
        if fits_absolute != fits_relative:
            are_labels_relative = fits_relative
    relative = captures if are_captures_relative else []
    if are_labels_relative:
        relative = [*relative, *labels]
    for entry in relative:
        entry[START] += origin
    metadata["annotations"].sort(key=lambda annotation: annotation[START])


def _sample_file(
    meta_name: object, fields: Metadata, data: Extent, options: ReadOptions
) -> SampleFile:
    datatype = fields["core:datatype"]
    note_own_format(meta_name, options, datatype)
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


def _source(metadata: Metadata, data: Extent, rate: float) -> SigMFSource:
    """The metadata has the rate that was used, which a flag may have changed."""
    fields = metadata["global"] | {"core:sample_rate": rate}
    in_archive = data.offset > 0 or data.scratch is not None
    member = range(data.offset, data.offset + data.size) if in_archive else None
    return SigMFSource(metadata | {"global": fields}, data.path, member)

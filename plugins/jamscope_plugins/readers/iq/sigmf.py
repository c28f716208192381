"""SigMF recordings. The sigmf package's schema validates the metadata; byte offsets follow the specification."""

import bisect
import glob
import itertools
import json
import re
from functools import cache
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from jamscope.plugin import GENERATOR, IQRecording, JamscopeError, ReadOptions, SigMFSource
from jamscope_plugins.readers.iq.flags import FORMATS, channel_of, datatype_of, rate_of
from jamscope_plugins.readers.iq.misread import check_file
from jamscope_plugins.readers.iq.samples import Extent, SampleFile

META, DATA = ".sigmf-meta", ".sigmf-data"
MAX_META_BYTES = 16 << 20
BARE = (*FORMATS, "bin", "iq", "dat", "raw")
MOST_CHANNELS = 1024
SELF_DESCRIBED = (".sigmf", ".gz", ".xz", ".zip", ".wav", ".rf64", ".npy", ".mat", ".csv", ".tsv", ".parquet", ".html")


@attrs.frozen
class SigMF:
    """A SigMF pair, by either of its files, or any file of samples with a .sigmf-meta beside it."""

    name = "sigmf"
    formats = ()
    gives = IQRecording

    def accepts(self, path: Path, options: ReadOptions) -> bool:
        if path.suffix.lower() in (META, DATA):
            return True
        if not (path.is_file() and (meta := _beside(path, META)).is_file()):
            return False
        try:
            named = parse(meta, Extent.whole(meta))["global"].get("core:dataset")
        except JamscopeError:  # which opening it will report
            named = None
        if named:
            return Path(named).name == path.name
        return not _beside(path, DATA).exists() and path.suffix.lower() not in SELF_DESCRIBED

    def open(self, path: Path, options: ReadOptions) -> IQRecording:
        is_meta = path.suffix.lower() == META
        if (meta := path if is_meta else _beside(path, META)).exists():
            metadata = parse(meta, Extent.whole(meta))
        elif options.format in FORMATS and options.rate:
            metadata = SigMFSource.of(path, FORMATS[options.format], options.rate).metadata
        else:
            raise JamscopeError(f"{meta} is missing: put it beside the data, or pass --format and --rate")
        named = metadata["global"].get("core:dataset")
        data = path if not is_meta else meta.parent / Path(named).name if named else _beside(meta, DATA)
        if not (data.is_file() or named):  # it may describe a file of bare samples
            others = [
                each for each in meta.parent.glob(f"{glob.escape(meta.stem)}.*") if each.suffix[1:].lower() in BARE
            ]
            data = others[0] if len(others) == 1 else data
        if not data.is_file():
            raise JamscopeError(f"{data} is missing: {meta.name} describes it, and they belong side by side")
        return described(str(data), meta, metadata, Extent.whole(data), options)


def parse(meta: object, extent: Extent) -> dict[str, Any]:
    """Valid metadata. Lists that are missing or out of order do no harm, and are put right."""
    if extent.size > MAX_META_BYTES:
        raise JamscopeError(f"{meta} is over {MAX_META_BYTES >> 20} MB, the limit for metadata")
    try:
        metadata = json.loads(extent.read(0, np.dtype("u1"), extent.size).tobytes())
        if isinstance(metadata, dict):
            metadata = metadata | {key: metadata.get(key, []) for key in ("captures", "annotations")}
        if error := next(_validator().iter_errors(metadata), None):
            raise JamscopeError(f"{meta} is not valid SigMF: {error.json_path}: {error.message[:200]}")
    except (ValueError, RecursionError) as error:
        raise JamscopeError(f"{meta} is not valid JSON: {error}") from error
    for key in ("captures", "annotations"):
        metadata[key].sort(key=lambda each: each["core:sample_start"])
    return metadata


def described(name: str, meta: object, metadata: dict[str, Any], data: Extent, options: ReadOptions) -> IQRecording:
    facts, captures = metadata["global"], metadata["captures"]
    if facts.get("core:sample_rate") is None and options.rate is None:
        raise JamscopeError(f"{meta} has no core:sample_rate: pass --rate 10e6")
    rate, datatype = (
        rate_of(meta, options, facts.get("core:sample_rate")),
        datatype_of(meta, options, facts["core:datatype"]),
    )
    if not re.fullmatch(r"[cr]((f32|f64|[iu]32|[iu]16)_[lb]e|[iu]8(_[lb]e)?)", datatype):
        raise JamscopeError(f"{meta}: core:datatype is {datatype}, and should be like ci8, ci16_le or cf32_le")
    if (channels := int(facts.get("core:num_channels", 1))) > MOST_CHANNELS:
        raise JamscopeError(f"{meta} claims {channels:,} channels, and the limit is {MOST_CHANNELS:,}")
    file = SampleFile(data, datatype, channels=channels, channel=channel_of(meta, options, channels))

    # Sample numbers in the metadata count from core:offset, and skip every capture's header.
    origin = int(facts.get("core:offset", 0))
    starts = [max(int(each["core:sample_start"]) - origin, 0) for each in captures]
    headers = list(itertools.accumulate(int(each.get("core:header_bytes", 0)) for each in captures))
    count = file.count(name, max(headers, default=0) + int(facts.get("core:trailing_bytes", 0)))
    segments = [(0, 0)] + [(at, at * file.stride + skip) for at, skip in zip(starts, headers, strict=True)]
    check_file(name, file := attrs.evolve(file, segments=segments), count)
    edges = [0, *sorted({at for at in starts if 0 < at < count}), count]
    tunings = {at: each.get("core:frequency") for at, each in zip(starts, captures, strict=True)}
    own, predicted = (_labelled(metadata["annotations"], origin, edges, ours) for ours in (False, True))
    used = metadata | {"global": facts | {"core:datatype": datatype, "core:sample_rate": rate}}
    whole = not data.offset and data.scratch is None
    return IQRecording(
        name,
        rate,
        list(itertools.starmap(range, itertools.pairwise(edges))),
        file,
        labelled=own,
        predicted=predicted,
        centres=[tunings.get(at) for at in edges[:-1]],
        real=file.real,
        shared=data.scratch is None,
        source=SigMFSource(used, data.path, None if whole else range(data.offset, data.offset + data.size)),
    )


def _beside(path: Path, ending: str) -> Path:
    shouted = path.with_suffix(ending.upper())
    return shouted if shouted.exists() and not path.with_suffix(ending).exists() else path.with_suffix(ending)


@cache
def _validator() -> Any:
    import jsonschema
    import sigmf.schema

    schema = sigmf.schema.get_schema()
    return jsonschema.validators.validator_for(schema)(schema)


def _labelled(annotations: list[dict[str, Any]], origin: int, edges: list[int], ours: bool) -> list[tuple[range, str]]:
    """Those that jamscope made, or else the others. One with no count runs to the end of its capture."""
    spans = []
    for each in annotations:
        start, label = int(each["core:sample_start"]) - origin, each.get("core:label", "").strip()
        if label and start < edges[-1] and each.get("core:generator", "").startswith(GENERATOR) == ours:
            count = each.get("core:sample_count")
            end = edges[bisect.bisect_right(edges, start)] if count is None else start + int(count)
            spans.append((range(max(start, 0), min(end, edges[-1])), label))
    return spans

"""SigMF recordings. The sigmf package validates the metadata; byte offsets follow the specification."""

import itertools
import json
import logging
import re
import warnings
from pathlib import Path
from typing import Any

import attrs

from jamscope import IQRecording, JamscopeError, ReadOptions
from jamscope_plugins.readers.samples import FORMATS, SampleFile, count_samples, pick_channel

log = logging.getLogger(__name__)
META, DATA = ".sigmf-meta", ".sigmf-data"
MAX_META_BYTES = 16 << 20


@attrs.frozen
class SigMF:
    """A SigMF pair, by either of its files, or any file of samples with a .sigmf-meta beside it."""

    name = "sigmf"
    formats = ()

    def accepts(self, path: Path, options: ReadOptions) -> bool:
        stands_in = path.with_suffix(META).exists() and not path.with_suffix(DATA).exists()
        return path.suffix.lower() in (META, DATA) or stands_in

    def open(self, path: Path, options: ReadOptions) -> IQRecording:
        is_meta = path.suffix.lower() == META
        meta = path if is_meta else path.with_suffix(META)
        if not meta.exists() and options.format in FORMATS and options.rate:
            metadata: Any = {"global": {"core:datatype": FORMATS[options.format]}, "captures": [], "annotations": []}
        else:
            metadata = _validated(meta)
        facts: dict[str, Any] = metadata["global"]
        data = _dataset(meta, facts) if is_meta else path
        rate = _chosen(meta, "--rate", options.rate, facts.get("core:sample_rate"))
        if rate is None:
            raise JamscopeError(f"{meta} has no core:sample_rate: pass --rate 10e6")
        datatype = _chosen(meta, "--format", FORMATS.get(options.format or ""), facts["core:datatype"])
        if not re.fullmatch(r"[cr]((f32|f64|[iu]32|[iu]16)_[lb]e|[iu]8(_[lb]e)?)", datatype):
            raise JamscopeError(f"{meta}: core:datatype is {datatype}, and should be like ci8, ci16_le or cf32_le")
        if datatype.startswith("r"):
            raise JamscopeError(f"{meta} holds real samples ({datatype}): convert them to complex IQ first")
        channels = int(facts.get("core:num_channels", 1))
        file = SampleFile(data, datatype, channels=channels, channel=pick_channel(meta, options.channel, channels))

        # Sample numbers in the metadata count from core:offset, and skip every capture's header.
        origin, captures = int(facts.get("core:offset", 0)), metadata["captures"]
        starts = [max(int(each["core:sample_start"]) - origin, 0) for each in captures]
        headers = list(itertools.accumulate(int(each.get("core:header_bytes", 0)) for each in captures))
        count = count_samples(file, max(headers, default=0) + int(facts.get("core:trailing_bytes", 0)))
        segments = [(0, 0)] + [(at, at * file.stride + skip) for at, skip in zip(starts, headers, strict=True)]
        edges = [0, *sorted({at for at in starts if 0 < at < count}), count]
        stretches = list(itertools.starmap(range, itertools.pairwise(edges)))
        labelled = _labelled(metadata["annotations"], origin, edges)
        return IQRecording(str(data), float(rate), stretches, attrs.evolve(file, segments=segments), labelled)


def _validated(meta: Path) -> Any:
    import jsonschema
    import sigmf.validate

    if not meta.exists():
        raise JamscopeError(f"{meta} is missing: put it beside the data, or pass --format and --rate")
    if meta.stat().st_size > MAX_META_BYTES:
        raise JamscopeError(f"{meta} is over {MAX_META_BYTES >> 20} MB, the limit for metadata")
    try:
        metadata = json.loads(meta.read_bytes())
        with warnings.catch_warnings(action="ignore"):  # about undeclared extensions, which do no harm here
            sigmf.validate.validate(metadata)
    except jsonschema.ValidationError as error:
        raise JamscopeError(f"{meta} is not valid SigMF: {error.json_path}: {error.message[:200]}") from error
    except (ValueError, RecursionError) as error:
        raise JamscopeError(f"{meta} is not valid JSON: {error}") from error
    return metadata


def _dataset(meta: Path, facts: dict[str, Any]) -> Path:
    data = meta.parent / Path(facts.get("core:dataset") or meta.with_suffix(DATA)).name
    if not data.is_file():
        raise JamscopeError(f"{data} is missing: {meta.name} describes it, and they belong side by side")
    return data


def _chosen(meta: Path, flag: str, given: Any, stated: Any) -> Any:
    if None not in (given, stated) and given != stated:
        log.warning("%s says %s, but %s %s wins", meta, stated, flag, given)
    return stated if given is None else given


def _labelled(annotations: list[dict[str, Any]], origin: int, edges: list[int]) -> list[tuple[range, str]]:
    """An annotation with no count runs to the end of its capture."""
    spans = []
    for each in annotations:
        start = int(each["core:sample_start"]) - origin
        if (label := each.get("core:label", "").strip()) and start < edges[-1]:
            count = each.get("core:sample_count")
            end = next(edge for edge in edges if edge > start) if count is None else start + int(count)
            spans.append((range(max(start, 0), min(end, edges[-1])), label))
    return spans

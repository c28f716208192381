"""Reading SigMF's JSON. Only the fields that jamscope uses are checked: the rest can do no harm."""

import json
import math
from functools import cache
from pathlib import Path
from typing import Annotated, Any, NotRequired, TypeAlias

import pydantic
from typing_extensions import TypedDict

from jamscope.plugin import MAX_META_BYTES, JamscopeError
from jamscope_plugins.readers.extent import Extent

Metadata: TypeAlias = dict[str, Any]  # a JSON object: all of it, a capture or an annotation
LIST_KEYS = ("captures", "annotations")

Index = Annotated[pydantic.StrictFloat, pydantic.Field(ge=0, lt=2**63, multiple_of=1)]
Global = TypedDict(
    "Global",
    {
        "core:datatype": pydantic.StrictStr,
        "core:sample_rate": NotRequired[pydantic.StrictFloat],
        "core:dataset": NotRequired[pydantic.StrictStr],
        "core:num_channels": NotRequired[Annotated[Index, pydantic.Field(ge=1)]],
        "core:offset": NotRequired[Index],
        "core:trailing_bytes": NotRequired[Index],
    },
)
CaptureFields = TypedDict(
    "CaptureFields",
    {
        "core:sample_start": Index,
        "core:global_index": NotRequired[Index],
        "core:header_bytes": NotRequired[Index],
        "core:frequency": NotRequired[pydantic.StrictFloat],
    },
)
Annotation = TypedDict(
    "Annotation",
    {
        "core:sample_start": Index,
        "core:sample_count": NotRequired[Index],
        "core:label": NotRequired[pydantic.StrictStr],
        "core:generator": NotRequired[pydantic.StrictStr],
    },
)
Whole = TypedDict(
    "Whole", {"global": Global, "captures": list[CaptureFields], "annotations": list[Annotation]}
)


@cache
def _schema() -> "pydantic.TypeAdapter[Whole]":
    return pydantic.TypeAdapter(Whole)


def read_json(name: object, extent: Extent) -> Any:
    """Without the fields that are null or NaN, which programs write for what they do not know."""
    if extent.size > MAX_META_BYTES:
        raise JamscopeError(f"{name} is over {MAX_META_BYTES >> 20} MB, the limit for metadata")
    try:
        return json.loads(extent.read_bytes(0, extent.size), object_pairs_hook=_known_fields)
    except (ValueError, RecursionError) as error:
        raise JamscopeError(f"{name} is not valid JSON: {error}") from error


def read_metadata(name: object, extent: Extent) -> Metadata:
    """Lists that are missing or out of order do no harm, and are put right."""
    metadata = read_json(name, extent)
    if isinstance(metadata, dict):
        for key in LIST_KEYS:
            metadata.setdefault(key, [])
    try:
        _schema().validate_python(metadata)
    except pydantic.ValidationError as error:
        first = error.errors(include_input=False)[0]
        place = ".".join(map(str, first["loc"])) or "the file"
        raise JamscopeError(f"{name} is not valid SigMF: {place}: {first['msg']}") from None
    for key in LIST_KEYS:
        metadata[key].sort(key=lambda entry: entry["core:sample_start"])
    return dict(metadata)


def dataset_name(metadata: Metadata) -> str | None:
    """The file that core:dataset names, without any folder: it must lie beside the metadata."""
    dataset = metadata["global"].get("core:dataset")
    return Path(dataset).name if dataset else None


def _known_fields(pairs: list[tuple[str, Any]]) -> Metadata:
    return {key: value for key, value in pairs if not (key.startswith("core:") and _is_void(value))}


def _is_void(value: Any) -> bool:
    return value is None or (isinstance(value, float) and not math.isfinite(value))

"""A recording in SigMF's terms, and how jamscope's own annotations are told from people's."""

import uuid
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import attrs
import numpy as np

SIGMF_META = ".sigmf-meta"
SIGMF_DATA = ".sigmf-data"
SIGMF_VERSION = "1.2.0"
GENERATOR = "jamscope"
EXTENSION = {"name": GENERATOR, "version": "1.0.0", "optional": True}
IDENTITY_LENGTH = 18  # characters: the first half of a UUID
MAX_META_BYTES = 128 << 20  # is parsed whole. It holds about 250,000 events
COPY_BLOCK = 1 << 20  # bytes or samples at a time, so that a copy takes little memory


@attrs.frozen
class SigMFSource:
    """The `metadata` that describes a recording, and the file that holds its `data`.

    In an archive, the data is only the bytes `member` of that file. Where SigMF has no datatype
    for the file, `decode` gives the samples in the datatype that the metadata names. The captures'
    `given_keys` come from the user's flags.
    """

    metadata: dict[str, Any]
    data: Path
    member: range | None = None
    decode: Callable[[], Iterator[bytes]] | None = None
    given_keys: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        data: Path,
        datatype: str,
        rate: float,
        inside: range | None = None,
        channels: int = 1,
        **capture: Any,
    ) -> "SigMFSource":
        """For a file with no SigMF metadata. Its samples are the bytes `inside`, or all of it."""
        fields: dict[str, Any] = {"datatype": datatype, "sample_rate": rate}
        fields["version"] = SIGMF_VERSION
        if channels > 1:
            fields["num_channels"] = channels
        if inside is not None:
            fields["dataset"] = data.name
            fields["trailing_bytes"] = data.stat().st_size - inside.stop or None
            capture["header_bytes"] = inside.start
        metadata = {
            "global": core_fields(fields),
            "captures": [core_fields({"sample_start": 0, **capture})],
            "annotations": [],
        }
        return cls(metadata, data)

    @property
    def is_whole_file(self) -> bool:
        """Whether a link to `data` serves as the dataset."""
        return self.member is None and self.decode is None

    def blocks(self) -> Iterator[bytes]:
        """The dataset's bytes, for a copy."""
        if self.decode:
            yield from self.decode()
            return
        member = range(self.data.stat().st_size) if self.member is None else self.member
        for offset in member[::COPY_BLOCK]:
            size = min(COPY_BLOCK, member.stop - offset)
            yield np.fromfile(self.data, np.uint8, size, offset=offset).tobytes()


def datatype_of(values: np.ndarray) -> str:
    """SigMF's name, such as ci16_le, for little-endian I and Q (n, 2) or real values (n, 1)."""
    domain = "r" if values.shape[1] == 1 else "c"
    ending = "_le" if values.itemsize > 1 else ""
    return f"{domain}{values.dtype.kind}{8 * values.itemsize}{ending}"


def dtype_of(datatype: str) -> np.dtype:
    """Of one value of a datatype that `datatype_of` gave."""
    kind, bits = datatype[1], datatype[2:].removesuffix("_le")
    return np.dtype(f"<{kind}{int(bits) // 8}")


def core_fields(values: Mapping[str, Any]) -> dict[str, Any]:
    """The values that are not None, in SigMF's `core` namespace."""
    return {f"core:{key}": value for key, value in values.items() if value is not None}


def as_prediction(annotation: Mapping[str, Any]) -> dict[str, Any]:
    """The annotation, marked as jamscope's with a checksum that any later edit will break."""
    return {**annotation, "core:generator": GENERATOR, "core:uuid": _checksum(annotation)}


def is_prediction(annotation: Mapping[str, Any]) -> bool:
    """Whether jamscope wrote the annotation, and no edit shows. Release 0.2 wrote no checksum."""
    if not annotation.get("core:generator", "").startswith(GENERATOR):
        return False
    return "core:uuid" not in annotation or annotation["core:uuid"] == _checksum(annotation)


def prediction_identity(annotation: Mapping[str, Any]) -> str:
    """What a corrected prediction shares with its original, even one of a run with other ids."""
    return str(annotation.get("core:uuid", ""))[:IDENTITY_LENGTH]


def _checksum(annotation: Mapping[str, Any]) -> str:
    """Its first half is of the core fields alone, and its second of all."""
    core = {key: value for key, value in annotation.items() if key.startswith("core:")}
    return _uuid(core)[:IDENTITY_LENGTH] + _uuid(annotation)[IDENTITY_LENGTH:]


def _uuid(annotation: Mapping[str, Any]) -> str:
    """Of the values and not of their spelling, since an editor may save 2e6 as 2000000."""
    values = []
    for key, value in sorted(annotation.items()):
        if key not in ("core:generator", "core:uuid"):
            values.append(
                f"{key}={value:.15g}" if isinstance(value, int | float) else f"{key}={value}"
            )
    return str(uuid.uuid5(uuid.NAMESPACE_OID, ascii(values)))

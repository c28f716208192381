"""Can these bytes be what their format says? A misread would give confident, wrong verdicts."""

import numpy as np

from jamscope.plugin import JamscopeError
from jamscope_plugins.readers.iq import byte_patterns
from jamscope_plugins.readers.iq.samples import SampleFile, is_real, value_dtype

# A file is probed in several places, since its start may be silent or clipped.
PROBES = 8
PROBE_BYTES = 4096
WIDEST_SAMPLE_BYTES = 16  # cf64's, and a multiple of every other's

# The first of these that fits the bytes is suggested.
LIKELY_DATATYPES = (
    "cf32_le",
    "cf64_le",
    "cu8",
    "ci8",
    "ci16_le",
    "ci16_be",
    "ci32_le",
    "cu16_le",
    "cf32_be",
)
CONTAINER_MAGIC = {b"RIFF": "wav", b"RF64": "wav", b"\x93NUMPY": "npy", b"MATLAB": "mat"}


def check_file(name: object, file: SampleFile, count: int) -> None:
    """Probes the first segment that has any of the file's `count` samples."""
    segments_at_start = [segment for segment in file.segments if segment.first_sample == 0]
    later_starts = [segment.first_sample for segment in file.segments if segment.first_sample]
    start = segments_at_start[-1].byte_offset
    size = min([count, *later_starts]) * file.stride
    # Whole probes apart, so that each begins at the start of a value.
    spacing = max(size // PROBES // PROBE_BYTES, 1) * PROBE_BYTES
    offsets = range(start, start + size - PROBE_BYTES + 1, spacing)
    probes = [file.extent.read_bytes(offset, PROBE_BYTES) for offset in offsets]
    check_bytes(name, probes, file.datatype)


def check_bytes(name: object, probes: list[bytes], datatype: str) -> None:
    """Refuses bytes that cannot be of this SigMF datatype, and names a likelier one."""
    for magic, container in CONTAINER_MAGIC.items():
        if probes and probes[0].startswith(magic):
            raise JamscopeError(
                f"{name} begins as a {container} file does, and not with samples: "
                f"pass --format {container}"
            )
    data = b"".join(probe for probe in probes if not _is_dropout(probe))
    if not data:
        return
    objection = _objection(data, datatype)
    if objection:
        shown = datatype.removesuffix("_le")
        raise JamscopeError(f"{name} cannot be {shown}, since {objection}: {_advice(data)}")


def _is_dropout(probe: bytes) -> bool:
    """A dropout is one sample over and over, and says nothing about the format."""
    return probe[WIDEST_SAMPLE_BYTES:] == probe[:-WIDEST_SAMPLE_BYTES]


def _advice(data: bytes) -> str:
    for datatype in LIKELY_DATATYPES:
        if _objection(data, datatype):
            continue
        if datatype.endswith("_be"):
            return f"it looks like {datatype}, which is big-endian; say so in a .sigmf-meta file"
        flag = datatype.removesuffix("_le")
        return f"it looks like {flag}; pass --format {flag}"
    return "check what wrote it"


def _objection(data: bytes, datatype: str) -> str | None:
    """Why the bytes cannot be of this datatype, or None if they can."""
    dtype = value_dtype(datatype)
    values = np.frombuffer(data, dtype)
    if dtype.kind == "f":
        if byte_patterns.is_integer_as_float(values) or byte_patterns.is_float32_as_float64(values):
            return "its values are of every size"
        return None

    if byte_patterns.is_float_as_integer(data):
        return "its bytes are those of floating-point numbers"
    if byte_patterns.has_wrong_signedness(values):
        return "its values crowd at the two ends of the range, and leave the middle empty"
    is_8_bit_iq = dtype.itemsize == 1 and not is_real(datatype)
    if is_8_bit_iq and byte_patterns.is_16_bit_as_8_bit(data):
        return "its I and Q are the two halves of one number"
    is_int16 = dtype.itemsize == 2 and dtype.kind == "i"
    if is_int16 and not byte_patterns.is_deeply_clipped(values):
        if byte_patterns.is_8_bit_as_16_bit(data):
            return "each value is two small ones"
        if byte_patterns.is_byte_swapped(values):
            return "its bytes are in the other order"
    return None

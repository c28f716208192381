"""Can these bytes be what their format says? A misread would give confident, wrong verdicts."""

import logging

import numpy as np

from jamscope.plugin import JamscopeError
from jamscope_plugins.readers.extent import Extent
from jamscope_plugins.readers.flags import RAW_FORMATS
from jamscope_plugins.readers.iq import byte_patterns
from jamscope_plugins.readers.iq.foreign import check_are_samples
from jamscope_plugins.readers.iq.packed import CODES, PackedFile, Packing
from jamscope_plugins.readers.iq.samples import SampleFile, is_real, value_dtype, values_per_sample

log = logging.getLogger(__name__)
# A file is probed in several places, since its start may be silent or clipped.
PROBES = 8
PROBE_BYTES = 4096
WIDEST_SAMPLE_BYTES = 16  # cf64's, and a multiple of every other's
FEWEST_BYTES = 2048  # in fewer, chance could make any pattern

# Of these, the one that explains the bytes best is suggested.
LIKELY_NUMBERS = ("f32_le", "f64_le", "f32_be", "u8", "i8", "i16_le", "i16_be", "u16_le", "i32_le")
# The entropy of a byte of true floats, and one that is worse than any integer's.
FLOAT_BITS, RANDOM_BITS = 6.0, 9.0
SURE_BITS = 0.3  # a file is refused only if another datatype saves this much in each byte

SEEMS_PACKED = "each byte seems to hold several values: for those, try --format rs2 or the like"
# A packed value is as likely as its negative. The wrong code upsets that by this share of them.
LOPSIDED_SHARE = 0.15


def check_file(name: object, file: SampleFile, count: int, remedy: str) -> None:
    """Of a file of `count` samples. In `remedy`, {} stands for the likelier format."""
    probes = []
    probe_samples = max(PROBE_BYTES // file.stride, 1)
    # Whole probes apart, so that each begins at the start of a value.
    spacing = max(count // PROBES // probe_samples, 1) * probe_samples
    for start in range(0, count, spacing):
        offset, run_count = file.run_at(start, min(probe_samples, count - start))
        probes.append(file.extent.read_bytes(offset, run_count * file.stride))
    check_bytes(name, probes, file.datatype, remedy)


def check_bytes(name: object, probes: list[bytes], datatype: str, remedy: str) -> None:
    """Refuses bytes that cannot be of this SigMF datatype, and names a likelier one."""
    check_are_samples(name, probes)
    data = b"".join(map(_without_repeats, probes))
    if len(data) < FEWEST_BYTES:
        return
    shown = datatype.removesuffix("_le")
    objection = _objection(data, datatype)
    if objection is None:
        values = np.frombuffer(data, value_dtype(datatype))
        is_packed = values.itemsize == 1 and byte_patterns.is_packed(data)
        if is_packed and not byte_patterns.is_deeply_clipped(values):
            log.warning("%s is read as %s, though %s", name, shown, SEEMS_PACKED)
        return
    likelier = _likeliest(data, is_real(datatype))
    advice = _advice(likelier, remedy)
    saved_bits = _bits_per_byte(data, datatype) - _bits_per_byte(data, likelier or datatype)
    is_sure = saved_bits > SURE_BITS and not byte_patterns.is_periodic(data)
    if is_sure or value_dtype(datatype).kind == "f":
        raise JamscopeError(f"{name} cannot be {shown}, since {objection}: {advice}")
    if saved_bits > -SURE_BITS:
        log.warning("%s is read as %s, though %s: %s", name, shown, objection, advice)


def check_packed(name: object, file: PackedFile) -> None:
    """Any bytes are valid packed samples, so a doubt about their code is only a note."""
    probes = _spread_probes(file.extent)
    check_are_samples(name, probes)
    data = b"".join(probes)
    if _lopsidedness(data, file.packing) < LOPSIDED_SHARE:
        return
    others = [file.packing.with_code(code) for code in CODES]
    even = [other.format for other in others if _lopsidedness(data, other) < LOPSIDED_SHARE / 2]
    if even:
        message = "%s is read as %s, though its values are then lopsided: try --format %s"
        log.warning(message, name, file.packing.format, " or ".join(even))


def _spread_probes(extent: Extent) -> list[bytes]:
    offsets = range(0, extent.size, max(extent.size // PROBES, PROBE_BYTES))
    return [extent.read_bytes(offset, min(PROBE_BYTES, extent.size - offset)) for offset in offsets]


def _lopsidedness(data: bytes, packing: Packing) -> float:
    """The share of the values that would have to change sign for the levels to be symmetric."""
    values = np.frombuffer(packing.unpack(data), np.int8)
    surplus = np.bincount(np.abs(values), weights=np.sign(values))
    return float(np.abs(surplus).sum() / 2 / max(len(values), 1))


def _without_repeats(probe: bytes) -> bytes:
    """A dropout or a pause is one sample over and over, and says nothing about the format."""
    whole = np.frombuffer(probe, f"V{WIDEST_SAMPLE_BYTES}", len(probe) // WIDEST_SAMPLE_BYTES)
    return whole[1:][whole[1:] != whole[:-1]].tobytes()


def _likeliest(data: bytes, real: bool) -> str | None:
    datatypes = [("r" if real else "c") + number for number in LIKELY_NUMBERS]
    possible = [datatype for datatype in datatypes if not _objection(data, datatype)]
    return min(possible, key=lambda datatype: _bits_per_byte(data, datatype), default=None)


def _bits_per_byte(data: bytes, datatype: str) -> float:
    """How much is left unexplained if the bytes are of this datatype."""
    dtype = value_dtype(datatype)
    values = np.frombuffer(data, dtype)
    if dtype.kind == "f":
        return FLOAT_BITS if byte_patterns.are_float_samples(values) else RANDOM_BITS
    iq = values.reshape(-1, values_per_sample(datatype))
    return byte_patterns.bits_per_value(iq) / dtype.itemsize


def _advice(datatype: str | None, remedy: str) -> str:
    if datatype is None:
        return "check what wrote it"
    format = datatype.removesuffix("_le")
    if format not in RAW_FORMATS:
        return f"it looks like {datatype}; say so in a .sigmf-meta file"
    return f"it looks like {format}; {remedy.format(format)}"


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
    if byte_patterns.has_wrong_signedness(values.reshape(-1, values_per_sample(datatype))):
        return "its values jump between the two ends of the range"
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

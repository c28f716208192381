"""WAV and RF64.

SDR programs write several data chunks, or a wrong length, so the file's size has the last word.
"""

import logging
import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import attrs

from jamscope.plugin import IQRecording, JamscopeError, ReadOptions, SigMFSource, utc_text
from jamscope_plugins.readers.extent import Extent
from jamscope_plugins.readers.flags import (
    NOT_FOR_IQ_FILES,
    choose_channel,
    choose_rate,
    is_container,
    note_own_format,
)
from jamscope_plugins.readers.iq.auxi import read_auxi
from jamscope_plugins.readers.iq.file_names import with_name
from jamscope_plugins.readers.iq.misread import check_file
from jamscope_plugins.readers.iq.samples import (
    INT24,
    SampleFile,
    Segment,
    sigmf_datatype,
    value_dtype,
    values_per_sample,
)

log = logging.getLogger(__name__)

FILE_HEADER = struct.Struct("<4s4x4s")  # RIFF or the like, and WAVE
CHUNK_HEADER = struct.Struct("<4sI")  # name and length
FMT_CHUNK = struct.Struct("<HHI6xH")  # encoding, channels, sample rate and bits
FMT_SUBFORMAT = struct.Struct("<24xH")  # the true encoding of an extensible file
DS64_CHUNK = struct.Struct("<8xQ")  # RF64's length of the data chunk
LENGTH_IS_IN_DS64 = 0xFFFFFFFF
HEAD_BYTES = 1 << 14  # of a fmt or auxi chunk, which covers the fields above, or SDR Console's XML

PCM = 1
FLOAT = 3
EXTENSIBLE = 0xFFFE
# NumPy's kind of number, by encoding and bits.
KINDS = {
    (PCM, 8): "u",
    (PCM, 16): "i",
    (PCM, 24): "i",
    (PCM, 32): "i",
    (FLOAT, 32): "f",
    (FLOAT, 64): "f",
}

MAX_CHANNELS = 64  # every channel of a window is read in order to pick one
# So that a file of empty chunks is refused quickly. KiwiSDR writes two for every 2 kB of samples.
MAX_SPARE_CHUNKS, BYTES_FOR_A_CHUNK = 100_000, 256
# Four random bytes give a length below this only once in 256 times.
MAX_LIKELY_CHUNK_BYTES = 1 << 24
CHUNK_NAME = re.compile(rb"[\w ]{4}")


@attrs.frozen
class _Header:
    """What a file's chunks say. `data_spans` are the bytes of the file that hold samples."""

    encoding: int
    channels: int
    rate: int
    bits: int
    auxi: bytes
    data_spans: list[range]


@attrs.frozen
class Wav:
    """WAV or RF64: two channels are I and Q, and one is a real-valued recording."""

    name = "wav"
    formats = ("wav",)
    gives = IQRecording
    ignores = NOT_FOR_IQ_FILES

    def accepts(self, path: Path, options: ReadOptions) -> bool:
        return is_container(path, options, "wav", "wave", "rf64")

    def open(self, path: Path, options: ReadOptions) -> IQRecording:
        header = _read_header(path)
        datatype = _stated_datatype(path, header)
        note_own_format(path, options, self.name, datatype)
        channels = max(header.channels // values_per_sample(datatype), 1)
        channel = choose_channel(path, options, channels)
        file = SampleFile(Extent.whole(path), datatype, channels=channels, channel=channel)

        segments = []
        count = 0
        for span in header.data_spans:
            segments.append(Segment(count, span.start))
            count += len(span) // file.stride
        if any(len(span) % file.stride for span in header.data_spans):
            log.warning("%s ends with part of a sample, which is left out", path)
        file = attrs.evolve(file, segments=segments)

        is_sigmf_datatype = value_dtype(datatype) != INT24
        if count and is_sigmf_datatype:
            check_file(path, file, count, "rename it to end in .{}, and take off its header")
        stated = read_auxi(header.auxi, path)._replace(rate=header.rate or None)
        centre, stated_rate, began = with_name(path, stated, options)
        rate = choose_rate(path, options, stated_rate)

        source = None
        if len(segments) == 1 and is_sigmf_datatype:
            start = segments[0].byte_offset
            sample_bytes = range(start, start + count * file.stride)
            time = began and utc_text(began)
            source = SigMFSource.of(
                path, datatype, rate, sample_bytes, channels, frequency=centre, datetime=time
            )
        return IQRecording(
            str(path),
            rate,
            [range(count)],
            file,
            centres=[centre],
            real=file.real,
            shared=True,
            source=source,
            clock=[(0, began)] if began else [],
        )


def _stated_datatype(path: Path, header: _Header) -> str:
    """Channels pair up as I and Q, unless their number is odd."""
    kind = KINDS.get((header.encoding, header.bits))
    if kind is None or not 0 < header.channels <= MAX_CHANNELS:
        raise JamscopeError(
            f"{path} holds {header.channels} channels of {header.bits} bits "
            f"in encoding {header.encoding}: save it as PCM"
        )
    return sigmf_datatype(kind, header.bits, real=header.channels % 2 == 1)


def _read_header(path: Path) -> _Header:
    heads = {b"fmt ": b"", b"auxi": b""}
    data_spans = []
    try:
        with path.open("rb") as file:
            for name, span in _chunks(path, file):
                if name == b"data":
                    data_spans.append(span)
                elif name in heads:
                    file.seek(span.start)
                    heads[name] = file.read(min(len(span), HEAD_BYTES))
        encoding, channels, rate, bits = FMT_CHUNK.unpack_from(heads[b"fmt "])
        if encoding == EXTENSIBLE:
            (encoding,) = FMT_SUBFORMAT.unpack_from(heads[b"fmt "])
    except struct.error as error:
        raise JamscopeError(f"{path} has no whole WAV header: is it cut off?") from error
    return _Header(encoding, channels, rate, bits, heads[b"auxi"], data_spans)


def _chunks(path: Path, file: BinaryIO) -> Iterator[tuple[bytes, range]]:
    """Each chunk's name, and the bytes of the file that hold its contents."""
    container, form = FILE_HEADER.unpack(file.read(FILE_HEADER.size))
    if container not in (b"RIFF", b"RF64", b"BW64") or form != b"WAVE":
        raise JamscopeError(
            f"{path} is not a little-endian WAV file: if it holds bare samples, rename it to .bin"
        )
    file_size = path.stat().st_size
    offset = FILE_HEADER.size
    ds64_length = None
    for _ in range(MAX_SPARE_CHUNKS + file_size // BYTES_FOR_A_CHUNK):
        start = offset + CHUNK_HEADER.size
        if start > file_size:
            return
        file.seek(offset)
        name, length = CHUNK_HEADER.unpack(file.read(CHUNK_HEADER.size))
        if name == b"ds64":
            (ds64_length,) = DS64_CHUNK.unpack(file.read(DS64_CHUNK.size))
        if name == b"data":
            if length == LENGTH_IS_IN_DS64 and ds64_length is not None:
                length = ds64_length
            if not _is_chunk_end(file, start + length, file_size):
                message = "%s: its header claims %d bytes of samples, and all %d are read"
                log.warning(message, path, length, file_size - start)
                length = file_size - start
        yield name, range(start, min(start + length, file_size))
        offset = _padded(start + length)
    raise JamscopeError(
        f"{path} is past the limit for a WAV file's chunks: "
        f"{MAX_SPARE_CHUNKS:,}, and one more for every {BYTES_FOR_A_CHUNK} bytes"
    )


def _padded(offset: int) -> int:
    """Chunks begin at even offsets."""
    return offset + offset % 2


def _is_chunk_end(file: BinaryIO, offset: int, file_size: int) -> bool:
    """Whether the file ends here, or another chunk begins.

    Samples can spell a chunk's name, but hardly a length that fits as well.
    """
    if _padded(offset) + CHUNK_HEADER.size > file_size:
        return offset <= file_size
    file.seek(_padded(offset))
    name, length = CHUNK_HEADER.unpack(file.read(CHUNK_HEADER.size))
    if name == b"data":
        return True
    longest = min(file_size - offset - CHUNK_HEADER.size, MAX_LIKELY_CHUNK_BYTES)
    return CHUNK_NAME.fullmatch(name) is not None and length <= longest

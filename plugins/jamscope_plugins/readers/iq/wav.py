"""WAV and RF64. SDR programs write several data chunks, or a wrong length, so the file itself has the last word."""

import itertools
import logging
import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import attrs

from jamscope.plugin import IQRecording, JamscopeError, ReadOptions, SigMFSource
from jamscope_plugins.readers.iq.flags import channel_of, claims, datatype_of, rate_of
from jamscope_plugins.readers.iq.misread import check_file
from jamscope_plugins.readers.iq.samples import Extent, SampleFile

log = logging.getLogger(__name__)
PCM, FLOAT, EXTENSIBLE = 1, 3, 0xFFFE
RAILS = {(PCM, 8): "u8", (PCM, 16): "i16", (PCM, 24): "i24", (PCM, 32): "i32", (FLOAT, 32): "f32", (FLOAT, 64): "f64"}
MOST_CHUNKS = 100_000
TUNING = re.compile(r"_(\d+)(k?)Hz", re.IGNORECASE)  # as SDR#, SDR++ and HDSDR name their files


@attrs.frozen
class Wav:
    """WAV or RF64: two channels are I and Q, and one is a real-valued recording."""

    name = "wav"
    formats = ("wav",)
    gives = IQRecording

    def accepts(self, path: Path, options: ReadOptions) -> bool:
        return claims(path, options, "wav", "wave", "rf64")

    def open(self, path: Path, options: ReadOptions) -> IQRecording:
        extent, heads, runs = Extent.whole(path), {}, []
        try:
            with path.open("rb") as source:
                for kind, span in _chunks(path, source, extent.size):
                    if kind == b"data":
                        runs.append(span)
                    elif kind in (b"fmt ", b"auxi"):
                        source.seek(span.start)
                        heads[kind] = source.read(min(len(span), 64))
            code, channels, stated, _, _, bits = struct.unpack_from("<HHIIHH", heads[b"fmt "])
            code = struct.unpack_from("<H", heads[b"fmt "], 24)[0] if code == EXTENSIBLE else code
        except (struct.error, KeyError) as error:
            raise JamscopeError(f"{path} has no whole WAV header: is it cut off?") from error
        if (code, bits) not in RAILS or not 0 < channels <= 64:
            raise JamscopeError(f"{path} holds {channels} channels of {bits} bits in encoding {code}: save it as PCM")
        datatype = datatype_of(path, options, "cr"[channels % 2] + RAILS[code, bits] + "_le" * (bits > 8))
        channels = max(channels // (1 + (datatype[0] == "c")), 1)
        file = SampleFile(extent, datatype, channels=channels, channel=channel_of(path, options, channels))
        counts = [attrs.evolve(file, extent=Extent(path, run.start, len(run))).count(path) for run in runs]
        *firsts, count = itertools.accumulate(counts, initial=0)
        file = attrs.evolve(file, segments=[(first, run.start) for first, run in zip(firsts, runs, strict=True)])
        if count and "24" not in datatype:
            check_file(path, file, count)
        rate, centre, stored = rate_of(path, options, stated or None), _centre(path, heads.get(b"auxi", b"")), None
        if len(runs) == 1 and "24" not in datatype:
            inside = range(runs[0].start, runs[0].start + count * file.stride)
            stored = SigMFSource.of(path, datatype, rate, inside, channels, frequency=centre)
        return IQRecording(str(path), rate, [range(count)], file, (), [centre], file.real, True, stored)


def _chunks(path: Path, source: BinaryIO, size: int) -> Iterator[tuple[bytes, range]]:
    form, _, wave = struct.unpack("<4sI4s", source.read(12))
    if form not in (b"RIFF", b"RF64", b"BW64") or wave != b"WAVE":
        raise JamscopeError(f"{path} is not a little-endian WAV file: if it holds bare samples, rename it to .bin")
    at, long = 12, None
    for _ in range(MOST_CHUNKS):
        if at + 8 > size:
            return
        source.seek(at)
        kind, length = struct.unpack("<4sI", source.read(8))
        at += 8
        if kind == b"ds64":
            long = struct.unpack("<8xQ", source.read(16))[0]
        if kind == b"data":
            length = long if long is not None and length == 0xFFFFFFFF else length
            if not _ends_a_chunk(source, at + length, size):
                log.warning("%s: its header claims %d bytes of samples, and all %d are read", path, length, size - at)
                length = size - at
        yield kind, range(at, min(at + length, size))
        at += length + length % 2
    raise JamscopeError(f"{path} has over {MOST_CHUNKS:,} chunks, the limit for a WAV file")


def _ends_a_chunk(source: BinaryIO, at: int, size: int) -> bool:
    """Whether the file ends here, or another chunk begins. Samples can spell a name, but hardly a length that fits."""
    if at + 8 + at % 2 > size:
        return at <= size
    source.seek(at + at % 2)
    kind, length = struct.unpack("<4sI", source.read(8))
    return kind == b"data" or (bool(re.fullmatch(rb"[\w ]{4}", kind)) and length <= min(size - at - 8, 1 << 24))


def _centre(path: Path, auxi: bytes) -> float | None:
    """An auxi chunk has two times of 16 bytes and then the frequency, unless it is XML."""
    if len(auxi) >= 36 and b"<" not in auxi[:3] and (hertz := struct.unpack_from("<I", auxi, 32)[0]):
        return float(hertz)
    return float(named[1]) * (1e3 if named[2] else 1) if (named := TUNING.search(path.name)) else None

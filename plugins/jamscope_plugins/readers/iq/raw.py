"""Samples with no metadata, in a file or still arriving."""

import os
import re
from pathlib import Path

import attrs

from jamscope.plugin import (
    ENDLESS,
    IQRecording,
    IQStream,
    JamscopeError,
    Pipe,
    ReadOptions,
    SigMFSource,
    utc_text,
)
from jamscope_plugins.readers.extent import Extent
from jamscope_plugins.readers.flags import (
    NOT_FOR_IQ_FILES,
    RAW_FORMATS,
    choose_channel,
    choose_rate,
    file_ending,
    note_own_format,
)
from jamscope_plugins.readers.iq.file_names import Stated, format_in_name, with_name
from jamscope_plugins.readers.iq.foreign import check_are_samples
from jamscope_plugins.readers.iq.misread import PROBE_BYTES, check_bytes, check_file, check_packed
from jamscope_plugins.readers.iq.packed import PACKED_FORMATS, PackedFile, Packing
from jamscope_plugins.readers.iq.samples import SampleFile, is_real, value_dtype, values_per_sample

STANDARD_INPUT = 0
STREAM_PROBE_BYTES = 2 * PROBE_BYTES  # only its start can be checked, and verdicts wait for that
BY_FLAG = "pass --format {}"
BY_NAME = "rename it to end in .{}"
PORTAPACK_ENDINGS = ("c16", "c8")
PORTAPACK_TEXT_BYTES = 1024  # of the few lines that it writes beside a capture


@attrs.frozen
class Raw:
    """Bare little-endian samples: .cf32, .ci16, .ci8, .cu8, packed bits, or - (a pipe)."""

    name = "raw"
    formats = (*RAW_FORMATS, *PACKED_FORMATS)
    gives = IQRecording
    ignores = NOT_FOR_IQ_FILES

    def accepts(self, path: Path, options: ReadOptions) -> bool:
        if options.format:
            return options.format in self.formats
        return self._own_format(path) is not None or not path.is_file()

    def open(self, path: Path, options: ReadOptions) -> IQRecording:
        own_format = self._own_format(path)
        format = own_format or options.format
        if format is None:
            raise JamscopeError(
                f"{path} is a stream, and does not say its format: "
                "pass --format, such as cu8, or csv for a pulse table"
            )
        packing = Packing(format) if format in PACKED_FORMATS else None
        datatype = packing.datatype if packing else RAW_FORMATS[format]
        note_own_format(path, options, format, datatype)
        choose_channel(path, options, channels=1)  # refuses any channel but the first
        stated = with_name(path, _stated_by_portapack(path), options)
        remedy = BY_NAME if own_format else BY_FLAG
        if str(path) == "-" or path.is_fifo():
            rate = choose_rate(path, options, stated.rate)
            return _open_stream(path, datatype, packing, rate, stated.centre, remedy)

        file: SampleFile | PackedFile
        if packing:
            file = PackedFile(Extent.whole(path), packing)
            count = len(file)
            check_packed(path, file)
        else:
            file = SampleFile(Extent.whole(path), datatype)
            count = file.count_samples(path)
            check_file(path, file, count, remedy)
        rate = choose_rate(path, options, stated.rate, "put a .sigmf-meta file beside it")
        time = stated.start and utc_text(stated.start)
        source = SigMFSource.of(path, datatype, rate, frequency=stated.centre, datetime=time)
        if isinstance(file, PackedFile):
            source = attrs.evolve(source, decode=file.blocks)
        return IQRecording(
            str(path),
            rate,
            [range(count)],
            file,
            centres=[stated.centre],
            real=is_real(datatype),
            shared=True,
            source=source,
            clock=[(0, stated.start)] if stated.start else [],
        )

    def _own_format(self, path: Path) -> str | None:
        ending = file_ending(path)
        return ending if ending in self.formats else format_in_name(path)


def _stated_by_portapack(path: Path) -> Stated:
    """In the text file of the same name."""
    if file_ending(path) not in PORTAPACK_ENDINGS:
        return Stated()
    texts = [text for text in map(path.with_suffix, (".TXT", ".txt")) if text.is_file()]
    if not texts:
        return Stated()
    with texts[0].open("rb") as file:
        lines = re.findall(rb"(\w+)=(\d{1,12})\b", file.read(PORTAPACK_TEXT_BYTES))
    values = {key: float(digits) or None for key, digits in lines}
    return Stated(values.get(b"center_frequency"), values.get(b"sample_rate"))


def _open_stream(
    path: Path,
    datatype: str,
    packing: Packing | None,
    rate: float,
    centre: float | None,
    remedy: str,
) -> IQStream:
    descriptor = STANDARD_INPUT if str(path) == "-" else os.open(path, os.O_RDONLY)
    if os.isatty(descriptor):
        raise JamscopeError(
            "- reads samples from a pipe, and this is a terminal: "
            "try rtl_sdr - | jamscope recognize -"
        )
    dtype = value_dtype(datatype)
    width = values_per_sample(datatype)
    head = bytearray()  # the first bytes, as they came

    def unpack(data: bytes) -> bytes:
        head.extend(data[: STREAM_PROBE_BYTES - len(head)])
        return packing.unpack(data) if packing else data

    pipe = Pipe(descriptor, dtype, width, unpack)
    if descriptor != STANDARD_INPUT:
        os.close(descriptor)  # the pipe has its own copy
    pipe.wait(STREAM_PROBE_BYTES // (dtype.itemsize * width))
    if packing:
        check_are_samples(path, [bytes(head)])
    else:
        check_bytes(path, [bytes(head)], datatype, remedy)
    return IQStream(
        str(path),
        rate,
        [ENDLESS],
        pipe,
        centres=[centre],
        real=is_real(datatype),
        clock=[(0, pipe.began)] if pipe.began else [],
        pipe=pipe,
    )

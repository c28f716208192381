"""Samples with no metadata, in a file or still arriving."""

import os
import re
from pathlib import Path

import attrs

from jamscope.plugin import IQRecording, IQStream, JamscopeError, Pipe, ReadOptions, SigMFSource
from jamscope_plugins.readers.iq.flags import FORMATS, channel_of, datatype_of, rate_of
from jamscope_plugins.readers.iq.misread import PROBE, check_bytes, check_file
from jamscope_plugins.readers.iq.samples import Extent, SampleFile, rail_of

GQRX = re.compile(r"gqrx_(\d{4})_?(\d\d)_?(\d\d)_(\d\d)_?(\d\d)_?(\d\d)_(\d+)_(\d+)_fc", re.IGNORECASE)


@attrs.frozen
class Raw:
    """Bare little-endian samples: .cf32, .ci16, .ci8, .cu8 and their other names, GQRX's files, or - for a stream."""

    name = "raw"
    formats = tuple(FORMATS)
    gives = IQRecording

    def accepts(self, path: Path, options: ReadOptions) -> bool:
        if options.format:
            return options.format in FORMATS
        return bool(_named(path)) or not path.is_file()

    def open(self, path: Path, options: ReadOptions) -> IQRecording:
        if not (stated := _named(path) or FORMATS.get(options.format or "")):
            raise JamscopeError(f"{path} is a stream, and does not say its format: pass --format, such as cu8")
        datatype, gqrx = datatype_of(path, options, stated), GQRX.search(path.name)
        rate, _ = rate_of(path, options, float(gqrx[8]) if gqrx else None), channel_of(path, options, 1)
        if str(path) == "-" or path.is_fifo():
            return _stream(path, datatype, rate)
        file = SampleFile(Extent.whole(path), datatype)
        check_file(path, file, count := file.count(path))
        centre, time = (float(gqrx[7]), "{}-{}-{}T{}:{}:{}Z".format(*gqrx.groups())) if gqrx else (None, None)
        stored = SigMFSource.of(path, datatype, rate, frequency=centre, datetime=time)
        return IQRecording(str(path), rate, [range(count)], file, (), [centre], file.real, True, stored)


def _named(path: Path) -> str | None:
    return FORMATS.get(path.suffix[1:].lower()) or ("cf32_le" if GQRX.search(path.name) else None)


def _stream(path: Path, datatype: str, rate: float) -> IQStream:
    descriptor = 0 if str(path) == "-" else os.open(path, os.O_RDONLY)
    if os.isatty(descriptor):
        raise JamscopeError("- reads samples from a pipe, and this is a terminal: try rtl_sdr - | jamscope recognize -")
    rail, real = rail_of(datatype), datatype[0] == "r"
    pipe, probe = Pipe(descriptor, rail, 2 - real), 2 * PROBE // rail.itemsize // (2 - real)
    if pipe.wait(probe) >= probe:
        check_bytes(path, [pipe(0, probe).tobytes()], datatype)
    return IQStream(str(path), rate, [range(1 << 62)], pipe, real=real, pipe=pipe)

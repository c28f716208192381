"""Samples with no metadata, in a file or still arriving."""

import os
import re
from pathlib import Path

import attrs

from jamscope.plugin import (
    IQRecording,
    IQStream,
    JamscopeError,
    Pipe,
    ReadOptions,
    SigMFSource,
    utc_text,
)
from jamscope_plugins.readers.iq.flags import (
    RAW_FORMATS,
    choose_channel,
    choose_datatype,
    choose_rate,
    file_ending,
)
from jamscope_plugins.readers.iq.misread import PROBE_BYTES, check_bytes, check_file
from jamscope_plugins.readers.iq.samples import (
    Extent,
    SampleFile,
    is_real,
    value_dtype,
    values_per_sample,
)
from jamscope_plugins.readers.iq.start_times import start_in_name

GQRX_NAME = re.compile(
    r"gqrx_\d{4}_?\d\d_?\d\d_\d\d_?\d\d_?\d\d_(?P<centre>\d+)_(?P<rate>\d+)_fc", re.IGNORECASE
)
GQRX_DATATYPE = "cf32_le"

STANDARD_INPUT = 0
ENDLESS = range(1 << 62)  # a stream has no known end, and len() must still fit in 63 bits
STREAM_PROBE_BYTES = 2 * PROBE_BYTES  # only its start can be checked, and verdicts wait for that


@attrs.frozen
class Raw:
    """Bare little-endian samples: .cf32, .ci16, .ci8, .cu8 and the like, GQRX's, or - (a pipe)."""

    name = "raw"
    formats = tuple(RAW_FORMATS)
    gives = IQRecording

    def accepts(self, path: Path, options: ReadOptions) -> bool:
        if options.format:
            return options.format in RAW_FORMATS
        return _datatype_from_name(path) is not None or not path.is_file()

    def open(self, path: Path, options: ReadOptions) -> IQRecording:
        stated_datatype = _datatype_from_name(path) or RAW_FORMATS.get(options.format or "")
        if stated_datatype is None:
            raise JamscopeError(
                f"{path} is a stream, and does not say its format: pass --format, such as cu8"
            )
        datatype = choose_datatype(path, options, stated_datatype)
        gqrx = GQRX_NAME.search(path.name)
        rate = choose_rate(path, options, float(gqrx["rate"]) if gqrx else None)
        choose_channel(path, options, channels=1)  # refuses any channel but the first
        if str(path) == "-" or path.is_fifo():
            return _open_stream(path, datatype, rate)

        file = SampleFile(Extent.whole(path), datatype)
        count = file.count_samples(path)
        check_file(path, file, count)
        centre = float(gqrx["centre"]) if gqrx else None
        began = start_in_name(path)
        time = began and utc_text(began)
        return IQRecording(
            str(path),
            rate,
            [range(count)],
            file,
            centres=[centre],
            real=file.real,
            shared=True,
            source=SigMFSource.of(path, datatype, rate, frequency=centre, datetime=time),
            clock=[(0, began)] if began else [],
        )


def _datatype_from_name(path: Path) -> str | None:
    ending = file_ending(path)
    if ending in RAW_FORMATS:
        return RAW_FORMATS[ending]
    return GQRX_DATATYPE if GQRX_NAME.search(path.name) else None


def _open_stream(path: Path, datatype: str, rate: float) -> IQStream:
    descriptor = STANDARD_INPUT if str(path) == "-" else os.open(path, os.O_RDONLY)
    if os.isatty(descriptor):
        raise JamscopeError(
            "- reads samples from a pipe, and this is a terminal: "
            "try rtl_sdr - | jamscope recognize -"
        )
    dtype = value_dtype(datatype)
    width = values_per_sample(datatype)
    pipe = Pipe(descriptor, dtype, width)
    probe_samples = STREAM_PROBE_BYTES // (dtype.itemsize * width)
    if pipe.wait(probe_samples) >= probe_samples:
        check_bytes(path, [pipe(0, probe_samples).tobytes()], datatype)
    clock = [(0, pipe.began)] if pipe.began else []
    real = is_real(datatype)
    return IQStream(str(path), rate, [ENDLESS], pipe, real=real, clock=clock, pipe=pipe)

"""Files from GNU Radio's File Meta Sink. Each header becomes a SigMF capture.

A header is two dictionaries in GNU Radio's PMT serialisation: the fixed fields, and then any stream
tags. It stands before its samples, or with all the others in a file NAME.hdr.
"""

import io
import struct
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, BinaryIO

import attrs

from jamscope.plugin import IQRecording, JamscopeError, ReadOptions, SigMFSource, utc_text
from jamscope_plugins.readers.extent import Extent
from jamscope_plugins.readers.flags import NOT_FOR_IQ_FILES
from jamscope_plugins.readers.iq.foreign import GNU_RADIO_MAGIC, is_gnu_radio_header
from jamscope_plugins.readers.iq.samples import sigmf_datatype
from jamscope_plugins.readers.iq.sigmf_recording import build_recording
from jamscope_plugins.readers.iq.sigmf_schema import Metadata

DETACHED = ".hdr"
FIXED_BYTES = 149
MAX_HEADER_BYTES = 1 << 20
# The kind and the bits of a value, by the `type`: byte, short, int, float and double.
VALUES = {0: ("i", 8), 1: ("i", 16), 2: ("i", 32), 5: ("f", 32), 6: ("f", 64)}
# rx_time counts from when the radio was switched on, unless its clock was set: 2001 to 2100.
UNIX_TIMES = range(10**9, 41 * 10**8)

# The first byte of a serialised value.
TRUE, FALSE, SYMBOL, PAIR, DICTIONARY, TUPLE = 0, 1, 2, 7, 9, 12
NUMBERS = {3: ">i", 4: ">d", 11: ">Q", 13: ">q"}


@attrs.frozen
class GnuRadio:
    """A file of any name from GNU Radio's File Meta Sink, with inline or detached headers."""

    name = "gnuradio"
    formats = ()
    gives = IQRecording
    ignores = NOT_FOR_IQ_FILES

    def accepts(self, path: Path, options: ReadOptions) -> bool:
        return _begins_with_header(path) or _begins_with_header(Path(f"{path}{DETACHED}"))

    def open(self, path: Path, options: ReadOptions) -> IQRecording:
        data = path.with_suffix("") if path.suffix == DETACHED else path
        is_inline = _begins_with_header(data)
        header_path = data if is_inline else Path(f"{data}{DETACHED}")
        try:
            with header_path.open("rb") as file:
                metadata = _metadata(data, list(_headers(file, is_inline)), is_inline)
        except (struct.error, ArithmeticError, LookupError, TypeError, ValueError) as error:
            raise JamscopeError(
                f"{header_path} has a header of GNU Radio's File Meta Sink that cannot be read "
                f"({error}): record it with a plain File Sink"
            ) from error
        return build_recording(str(data), header_path, metadata, Extent.whole(data), options)


def _begins_with_header(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(FIXED_BYTES)
    return is_gnu_radio_header(head)


def _headers(file: BinaryIO, is_inline: bool) -> Iterator[dict[str, Any]]:
    """If the flowgraph was killed, the last one says that it has no samples, and they follow."""
    while len(fixed := file.read(FIXED_BYTES)) == FIXED_BYTES:
        if not fixed.startswith(GNU_RADIO_MAGIC):
            return
        header = dict(_entries(io.BytesIO(fixed)))
        if not FIXED_BYTES <= header["strt"] <= MAX_HEADER_BYTES or header["bytes"] < 0:
            raise ValueError(f"it claims {header['strt']:,} bytes")
        tags = file.read(header["strt"] - FIXED_BYTES)
        # Other tags may be of any type, so this one is found by its name.
        _, found, rest = tags.partition(b"\x02\x00\x07rx_freq")
        if found and rest[0] in NUMBERS:
            header["rx_freq"] = _value(io.BytesIO(rest))
        yield header
        if is_inline:
            file.seek(header["bytes"], io.SEEK_CUR)


def _metadata(data: Path, headers: list[dict[str, Any]], is_inline: bool) -> Metadata:
    first = headers[0]
    # The sink's own settings fill the first header, which stays empty if the radio's tags follow.
    filled = [header for header in headers if header["bytes"]] or headers[-1:]
    rates = {header["rx_rate"] for header in filled}
    if len(rates) > 1:
        raise ValueError("the sample rate changes")
    rate = rates.pop()
    kind, bits = VALUES[first["type"]]
    if 8 * first["size"] != bits * (2 if first["cplx"] else 1):
        raise ValueError("its items are vectors, and not samples")
    datatype = sigmf_datatype(kind, bits, real=not first["cplx"])
    metadata = SigMFSource.of(data, datatype, rate).metadata
    metadata["global"]["core:dataset"] = data.name
    metadata["captures"] = list(_captures(headers, rate, is_inline))
    return metadata


def _captures(headers: list[dict[str, Any]], rate: float, is_inline: bool) -> Iterator[Metadata]:
    start = 0
    lost = 0
    last_time = None
    last_time_start = 0
    for header in headers:
        capture: Metadata = {"core:sample_start": start}
        time = header["rx_time"]
        seconds, fraction = time
        if time != last_time:  # a header that any other tag begins repeats the last time
            if last_time and start > last_time_start:
                elapsed_s = seconds - last_time[0] + fraction - last_time[1]
                lost += max(round(elapsed_s * rate) - (start - last_time_start), 0)
            last_time, last_time_start = time, start
            if seconds in UNIX_TIMES:
                capture["core:datetime"] = utc_text(datetime.fromtimestamp(seconds + fraction, UTC))
        capture["core:global_index"] = start + lost
        if is_inline:
            capture["core:header_bytes"] = header["strt"]
        if "rx_freq" in header:
            capture["core:frequency"] = header["rx_freq"]
        yield capture
        start += header["bytes"] // header["size"]


def _entries(data: BinaryIO) -> Iterator[tuple[str, Any]]:
    """Of a dictionary, which is a list of pairs."""
    while _unpack(data, "B") in (PAIR, DICTIONARY):
        _unpack(data, "B")
        yield _value(data), _value(data)


def _value(data: BinaryIO) -> Any:
    tag = _unpack(data, "B")
    if tag in (TRUE, FALSE):
        return tag == TRUE
    if tag == SYMBOL:
        return data.read(_unpack(data, ">H")).decode()
    if tag == TUPLE:
        return tuple(_value(data) for _ in range(_unpack(data, ">I")))
    return _unpack(data, NUMBERS[tag])


def _unpack(data: BinaryIO, format: str) -> Any:
    (value,) = struct.unpack(format, data.read(struct.calcsize(format)))
    return value

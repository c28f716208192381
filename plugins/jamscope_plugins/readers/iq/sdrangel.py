"""SDRangel's .sdriq: a header of 32 bytes, and then I and Q."""

import struct
import zlib
from datetime import UTC, datetime
from pathlib import Path

import attrs

from jamscope.plugin import IQRecording, JamscopeError, ReadOptions, SigMFSource, utc_text
from jamscope_plugins.readers.extent import Extent
from jamscope_plugins.readers.flags import NOT_FOR_IQ_FILES, file_ending
from jamscope_plugins.readers.iq.sigmf_recording import build_recording

HEADER = struct.Struct("<IQQI4xI")  # the rate, the centre, the start, the bits, and a CRC-32
CRC_BYTES = 4
DATATYPES = {16: "ci16_le", 24: "ci32_le"}
YEAR_2100_S = 41 * 10**8  # a later start is in milliseconds, as newer versions write it


@attrs.frozen
class SdrAngel:
    """SDRangel's .sdriq, whose header gives the rate, the centre and the time."""

    name = "sdriq"
    formats = ()
    gives = IQRecording
    ignores = NOT_FOR_IQ_FILES

    def accepts(self, path: Path, options: ReadOptions) -> bool:
        return file_ending(path) == "sdriq"

    def open(self, path: Path, options: ReadOptions) -> IQRecording:
        with path.open("rb") as file:
            header = file.read(HEADER.size).ljust(HEADER.size, b"\0")
        rate, centre, start, bits, crc = HEADER.unpack(header)
        if crc != zlib.crc32(header[:-CRC_BYTES]) or bits not in DATATYPES:
            raise JamscopeError(
                f"{path} has a damaged or an early SDRangel header: mend it with rescuesdriq"
            )
        start_s = start if start < YEAR_2100_S else start / 1000
        time = utc_text(datetime.fromtimestamp(start_s, UTC)) if 0 < start_s < YEAR_2100_S else None
        data = Extent.whole(path)
        samples = range(HEADER.size, data.size)
        source = SigMFSource.of(
            path, DATATYPES[bits], rate, samples, frequency=centre or None, datetime=time
        )
        return build_recording(str(path), path, source.metadata, data, options)

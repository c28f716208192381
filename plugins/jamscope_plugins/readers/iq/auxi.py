"""A WAV file's `auxi` chunk, in which SDR programs keep the centre frequency and the time.

Most write it in binary. Its times have no zone, and are UTC from some programs and local from
others, so they are not read. SDR Console writes XML instead.
"""

import logging
import re
import struct
from datetime import UTC, datetime
from pathlib import Path

from jamscope_plugins.readers.iq.file_names import Stated, frequencies_in_name

log = logging.getLogger(__name__)
BINARY = struct.Struct("<HH28xI")  # two times that begin with a year and a month; then the centre
YEARS, MONTHS = range(1900, 3000), 12
WRAP_HZ = 1 << 32  # a higher centre loses its top bits
NAME_ROUNDING = 0.01  # as in 5.8GHz
XML_CENTRE = re.compile(rb'\bRadioCenterFreq="(\d{1,12})"')
XML_START = re.compile(rb'\bUTCSeconds="(\d{1,10})"')
# In the later files of a split recording, the time may be that of the first.
XML_LATER_FILE = re.compile(rb'\bSequence="0*[1-9]')


def read_auxi(auxi: bytes, path: Path) -> Stated:
    if b"<" in auxi and (xml := _read_xml(auxi.replace(b"\0", b""))) != Stated():
        return xml  # without its zeros, UTF-16 reads as ASCII
    if len(auxi) < BINARY.size:
        return Stated()
    year, month, centre = BINARY.unpack_from(auxi)
    is_binary = month <= MONTHS and (year == 0 or year in YEARS)
    return Stated(centre=_unwrapped(centre, path) if is_binary and centre else None)


def _read_xml(xml: bytes) -> Stated:
    centre = XML_CENTRE.search(xml)
    start = None if XML_LATER_FILE.search(xml) else XML_START.search(xml)
    return Stated(
        centre=float(centre[1]) if centre else None,
        start=datetime.fromtimestamp(int(start[1]), UTC) if start else None,
    )


def _unwrapped(centre: int, path: Path) -> float:
    """With the top bits of a frequency in the file's name, if that has the same low bits."""
    for named in frequencies_in_name(path):
        whole = centre + WRAP_HZ * round((named - centre) / WRAP_HZ)
        if whole > centre and abs(whole - named) < NAME_ROUNDING * named:
            message = "%s: its header has no room for the centre, so its name gives %.12g MHz"
            log.info(message, path, whole / 1e6)
            return float(whole)
    return float(centre)

"""When a recording began, where its name or its header says so in UTC.

A time of unknown zone is left out: SDR++'s and SDRconnect's names, and a binary auxi chunk.
"""

import re
from datetime import UTC, datetime
from pathlib import Path

from jamscope.plugin import JamscopeError, parse_time

DATE_AND_TIME = r"(\d{4})[-_]?(\d\d)[-_]?(\d\d)[-_T ](\d\d)[-_:]?(\d\d)[-_:]?(\d\d)"
UTC_IN_NAMES = (
    re.compile(rf"gqrx_{DATE_AND_TIME}_", re.IGNORECASE),  # it always writes UTC
    re.compile(rf"(?<!\d){DATE_AND_TIME}Z(?![a-z])"),  # as SDR#, SDRuno and HDSDR mark it
)
# SDR Console's XML. In the later files of a split recording, the time may be that of the first.
UTC_SECONDS = re.compile(rb'\bUTCSeconds="(\d{1,10})"')
LATER_FILE = re.compile(rb'\bSequence="0*[1-9]')


def start_in_name(path: Path) -> datetime | None:
    for pattern in UTC_IN_NAMES:
        if match := pattern.search(path.name):
            try:
                return parse_time("{}-{}-{}T{}:{}:{}Z".format(*match.groups()))
            except JamscopeError:  # the digits are no date
                continue
    return None


def start_in_auxi(auxi: bytes) -> datetime | None:
    """Of a WAV file's chunk."""
    xml = auxi.replace(b"\0", b"")  # so that UTF-16 reads as ASCII
    match = UTC_SECONDS.search(xml)
    if match is None or LATER_FILE.search(xml):
        return None
    return datetime.fromtimestamp(int(match[1]), UTC)

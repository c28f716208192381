"""Files that are no bare samples, whatever their name or --format says."""

import codecs
import re

import numpy as np

from jamscope.plugin import JamscopeError, NotARecording

CONTAINER_MAGIC = {
    b"RIFF": "wav",
    b"RF64": "wav",
    b"\x93NUMPY": "npy",
    b"MATLAB": "mat",
    b"\x89HDF\r\n": "h5",
}
GNU_RADIO_MAGIC = (b"\x07\x07\x02\x00", b"\x09\x07\x02\x00")  # before and since version 3.9
OTHER_MAGIC = {
    b"\x89PNG\r\n": "a picture",
    b"\xff\xd8\xff\xe0": "a picture",
    b"\xff\xd8\xff\xe1": "a picture",
    b"GIF89a": "a picture",
    b"BZh91AY": "compressed by bzip2",
    b"%PDF-": "a PDF document",
    b"PK\x03\x04": "a zip archive",
    b"\x1f\x8b\x08\x00": "compressed by gzip",
    b"\x1f\x8b\x08\x08": "compressed by gzip",
    b"\xfd7zXZ\x00": "compressed by xz",
    b"\x28\xb5\x2f\xfd": "compressed by zstd",
    b"7z\xbc\xaf\x27\x1c": "a 7-Zip archive",
    b"SQLite format": "a database",
    b"\x7fELF": "a program",
    b"\xd4\xc3\xb2\xa1": "a capture of network packets",
    b"\x0a\x0d\x0d\x0a": "a capture of network packets",
    b"PAR1": "a Parquet table",
}
# Text has no control characters but these. It has many different characters, and a separator
# here and there. It is mostly ASCII, or else UTF-8.
TEXT_CONTROLS = b"\t\n\f\r\x1b"
SEPARATOR = re.compile(rb"[\s,;]")
FEWEST_CHARACTERS, LEAST_SEPARATOR_SHARE, LEAST_ASCII_SHARE = 7, 0.01, 0.85
MOST_BROKEN_SHARE = 0.01  # of UTF-8's characters, since a probe may cut one in two


def is_gnu_radio_header(head: bytes) -> bool:
    return head.startswith(GNU_RADIO_MAGIC) and b"rx_rate" in head


def check_are_samples(name: object, probes: list[bytes]) -> None:
    head = probes[0] if probes else b""
    for magic, container in CONTAINER_MAGIC.items():
        if head.startswith(magic):
            raise JamscopeError(
                f"{name} begins as a {container} file does, and not with samples: "
                f"save it as a file that ends in .{container}"
            )
    if is_gnu_radio_header(head):
        raise JamscopeError(
            f"{name} has the headers of GNU Radio's File Meta Sink among its samples: "
            "save it as a file by itself, or use a plain File Sink"
        )
    for magic, kind in OTHER_MAGIC.items():
        if head.startswith(magic):
            raise NotARecording(f"{name} is {kind}, and not samples")
    if _is_text(b"".join(probes)):
        raise NotARecording(f"{name} is text, and not samples")


def _is_text(data: bytes) -> bool:
    wide = data.removeprefix(codecs.BOM_UTF16_LE)
    if not any(wide[1::2]):
        data = wide[::2]
    octets = np.frombuffer(data.translate(None, TEXT_CONTROLS), np.uint8)
    if not len(octets) or octets.min() < ord(" "):
        return False
    is_separated = len(SEPARATOR.findall(data)) > LEAST_SEPARATOR_SHARE * len(data)
    if len(set(data)) < FEWEST_CHARACTERS or not is_separated:
        return False
    broken_count = data.decode(errors="replace").count("\N{REPLACEMENT CHARACTER}")
    is_ascii = np.mean(octets <= ord("~")) > LEAST_ASCII_SHARE
    return bool(is_ascii or broken_count < MOST_BROKEN_SHARE * len(data))

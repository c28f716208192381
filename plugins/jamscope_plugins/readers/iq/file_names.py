"""What the names of SDR programs' files say. No other name is read: its numbers could be anything.

A time is taken only where the program writes UTC. SDR++, SDRconnect, SDR Console, URH and
osmocom_fft write local time, and so do hackrf_transfer and airspy_rx, in spite of their Z.
"""

import logging
import re
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from jamscope.plugin import HIGHEST_HZ, JamscopeError, ReadOptions, parse_time, utc_text

log = logging.getLogger(__name__)
PREFIXES = {"": 0, "k": 3, "m": 6, "g": 9}  # powers of ten
NUMBER = r"\d+(?:\.\d+)?(?:e[+-]?\d+)?"
CENTRE = rf"(?P<centre>{NUMBER}[kmg]?)"
RATE = rf"(?P<rate>{NUMBER}[kmg]?)"
TIME = r"\d{4}[-_]?\d\d[-_]?\d\d[-_T ]\d\d[-_:]?\d\d[-_:]?\d\d"
UTC = rf"(?P<utc>{TIME})"
UTC_MS = rf"(?P<utc>{TIME}(?:[-_]\d{{3}})?)"
URH_NUMBER = r"\d+(?:[_,.]\d+)?[kmg]?"  # it writes an underscore for the decimal point


class Convention(NamedTuple):
    """How a `program` names its files. `format` is given where the ending does not say it."""

    program: str
    pattern: str
    format: str | None = None


# The first that is found in a name counts.
CONVENTIONS = (
    Convention("GQRX", rf"gqrx_{UTC}_{CENTRE}_{RATE}_fc(?:.*\.raw|\.[\w-]+)?$", "cf32"),
    Convention("SigDigger", rf"sigdigger_(?:{UTC}Z_)?{RATE}_{CENTRE}_float32_iq", "cf32"),
    Convention("SatDump", rf"{UTC_MS}_{RATE}SPS_{CENTRE}Hz"),
    Convention("rtl_433", r"_(?P<centre>\d{3,4}(?:\.\d+)?M)_(?P<rate>\d{3,4}k)\.c(?:u8|s16)$"),
    Convention("osmocom_fft", rf"-f{CENTRE}-s{RATE}-t\d{{14}}"),
    Convention("URH", rf"-(?P<centre>{URH_NUMBER})Hz-(?P<rate>{URH_NUMBER})Sps"),
    Convention("RF Analyzer", rf"_{CENTRE}Hz_{RATE}Sps\.iq$"),
    Convention("hackrf_transfer", rf"HackRF_{TIME}Z(?:_{CENTRE}Hz_IQ)?"),
    Convention("airspy_rx", rf"AirSpy_{TIME}Z(?:_{CENTRE}Hz_IQ)?"),
    Convention("SDR#", rf"SDRSharp_{UTC}Z_{CENTRE}Hz_IQ"),
    Convention("early SDR#", rf"SDRSharp_{TIME}Z?_{CENTRE}Hz(?:_IQ)?\.wav$"),
    Convention("HDSDR", rf"HDSDR_{UTC}Z_{CENTRE}Hz_[RI]F"),
    Convention("SDRuno", rf"SDRuno_{UTC}Z_{CENTRE}Hz"),
    Convention("SDRconnect", rf"SDRconnect_IQ_{TIME}_{CENTRE}Hz"),
    Convention("SDR++", rf"baseband_{CENTRE}Hz_\d\d-\d\d-\d\d_\d\d-\d\d-\d{{4}}"),
    Convention("SDR Console", rf"\d\d-\w{{3}}-\d{{4}} \d{{6}}\.\d{{3}} {CENTRE}Hz"),
    Convention("KiwiSDR", rf"{UTC}Z_{CENTRE}(?:_.+)?_iq\.wav$"),
    Convention("SDRangel", r"[._](?P<utc>\d{4}-\d\d-\d\dT\d\d_\d\d_\d\d_\d{3})\.wav$"),
    Convention("ISO 8601", rf"(?<!\d){UTC}Z(?![a-z])"),  # any other time that is marked as UTC
)


class Stated(NamedTuple):
    """What is said about a recording. The centre and the rate are in hertz."""

    centre: float | None = None
    rate: float | None = None
    start: datetime | None = None


def format_in_name(path: Path) -> str | None:
    found = _convention(path)
    return found[0].format if found else None


def with_name(path: Path, stated: Stated, options: ReadOptions) -> Stated:
    """Adds from the name what the file's contents have not `stated`, and says so."""
    found = _convention(path)
    if found is None:
        return stated
    convention, fields = found
    centre = _hertz(fields.get("centre"))
    rate = _hertz(fields.get("rate"))
    start = _time(fields.get("utc"))
    taken = []
    if centre and not stated.centre and options.centre is None:
        taken.append(f"the centre, {centre / 1e6:.12g} MHz")
    if rate and not stated.rate and options.rate is None:
        taken.append(f"the rate, {rate / 1e6:.12g} MS/s")
    if start and not stated.start and options.start is None:
        taken.append(f"the start, {utc_text(start)}")
    if taken:
        log.info("%s: its name (%s) gives %s", path, convention.program, "; ".join(taken))
    return Stated(stated.centre or centre, stated.rate or rate, stated.start or start)


def frequencies_in_name(path: Path) -> list[float]:
    """Every number of hertz in any name. They can only confirm what the file itself says."""
    numbers = re.findall(rf"({NUMBER}[kmg]?)Hz", path.name, re.IGNORECASE)
    return [hertz for hertz in map(_hertz, numbers) if hertz]


def _convention(path: Path) -> tuple[Convention, dict[str, str]] | None:
    for convention in CONVENTIONS:
        if match := re.search(convention.pattern, path.name, re.IGNORECASE):
            return convention, match.groupdict()
    return None


def _hertz(text: str | None) -> float | None:
    """In decimal arithmetic, since 433.92 × 1e6 is not exact in binary."""
    if text is None:
        return None
    spelling = re.sub("[_,]", ".", text.lower())
    number = spelling.rstrip("kmg")
    if not 0 < float(number) <= HIGHEST_HZ:
        return None
    hertz = float(Decimal(number).scaleb(PREFIXES[spelling[len(number) :]]))
    return hertz if hertz <= HIGHEST_HZ else None


def _time(text: str | None) -> datetime | None:
    if text is None:
        return None
    digits = re.sub(r"\D", "", text)
    date, time, milliseconds = digits[:8], digits[8:14], digits[14:]
    try:
        return parse_time(f"{date}T{time}.{milliseconds or 0}Z")
    except JamscopeError:  # the digits are no date
        return None

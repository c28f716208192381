"""What the user's flags say about a recording, against what its file says."""

import logging
from pathlib import Path
from typing import TypeVar

from jamscope.plugin import JamscopeError, ReadOptions

log = logging.getLogger(__name__)
T = TypeVar("T")

# The values of --format for raw samples, which are file endings too, and their SigMF datatypes.
RAW_FORMATS = {
    "cf32": "cf32_le",
    "fc32": "cf32_le",
    "cfile": "cf32_le",
    "ci16": "ci16_le",
    "cs16": "ci16_le",
    "sc16": "ci16_le",
    "ci8": "ci8",
    "cs8": "ci8",
    "sc8": "ci8",
    "cu8": "cu8",
    "ri8": "ri8",
    "ru8": "ru8",
    "cf64": "cf64_le",
    "ci32": "ci32_le",
    "cu16": "cu16_le",
    "rf32": "rf32_le",
    "ri16": "ri16_le",
}
LOWEST_LIKELY_RATE_HZ = 1000  # a lower rate was probably meant in MS/s


def file_ending(path: Path) -> str:
    """In lower case, and without its dot."""
    return path.suffix[1:].lower()


def is_container(path: Path, options: ReadOptions, name: str, *other_endings: str) -> bool:
    """Whether --format names this container, or else the file's ending does."""
    if options.format == name:
        return True
    names_no_container = options.format is None or options.format in RAW_FORMATS
    return names_no_container and file_ending(path) in (name, *other_endings)


def choose_rate(name: object, options: ReadOptions, stated: float | None = None) -> float:
    """The sample rate in Hz. `stated` is what the file itself says."""
    rate = _prefer_flag(name, "--rate", options.rate, stated)
    if rate is None:
        raise JamscopeError(
            f"{name} has no sample rate: pass --rate 10e6, or put a .sigmf-meta file beside it"
        )
    if 0 < rate < LOWEST_LIKELY_RATE_HZ:
        message = "%s: the sample rate is only %g Hz; for %g MS/s, pass --rate %gM"
        log.warning(message, name, rate, rate, rate)
    return float(rate)


def choose_datatype(name: object, options: ReadOptions, stated: str) -> str:
    given = RAW_FORMATS.get(options.format or "")
    return _prefer_flag(name, "--format", given, stated) or stated


def choose_channel(name: object, options: ReadOptions, channels: int) -> int:
    if channels == 1:
        if options.channel:
            raise JamscopeError(f"{name} has 1 channel: leave --channel out")
        return 0
    if options.channel is None or not 0 <= options.channel < channels:
        raise JamscopeError(
            f"{name} has {channels} channels: pass --channel, from 0 to {channels - 1}"
        )
    return options.channel


def _prefer_flag(name: object, flag: str, given: T | None, stated: T | None) -> T | None:
    if given is None:
        return stated
    if stated is not None and stated != given:
        log.warning("%s says %s, but %s %s wins", name, _shown(stated), flag, _shown(given))
    return given


def _shown(value: object) -> object:
    return f"{value:.10g}" if isinstance(value, float) else value

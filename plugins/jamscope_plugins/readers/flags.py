"""What the user's flags say about a recording, against what its file says."""

import logging
from pathlib import Path

from jamscope.plugin import JamscopeError, ReadOptions

log = logging.getLogger(__name__)

# The values of --format for raw samples, which are file endings too, and their SigMF datatypes.
RAW_FORMATS = {
    "cf32": "cf32_le",
    "ci16": "ci16_le",
    "ci8": "ci8",
    "cu8": "cu8",
    "ri8": "ri8",
    "fc32": "cf32_le",
    "cfile": "cf32_le",
    "cs16": "ci16_le",
    "sc16": "ci16_le",
    "cs8": "ci8",
    "sc8": "ci8",
    "ru8": "ru8",
    "cf64": "cf64_le",
    "fc64": "cf64_le",
    "ci32": "ci32_le",
    "cs32": "ci32_le",
    "sc32": "ci32_le",
    "cu16": "cu16_le",
    "rf32": "rf32_le",
    "ri16": "ri16_le",
    # PortaPack's and inspectrum's.
    "c16": "ci16_le",
    "c8": "ci8",
    "uc8": "cu8",
    # Universal Radio Hacker's, which count the bits of I and Q together.
    "complex": "cf32_le",
    "complex16s": "ci8",
    "complex16u": "cu8",
    "complex32s": "ci16_le",
    "complex32u": "cu16_le",
}
# The flags that readers of these kinds ignore.
NOT_FOR_IQ_FILES = ("columns", "variable", "examples")
NOT_FOR_TABLES = ("rate", "channel", "variable", "examples")
LOWEST_LIKELY_RATE_HZ = 1000  # a lower rate was probably meant in MS/s


def file_ending(path: Path) -> str:
    """In lower case, and without its dot."""
    return path.suffix[1:].lower()


def is_container(path: Path, options: ReadOptions, name: str, *other_endings: str) -> bool:
    """Whether --format names this container, or else the file's ending does. No stream is one."""
    if not path.is_file():
        return False
    if options.format is None:
        return file_ending(path) in (name, *other_endings)
    return options.format == name


def choose_rate(
    name: object, options: ReadOptions, stated: float | None = None, remedy: str | None = None
) -> float:
    """The sample rate in Hz. `stated` is what the file says, and `remedy` how it could say so."""
    rate = stated if options.rate is None else options.rate
    if stated is not None and stated != rate:
        log.warning("%s says %.10g, but --rate %.10g wins", name, stated, rate)
    if rate is None:
        otherwise = f", or {remedy}" if remedy else ""
        raise JamscopeError(f"{name} has no sample rate: pass --rate 10e6{otherwise}")
    if 0 < rate < LOWEST_LIKELY_RATE_HZ:
        message = "%s: the sample rate is only %g Hz; for %g MS/s, pass --rate %gM"
        log.warning(message, name, rate, rate, rate)
    return float(rate)


def note_own_format(name: object, options: ReadOptions, *own: str) -> None:
    """The file says how it is stored, which is as `own` formats or datatypes say."""
    if options.format and {options.format, RAW_FORMATS.get(options.format)}.isdisjoint(own):
        message = "%s says that it is %s, so --format %s is not used"
        log.warning(message, name, own[0].removesuffix("_le"), options.format)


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

"""What the user says about a recording, against what its file says."""

import logging
from pathlib import Path
from typing import TypeVar

from jamscope.plugin import JamscopeError, ReadOptions

log = logging.getLogger(__name__)
T = TypeVar("T")
# The values of --format for bare samples, which are file endings too, and their SigMF datatypes.
FORMATS = (
    dict.fromkeys(["cf32", "fc32", "cfile"], "cf32_le")
    | dict.fromkeys(["ci16", "cs16", "sc16"], "ci16_le")
    | dict.fromkeys(["ci8", "cs8", "sc8"], "ci8")
    | {name: name for name in ("cu8", "ri8", "ru8")}
    | {name: f"{name}_le" for name in ("cf64", "ci32", "cu16", "rf32", "ri16")}
)


def claims(path: Path, options: ReadOptions, name: str, *endings: str) -> bool:
    """Whether --format names this container, or else the file's ending does."""
    return options.format == name or (
        path.suffix[1:].lower() in (name, *endings) and options.format in (None, *FORMATS)
    )


def chosen(name: object, flag: str, given: T | None, stated: T | None) -> T | None:
    if None not in (given, stated) and given != stated:
        log.warning("%s says %s, but %s %s wins", name, _shown(stated), flag, _shown(given))
    return stated if given is None else given


def rate_of(name: object, options: ReadOptions, stated: float | None = None) -> float:
    if (rate := chosen(name, "--rate", options.rate, stated)) is None:
        raise JamscopeError(f"{name} has no sample rate: pass --rate 10e6, or put a .sigmf-meta file beside it")
    if 0 < rate < 1000:
        log.warning("%s: the sample rate is only %g Hz; for %g MS/s, pass --rate %gM", name, rate, rate, rate)
    return float(rate)


def datatype_of(name: object, options: ReadOptions, stated: str) -> str:
    return chosen(name, "--format", FORMATS.get(options.format or ""), stated) or stated


def channel_of(name: object, options: ReadOptions, channels: int) -> int:
    if (options.channel is None and channels > 1) or not 0 <= (options.channel or 0) < channels:
        choice = "leave --channel out" if channels == 1 else f"pass --channel, from 0 to {channels - 1}"
        raise JamscopeError(f"{name} has {channels} channel{'s' * (channels > 1)}: {choice}")
    return options.channel or 0


def _shown(value: object) -> object:
    return f"{value:.10g}" if isinstance(value, float) else value

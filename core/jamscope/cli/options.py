"""The options that commands share."""

import logging
import re
from datetime import datetime
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

from jamscope.cli.messages import Failures
from jamscope.types.errors import JamscopeError
from jamscope.types.read_options import ReadOptions
from jamscope.types.utc import as_utc, parse_day_or_time, parse_time, utc_text

log = logging.getLogger(__name__)
NUMBER = r"(?P<number>(\d+\.?\d*|\.\d+)(e[+-]?\d+)?)\s*"
RATE = re.compile(NUMBER + r"(?P<prefix>[kmg]?)(hz|s/s|sps)?")
SIZE = re.compile(NUMBER + r"(?P<prefix>[kmgt]?)(?P<binary>i?)b?")
FEWEST_BYTES, MOST_BYTES = 100_000, 1e18
PREFIXES = {"": 1, "k": 1e3, "m": 1e6, "g": 1e9}
MOST_EXAMPLES, MOST_JOBS = 1_000_000, 256  # any more is a slip of the finger


def hertz(text: str) -> float:
    """10e6, 10M, 10MHz and 10 MS/s are the same rate."""
    match = RATE.fullmatch(text.strip().lower())
    if not match or not _hertz_of(match):
        raise BadParameter(f"{text!r} is not a sample rate such as 10e6, 10M or 10MHz")
    return _hertz_of(match)


def centre_hertz(text: str) -> float:
    """As a rate is written, or 0 for frequencies from the centre."""
    match = RATE.fullmatch(text.strip().lower())
    if not match:
        raise BadParameter(f"{text!r} is not a frequency such as 1575.42e6, 1575.42M or 1.57542GHz")
    return _hertz_of(match)


def _hertz_of(match: re.Match[str]) -> float:
    return round(float(match["number"]) * PREFIXES[match["prefix"]], 3)  # 4.092 × 1e6 is inexact


def start_time(text: str) -> datetime:
    try:
        time = parse_time(text)
    except JamscopeError as error:
        raise BadParameter(str(error)) from error
    if time.tzinfo is None:
        log.warning("--start has no time zone, so it is taken as UTC: %s", utc_text(time))
    return time


def day_or_time(text: str) -> datetime:
    try:
        return as_utc(parse_day_or_time(text))
    except JamscopeError as error:
        raise BadParameter(str(error)) from error


def byte_count(text: str) -> int:
    """20GB, 20 G and 20e9 are the same. A small number without a unit was not meant as bytes."""
    match = SIZE.fullmatch(text.strip().lower())
    if not match or (0 < float(match["number"]) < FEWEST_BYTES and not match["prefix"]):
        raise BadParameter(f"{text!r} is not a size such as 500MB, 20GB or 0")
    base = 1024 if match["binary"] else 1000
    count = float(match["number"]) * base ** ["", "k", "m", "g", "t"].index(match["prefix"])
    return int(min(count, MOST_BYTES))


def read_options(
    rate: float | None,
    format: str | None,
    channel: int | None,
    columns: list[str] | None,
    variable: str | None,
    examples: str | None,
    failures: Failures,
) -> ReadOptions:
    meanings = _meanings(columns or [])
    return ReadOptions(
        rate, format, channel, meanings, variable, failures.report, examples=examples
    )


def _meanings(columns: list[str]) -> dict[str, str]:
    """TOA=toa_ns,Freq=rf_ghz, whether given at once or in turn."""
    meanings = {}
    for pair in filter(str.strip, ",".join(columns).split(",")):
        heading, _, meaning = pair.rpartition("=")
        if not heading.strip():
            raise JamscopeError(
                f"--columns {meaning} must be a heading and its meaning, such as TOA=toa_ns"
            )
        meanings[heading] = meaning
    return meanings


# Where settings and components come from.
ConfigFile = Annotated[Path | None, Option("--config", help="Settings in place of ./engine.toml.")]
Plugins = Annotated[
    list[Path] | None, Option("--plugin", help="A Python file of components to load; may repeat.")
]
ModelName = Annotated[str, Option("--model", help="A shipped model's name, or a model's folder.")]
AnyModel = Annotated[
    str | None, Option(help="A shipped model or a folder. Default: the first shipped that fits.")
]
FirstModel = Annotated[
    str | None, Option(help="A shipped model or a folder. Default: the first shipped.")
]

# How to read recordings.
Rate = Annotated[
    float | None, Option(parser=hertz, metavar="HZ", help="The sample rate, such as 10e6 or 10M.")
]
Centre = Annotated[
    float | None,
    Option(
        "--centre",
        "--center",
        parser=centre_hertz,
        metavar="HZ",
        help="The centre frequency, such as 1575.42M.",
    ),
]
Start = Annotated[
    datetime | None,
    Option(
        parser=start_time,
        metavar="TIME",
        help="When the first sample was taken, such as 2025-03-01T14:30Z. UTC, if it has no zone.",
    ),
]
Format = Annotated[
    str | None,
    Option(help="For a file that does not say: cf32, ci16, ci8, cu8, ri16, rs2, wav, csv, ..."),
]
Channel = Annotated[int | None, Option(min=0, help="Which channel of several, from 0.")]
Variable = Annotated[
    str | None, Option(metavar="NAME", help="Which array of a file has the samples.")
]
Examples = Annotated[
    str | None, Option(metavar="rows|columns", help="Which way an array's examples lie.")
]
Columns = Annotated[
    list[str] | None,
    Option(metavar="A=B", help="What a column or an array is: TOA=toa_ns, mods=label."),
]
Baseline = Annotated[
    Path | None, Option(metavar="FILE", help="A quiet recording from the same receiver and site.")
]
Data = Annotated[
    Path | None,
    Option(help="A folder for each label, annotated SigMF, an array file or a pulse table."),
]

# What to simulate.
Seed = Annotated[int | None, Option(min=0, help="Instead of the seed in engine.toml.")]
COUNT_OPTION = Option(min=1, max=MOST_EXAMPLES, help="Simulated examples of each type.")
Count = Annotated[int, COUNT_OPTION]
OptionalCount = Annotated[int | None, COUNT_OPTION]

# Who does the work.
Jobs = Annotated[
    int, Option(min=1, max=MOST_JOBS, metavar="N", help="Spread the work over N processes.")
]
JobsIfLong = Annotated[
    int | None,
    Option(
        min=1,
        max=MOST_JOBS,
        metavar="N",
        help="Spread the work over N processes. By default, long work takes one for each core.",
    ),
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Or over the Dask cluster at this address.")
]

# Where results go.
By = Annotated[
    list[str] | None, Option(help="Also give the accuracy against this parameter, such as jnr_db.")
]
Json = Annotated[bool, Option("--json", help="Print JSON Lines instead of a table.")]
Events = Annotated[Path | None, Option(metavar="X.csv", help="Also write the events as a table.")]
Report = Annotated[
    Path | None, Option(metavar="X.html", help="Also write a self-contained HTML page.")
]
Force = Annotated[bool, Option("--force", help="Replace what is there.")]

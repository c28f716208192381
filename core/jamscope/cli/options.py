"""The options that commands share."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

from jamscope.data.files import ReadOptions
from jamscope.errors import JamscopeError


def hertz(text: str) -> float:
    """10e6, 10M, 10MHz and 10 MS/s are the same rate."""
    match = re.fullmatch(r"((?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)\s*([kmg]?)(?:hz|s/s|sps)?", text.strip().lower())
    if not match or not float(match[1]):
        raise BadParameter(f"{text!r} is not a sample rate such as 10e6, 10M or 10MHz")
    return float(match[1]) * {"": 1, "k": 1e3, "m": 1e6, "g": 1e9}[match[2]]


def read_options(
    rate: float | None,
    format: str | None,
    channel: int | None,
    columns: list[str] | None,
    variable: str | None,
    failures: Callable[[Exception], None] | None = None,
) -> ReadOptions:
    return ReadOptions(rate, format, channel, _columns(columns), variable, failures)


def _columns(entries: list[str] | None) -> dict[str, str]:
    """TOA=toa_ns,Freq=rf_ghz, whether given at once or in turn."""
    pairs = [each.rpartition("=") for entry in entries or () for each in entry.split(",") if each.strip()]
    if wrong := [meaning for heading, _, meaning in pairs if not heading.strip()]:
        raise JamscopeError(f"--columns {wrong[0]} must be a heading and its meaning, such as TOA=toa_ns")
    return {heading: meaning for heading, _, meaning in pairs}


ConfigFile = Annotated[Path | None, Option("--config", help="Settings to use instead of ./engine.toml.")]
Plugins = Annotated[list[Path] | None, Option("--plugin", help="A Python file of components to load; may repeat.")]
Rate = Annotated[float | None, Option(parser=hertz, metavar="HZ", help="The sample rate, such as 10e6 or 10M.")]
Format = Annotated[
    str | None, Option(help="How the file is stored: cf32, ci16, ci8, cu8, ri16, wav, npy, mat, csv, ...")
]
Channel = Annotated[int | None, Option(min=0, help="Which channel of several, from 0.")]
Variable = Annotated[str | None, Option(metavar="NAME", help="Which variable of a MATLAB file.")]
Columns = Annotated[list[str] | None, Option(metavar="A=B", help="What a pulse table's column is, such as TOA=toa_ns.")]
Data = Annotated[Path | None, Option(help="A subfolder for each label, annotated SigMF or a labelled pulse table.")]
ModelName = Annotated[str, Option("--model", help="A shipped model's name, or a model's folder.")]
AnyModel = Annotated[str | None, Option(help="A shipped model or a folder. Default: the first shipped one that fits.")]
Jobs = Annotated[int, Option(min=1, max=256, metavar="N", help="Spread the work over N processes.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Or over the Dask cluster at this address.")]
Json = Annotated[bool, Option("--json", help="Print JSON Lines instead of a table.")]
Report = Annotated[Path | None, Option(metavar="X.html", help="Also write a self-contained HTML page.")]
Seed = Annotated[int | None, Option(min=0, help="Instead of the seed in engine.toml.")]
Count = Annotated[int | None, Option(min=1, max=1_000_000, help="Simulated examples of each type.")]
Force = Annotated[bool, Option("--force", help="Replace what is there.")]

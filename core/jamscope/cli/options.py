"""The options that commands share."""

import re
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option


def hertz(text: str) -> float:
    """10e6, 10M, 10MHz and 10 MS/s are the same rate."""
    match = re.fullmatch(r"((?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)\s*([kmg]?)(?:hz|s/s|sps)?", text.strip().lower())
    if not match or not float(match[1]):
        raise BadParameter(f"{text!r} is not a sample rate such as 10e6, 10M or 10MHz")
    return float(match[1]) * {"": 1, "k": 1e3, "m": 1e6, "g": 1e9}[match[2]]


ConfigFile = Annotated[Path | None, Option("--config", help="Settings to use instead of ./engine.toml.")]
Plugins = Annotated[list[Path] | None, Option("--plugin", help="A Python file of components to load; may repeat.")]
Rate = Annotated[float | None, Option(parser=hertz, metavar="HZ", help="The sample rate, such as 10e6 or 10M.")]
Format = Annotated[str | None, Option(help="How samples are stored: cf32, ci16, ci8 or cu8.")]
Channel = Annotated[int | None, Option(min=0, help="Which channel of several, from 0.")]
Data = Annotated[Path | None, Option(help="Labelled recordings: a subfolder for each label, or annotated SigMF.")]
ModelName = Annotated[str, Option("--model", help="A shipped model's name, or a model's folder.")]
Json = Annotated[bool, Option("--json", help="Print JSON Lines instead of a table.")]
Report = Annotated[Path | None, Option(metavar="X.html", help="Also write a self-contained HTML page.")]
Seed = Annotated[int | None, Option(min=0, help="Instead of the seed in engine.toml.")]
Count = Annotated[int | None, Option(min=1, max=1_000_000, help="Simulated examples of each type.")]
Force = Annotated[bool, Option("--force", help="Replace what is there.")]

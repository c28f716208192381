"""`recognize`."""

from pathlib import Path
from typing import Annotated

import attrs
import typer

from jamscope.cli import options as opt
from jamscope.cli.messages import Failures
from jamscope.config.config import Config
from jamscope.engine.recognizer import Recognizer
from jamscope.engine.scan import Scan
from jamscope.outputs.scan_outputs import ScanOutputs
from jamscope.parallel.workers import Workers

Files = Annotated[
    list[str], typer.Argument(help="Recordings or pulse tables; - reads a live stream.")
]
Annotate = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Also write them as SigMF annotations.")
]
Force = Annotated[
    bool, typer.Option("--force", help="Replace earlier predictions, or a stream's log.")
]


def recognize(
    files: Files,
    model: opt.AnyModel = None,
    rate: opt.Rate = None,
    format: opt.Format = None,
    channel: opt.Channel = None,
    variable: opt.Variable = None,
    examples: opt.Examples = None,
    columns: opt.Columns = None,
    centre: opt.Centre = None,
    start: opt.Start = None,
    baseline: opt.Baseline = None,
    json: opt.Json = False,
    events: opt.Events = None,
    report: opt.Report = None,
    annotate: Annotate = None,
    force: Force = False,
    jobs: opt.JobsIfLong = None,
    scheduler: opt.Scheduler = None,
    config: opt.ConfigFile = None,
    plugin: opt.Plugins = None,
) -> None:
    """Tell what is jamming each recording, or label each pulse list."""
    failures = Failures()
    options = opt.read_options(rate, format, channel, columns, variable, examples, failures)
    options = attrs.evolve(options, centre=centre, start=start, output=annotate)
    with ScanOutputs(
        files, json=json, events=events, report=report, annotate=annotate, force=force
    ) as outputs:
        recognizer = Recognizer(model, Config(config, plugin or ()))
        if baseline:
            recognizer = recognizer.with_baseline(baseline, options)
        for scan in recognizer.scans(files, options, Workers(jobs, scheduler)):
            with failures.caught():
                if not isinstance(scan, Scan):
                    raise scan
                outputs.follow(scan)
    failures.exit()

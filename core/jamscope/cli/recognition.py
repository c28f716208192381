"""`demo` and `recognize`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from jamscope import Annotator, Config, EventTable, JamscopeError, Recognizer, Scan, Workers
from jamscope.cli.options import (
    AnyModel,
    Channel,
    Columns,
    ConfigFile,
    Format,
    Jobs,
    Json,
    Plugins,
    Rate,
    Report,
    Scheduler,
    Variable,
    read_options,
)
from jamscope.cli.outputs import Outputs
from jamscope.cli.terminal import Failures


def demo(
    out: Annotated[Path, typer.Option(help="Where the recording and the report go.")] = Path("demo"),
    model: Annotated[str | None, typer.Option(help="Whose types to simulate. Default: the first shipped.")] = None,
    show: Annotated[bool, typer.Option("--open", help="Open the report in a browser.")] = False,
    config: ConfigFile = None,
    plugin: Plugins = None,
) -> None:
    """Simulate a recording, recognise it and write the report."""
    scan, report = Recognizer(model, Config(config, plugin or ())).demo(out), out.resolve() / "report.html"
    with Outputs(report=report) as outputs:
        outputs.follow(scan)
    if show and sys.stdout.isatty():
        typer.launch(str(report))


def recognize(
    files: Annotated[list[str], typer.Argument(help="Recordings or pulse tables; - reads a live stream.")],
    model: AnyModel = None,
    rate: Rate = None,
    format: Format = None,
    channel: Channel = None,
    variable: Variable = None,
    columns: Columns = None,
    json: Json = False,
    events: Annotated[Path | None, typer.Option(metavar="X.csv", help="Also write the events as a table.")] = None,
    report: Report = None,
    annotate: Annotated[Path | None, typer.Option(metavar="DIR", help="Also write them as SigMF annotations.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace annotation files that are there.")] = False,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    config: ConfigFile = None,
    plugin: Plugins = None,
) -> None:
    """Tell what is jamming each recording, or label each pulse list."""
    if annotate and "-" in files:
        raise JamscopeError("a stream leaves no samples to annotate: record it to a file, or use --events")
    outputs = Outputs(
        json, EventTable(events) if events else None, Annotator(annotate, force) if annotate else None, report
    )
    recognizer, failures = Recognizer(model, Config(config, plugin or ())), Failures()
    with outputs:
        for scan in recognizer.scans(
            files, read_options(rate, format, channel, columns, variable), Workers(jobs, scheduler)
        ):
            with failures.caught():
                if not isinstance(scan, Scan):
                    raise scan
                outputs.follow(scan)
    failures.exit()

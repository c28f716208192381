"""`demo` and `recognize`."""

import logging
import sys
from pathlib import Path
from typing import Annotated

import attrs
import typer

from jamscope.cli import monitoring
from jamscope.cli import options as opt
from jamscope.cli.messages import Failures
from jamscope.config.config import Config
from jamscope.engine.recognizer import Recognizer
from jamscope.engine.scan import Scan
from jamscope.outputs.scan_outputs import ScanOutputs
from jamscope.outputs.site.lines import MonitorLines
from jamscope.parallel.workers import Workers
from jamscope.types.errors import JamscopeError
from jamscope.workflows.demo import demo as demo_scan
from jamscope.workflows.demo import demo_monitor

log = logging.getLogger(__name__)
ANY_PORT = "0"

Files = Annotated[
    list[str], typer.Argument(help="Recordings or pulse tables; - reads a live stream.")
]
Annotate = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Also write them as SigMF annotations.")
]
Force = Annotated[
    bool, typer.Option("--force", help="Replace earlier predictions, or a stream's log.")
]


def demo(
    out: Annotated[Path, typer.Option(help="For the recording and the report.")] = Path("demo"),
    model: opt.FirstModel = None,
    show: Annotated[bool, typer.Option("--open", help="Open the report in a browser.")] = False,
    live: Annotated[
        bool, typer.Option("--live", help="Monitor a simulated roadside instead, until Ctrl-C.")
    ] = False,
    serve: monitoring.Serve = None,
    config: opt.ConfigFile = None,
    plugin: opt.Plugins = None,
) -> None:
    """Simulate a recording, recognise it and write the report."""
    if live:
        with demo_monitor(out / "site", model, Config(config, plugin or ())) as watch:
            lines = MonitorLines(on_closed=watch.stop)
            monitoring.run(watch, lines, serve or ANY_PORT, show=show and sys.stdout.isatty())
        log.info("for what was stored, run: jamscope report %s --report site.html", watch.folder)
        return
    if serve:
        raise JamscopeError("--serve is for the monitor's page: pass --live too")
    report = out.absolute() / "report.html"
    with ScanOutputs(report=report) as outputs:
        recognizer = Recognizer(model, Config(config, plugin or ()))
        outputs.follow(demo_scan(recognizer, out))
    if show and sys.stdout.isatty():
        typer.launch(str(report))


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
    jobs: opt.Jobs = 1,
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

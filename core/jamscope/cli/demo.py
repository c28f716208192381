"""`demo`."""

import logging
import sys
from pathlib import Path
from typing import Annotated

import typer

from jamscope.cli import monitoring
from jamscope.cli import options as opt
from jamscope.config.config import Config
from jamscope.engine.recognizer import Recognizer
from jamscope.outputs.scan_outputs import ScanOutputs
from jamscope.outputs.site.lines import MonitorLines
from jamscope.types.errors import JamscopeError
from jamscope.workflows.demo import demo as demo_scan
from jamscope.workflows.demo import demo_monitor

log = logging.getLogger(__name__)
ANY_PORT = "0"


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

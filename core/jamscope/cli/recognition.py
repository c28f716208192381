"""`demo` and `recognize`."""

import logging
import sys
from pathlib import Path
from typing import Annotated

import typer

from jamscope import Config, JamscopeError, ReadOptions, Recognizer, Scan, write_report
from jamscope.cli.options import Channel, ConfigFile, Format, Json, Plugins, Rate, Report
from jamscope.cli.terminal import plain, print_error, print_json, print_table
from jamscope.model.events import HEADINGS
from jamscope.report import check_report

log = logging.getLogger(__name__)


def demo(
    out: Annotated[Path, typer.Option(help="Where the recording and the report go.")] = Path("demo"),
    show: Annotated[bool, typer.Option("--open", help="Open the report in a browser.")] = False,
    config: ConfigFile = None,
    plugin: Plugins = None,
) -> None:
    """Simulate a recording, recognise it and write the report."""
    scan, report = Recognizer(config=Config(config, plugin or ())).demo(out).run(), out / "report.html"
    _print_events(scan)
    write_report([scan], report)
    log.info("the report is %s", report.resolve())
    if show and sys.stdout.isatty():
        typer.launch(str(report))


def recognize(
    files: Annotated[list[str], typer.Argument(help="Recordings: SigMF, or raw cf32, ci16, ci8 or cu8.")],
    model: Annotated[
        str | None, typer.Option(help="A shipped model or a folder. Default: the first shipped one that fits.")
    ] = None,
    rate: Rate = None,
    format: Format = None,
    channel: Channel = None,
    json: Json = False,
    report: Report = None,
    config: ConfigFile = None,
    plugin: Plugins = None,
) -> None:
    """Tell what is jamming each recording."""
    if report:
        check_report(report)
    recognizer, done = Recognizer(model, Config(config, plugin or ())), []
    for file in files:
        try:
            scan = recognizer.open(file, ReadOptions(rate, format, channel))
            for verdict in scan:
                if json:
                    print_json(verdict.as_dict())
        except (JamscopeError, PermissionError) as error:
            print_error(error)
            continue
        done.append(scan)
        if not json:
            _print_events(scan)
    if report and done:
        write_report(done, report)
        log.info("the report is %s", report)
    if len(done) < len(files):
        raise typer.Exit(2)


def _print_events(scan: Scan) -> None:
    events = scan.events.all()
    found = f"{len(events) or 'no'} event{'s' * (len(events) != 1)}"
    print(plain(f"{scan.file}: {found}; {scan.events.clear:,} of {scan.events.windows:,} windows are clear"))
    if events:
        print_table(HEADINGS, (event.cells(scan.recording.rate) for event in events))

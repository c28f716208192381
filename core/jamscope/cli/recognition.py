"""`demo` and `recognize`."""

import logging
import sys
from pathlib import Path
from typing import Annotated

import typer

from jamscope import Config, JamscopeError, ReadOptions, Recognizer, Scan, write_report
from jamscope.cli.options import Channel, Columns, ConfigFile, Format, Json, Plugins, Rate, Report, columns_of
from jamscope.cli.terminal import plain, print_error, print_json, print_table
from jamscope.report import check_report

log = logging.getLogger(__name__)


def demo(
    out: Annotated[Path, typer.Option(help="Where the recording and the report go.")] = Path("demo"),
    model: Annotated[str | None, typer.Option(help="Whose types to simulate. Default: the first shipped.")] = None,
    show: Annotated[bool, typer.Option("--open", help="Open the report in a browser.")] = False,
    config: ConfigFile = None,
    plugin: Plugins = None,
) -> None:
    """Simulate a recording, recognise it and write the report."""
    scan, report = Recognizer(model, Config(config, plugin or ())).demo(out).run(), out / "report.html"
    _print_summary(scan)
    _print_caveats([scan])
    write_report([scan], report)
    log.info("the report is %s", report.resolve())
    if show and sys.stdout.isatty():
        typer.launch(str(report))


def recognize(
    files: Annotated[
        list[str], typer.Argument(help="Recordings: SigMF, raw IQ, or pulse tables in CSV, TSV or Parquet.")
    ],
    model: Annotated[
        str | None, typer.Option(help="A shipped model or a folder. Default: the first shipped one that fits.")
    ] = None,
    rate: Rate = None,
    format: Format = None,
    channel: Channel = None,
    columns: Columns = None,
    json: Json = False,
    report: Report = None,
    config: ConfigFile = None,
    plugin: Plugins = None,
) -> None:
    """Tell what is jamming each recording, or label each pulse list."""
    if report:
        check_report(report)
    recognizer, done = Recognizer(model, Config(config, plugin or ())), []
    options = ReadOptions(rate, format, channel, columns_of(columns))
    for file in files:
        try:
            scan = recognizer.open(file, options)
            for verdict in scan:
                if json:
                    print_json(verdict.as_dict())
        except (JamscopeError, PermissionError) as error:
            print_error(error)
            continue
        done.append(scan)
        if not json:
            _print_summary(scan)
    _print_caveats(done)
    if report and done:
        write_report(done, report)
        log.info("the report is %s", report)
    if len(done) < len(files):
        raise typer.Exit(2)


def _print_summary(scan: Scan) -> None:
    print(plain(f"{scan.file}: {scan.summary.headline()}"))
    if rows := scan.summary.rows():
        print_table(scan.summary.headings, rows)


def _print_caveats(scans: list[Scan]) -> None:
    for caveat in dict.fromkeys(scan.model.caveat for scan in scans if scan.model.caveat):
        log.info("%s", caveat)

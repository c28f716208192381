"""`discover` and `enroll`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

import jamscope
from jamscope import Config, JamscopeError, Recognizer, Workers
from jamscope.cli.options import (
    AnyModel,
    Channel,
    Columns,
    ConfigFile,
    Force,
    Format,
    Jobs,
    Json,
    ModelName,
    Plugins,
    Rate,
    Scheduler,
    Variable,
    read_options,
)
from jamscope.cli.terminal import Failures, print_json, print_table
from jamscope.novelty.discovery import check_unused
from jamscope.report import check_report

log = logging.getLogger(__name__)


def discover(
    files: Annotated[list[str], typer.Argument(help="Recordings or pulse tables, or folders of them.")],
    model: AnyModel = None,
    out: Annotated[Path | None, typer.Option(help="A folder to save each group in, ready for enroll.")] = None,
    rate: Rate = None,
    format: Format = None,
    channel: Channel = None,
    variable: Variable = None,
    columns: Columns = None,
    json: Json = False,
    report: Annotated[Path | None, typer.Option(metavar="X.html", help="The galleries. Default: in --out.")] = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    config: ConfigFile = None,
    plugin: Plugins = None,
) -> None:
    """Group the unknown windows of any number of recordings."""
    if "-" in files:
        raise JamscopeError("discover reads its examples twice, so it cannot take a stream: record it to a file")
    if out:
        check_unused(out)
    if report := report or (out and out / "groups.html"):
        check_report(report)
    options = read_options(rate, format, channel, columns, variable, failures := Failures())
    found = jamscope.discover(Recognizer(model, Config(config, plugin or ())), files, options, Workers(jobs, scheduler))
    if out and found.groups:
        found.write(out)
        log.info("the groups are in %s, ready for jamscope enroll", out)
    if report and found.examples:
        jamscope.write_report(found, report)
        log.info("the report is %s", report)
    if json:
        for verdict in found.verdicts():
            print_json(verdict.as_dict())
    elif found.examples:
        print(found.headline())
        if found.groups:
            print_table(found.headings, [each.cells() for each in found.groups])
    failures.exit()


def enroll(
    label: Annotated[str, typer.Argument(help="The type's name: a new one, or a known one to add examples to.")],
    model: ModelName,
    out: Annotated[Path, typer.Option(help="The folder for the new model.")],
    files: Annotated[list[str] | None, typer.Argument(help="Its recordings. Default: the generator LABEL.")] = None,
    rate: Rate = None,
    format: Format = None,
    channel: Channel = None,
    variable: Variable = None,
    columns: Columns = None,
    force: Force = False,
    config: ConfigFile = None,
    plugin: Plugins = None,
) -> None:
    """Teach a model one more type, from about 20 windows or from a generator."""
    options = read_options(rate, format, channel, columns, variable, failures := Failures())
    loaded = jamscope.load(model, Config(config, plugin or ()))
    result = jamscope.enroll(loaded, label, files or (), out, options=options, force=force)
    print_table(["type", "right before", "right now"], result.rows())
    log.info("the model is in %s", out)
    failures.exit()

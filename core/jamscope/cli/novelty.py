"""`discover` and `enroll`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from jamscope.cli import options as opt
from jamscope.cli.messages import Failures
from jamscope.config.config import Config
from jamscope.engine.recognizer import Recognizer
from jamscope.io.writing import check_output
from jamscope.model.store import load
from jamscope.outputs.pages import REPORT
from jamscope.outputs.report import write_report
from jamscope.outputs.terminal import print_json, print_line, print_table
from jamscope.parallel.workers import Workers
from jamscope.workflows.discover import check_unused
from jamscope.workflows.discover import discover as find_groups
from jamscope.workflows.enroll.enroll import enroll as enroll_type

log = logging.getLogger(__name__)
Files = Annotated[list[str], typer.Argument(help="Recordings or pulse tables, or folders of them.")]
GroupFolder = Annotated[
    Path | None, typer.Option(help="A folder to save each group in, ready for enroll.")
]
Galleries = Annotated[
    Path | None, typer.Option(metavar="X.html", help="The galleries. Default: in --out.")
]
Label = Annotated[
    str, typer.Argument(help="The type's name: a new one, or a known one to add examples to.")
]
SaveAnyway = Annotated[
    bool, typer.Option("--force", help="Replace a model that is there, or save one of no use.")
]
Recordings = Annotated[
    list[str] | None, typer.Argument(help="Its recordings. Default: the generator LABEL.")
]


def discover(
    files: Files,
    model: opt.AnyModel = None,
    out: GroupFolder = None,
    rate: opt.Rate = None,
    format: opt.Format = None,
    channel: opt.Channel = None,
    variable: opt.Variable = None,
    examples: opt.Examples = None,
    columns: opt.Columns = None,
    json: opt.Json = False,
    report: Galleries = None,
    jobs: opt.JobsIfLong = None,
    scheduler: opt.Scheduler = None,
    config: opt.ConfigFile = None,
    plugin: opt.Plugins = None,
) -> None:
    """Group the unknown windows of any number of recordings."""
    if out:
        check_unused(out)
        report = report or out / "groups.html"
    if report:
        check_output(report, REPORT)
    failures = Failures()
    options = opt.read_options(rate, format, channel, columns, variable, examples, failures)
    recognizer = Recognizer(model, Config(config, plugin or ()))
    discovery = find_groups(recognizer, files, options, Workers(jobs, scheduler))
    # The groups come last: once they are there, the same command is refused.
    if report and discovery.examples:
        write_report(discovery, report)
        log.info("the report is %s", report)
    if out and discovery.groups:
        discovery.write(out)
        log.info("the groups are in %s, ready for jamscope enroll", out)
    if json:
        for verdict in discovery.verdicts():
            print_json(verdict.as_dict())
    elif discovery.examples:
        print_line(discovery.headline())
        print_table(discovery.headings, [group.cells() for group in discovery.groups])
    failures.exit()


def enroll(
    label: Label,
    model: opt.ModelName,
    out: Annotated[Path, typer.Option(help="The folder for the new model.")],
    files: Recordings = None,
    rate: opt.Rate = None,
    format: opt.Format = None,
    channel: opt.Channel = None,
    variable: opt.Variable = None,
    examples: opt.Examples = None,
    columns: opt.Columns = None,
    force: SaveAnyway = False,
    config: opt.ConfigFile = None,
    plugin: opt.Plugins = None,
) -> None:
    """Teach a model one more type, from about 20 windows or from a generator."""
    failures = Failures()
    options = opt.read_options(rate, format, channel, columns, variable, examples, failures)
    loaded = load(model, Config(config, plugin or ()))
    enrolment = enroll_type(loaded, label, files or (), out, options=options, force=force)
    print_table(["type", "right before", "right now"], enrolment.rows())
    log.info("the model is in %s", out)
    failures.exit()

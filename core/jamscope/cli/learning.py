"""`simulate`, `train` and `evaluate`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

import jamscope
from jamscope import Config, Workers
from jamscope.cli.options import (
    Channel,
    Columns,
    ConfigFile,
    Count,
    Data,
    Force,
    Format,
    Jobs,
    Json,
    ModelName,
    Plugins,
    Rate,
    Report,
    Scheduler,
    Seed,
    Variable,
    read_options,
)
from jamscope.cli.terminal import Failures, print_json, print_table
from jamscope.report import check_report

log = logging.getLogger(__name__)
PipelineName = Annotated[str, typer.Argument(help="A pipeline in engine.toml, such as radar, gnss or pulses.")]


def simulate(
    pipeline: PipelineName,
    out: Annotated[Path, typer.Option(help="The folder to write in.")],
    types: Annotated[str, typer.Option(help="Such as rgpo,rgpo+noise_fm,clear. Default: the known types.")] = "",
    count: Annotated[int, typer.Option(min=1, max=1_000_000, help="Examples of each type.")] = 10,
    seed: Seed = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    config: ConfigFile = None,
    plugin: Plugins = None,
) -> None:
    """Write labelled examples, which --data reads back."""
    names = [name for name in types.split(",") if name.strip()]
    settings, workers = Config(config, plugin or ()), Workers(jobs, scheduler)
    written = jamscope.simulate(pipeline, out, types=names, count=count, seed=seed, config=settings, workers=workers)
    log.info("wrote %d examples in %s", written, out)


def train(
    pipeline: PipelineName,
    out: Annotated[Path, typer.Option(help="The folder for the model.")],
    data: Data = None,
    rate: Rate = None,
    format: Format = None,
    channel: Channel = None,
    variable: Variable = None,
    columns: Columns = None,
    force: Force = False,
    config: ConfigFile = None,
    plugin: Plugins = None,
) -> None:
    """Train a model, on simulation or on your recordings."""
    options = read_options(rate, format, channel, columns, variable, failures := Failures())
    jamscope.train(pipeline, out, data=data, options=options, force=force, config=Config(config, plugin or ()))
    log.info("the model is in %s", out)
    failures.exit()


def evaluate(
    model: ModelName,
    data: Data = None,
    count: Count = None,
    seed: Seed = None,
    rate: Rate = None,
    format: Format = None,
    channel: Channel = None,
    variable: Variable = None,
    columns: Columns = None,
    json: Json = False,
    report: Report = None,
    config: ConfigFile = None,
    plugin: Plugins = None,
) -> None:
    """Measure a model, on fresh simulation or on your recordings."""
    if report:
        check_report(report)
    loaded = jamscope.load(model, Config(config, plugin or ()))
    options = read_options(rate, format, channel, columns, variable, failures := Failures())
    result = jamscope.evaluate(loaded, data=data, options=options, count=count, seed=seed)
    if result.caveat:
        log.info("%s", result.caveat)
    if json:
        print_json(result.as_dict())
    else:
        print_table(["measure", "result"], result.summary())
        print()
        print_table(["type", "right"], result.by_type().items())
    if report:
        jamscope.write_report(result, report)
        log.info("the report is %s", report)
    failures.exit()

"""`simulate`, `train`, `evaluate` and `export`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from jamscope.adapters.onnx import export as export_model
from jamscope.cli import options as opt
from jamscope.cli.messages import Failures
from jamscope.config.config import Config
from jamscope.io.text import counted
from jamscope.io.writing import check_output, check_writable
from jamscope.model.store import load
from jamscope.outputs.pages import REPORT
from jamscope.outputs.report import write_report
from jamscope.outputs.results.folder import write_results
from jamscope.outputs.terminal import print_json, print_table
from jamscope.parallel.workers import Workers
from jamscope.workflows.evaluate import evaluate as evaluate_model
from jamscope.workflows.metrics import GROUP_HEADINGS
from jamscope.workflows.simulate import simulate as write_examples
from jamscope.workflows.training.train import train as train_model

log = logging.getLogger(__name__)
PipelineName = Annotated[
    str, typer.Argument(help="A pipeline in engine.toml, such as radar, gnss or pulses.")
]
Types = Annotated[
    str, typer.Option(help="Such as rgpo,rgpo+noise_fm,clear. Default: the known types.")
]
FromScratch = Annotated[
    bool, typer.Option("--from-scratch", help="Train a new backbone, even on few recordings.")
]
ResultsFolder = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Also write tables (CSV, LaTeX) and plots (PDF).")
]


def simulate(
    pipeline: PipelineName,
    out: Annotated[Path, typer.Option(help="A folder, or an array file: .npz, .npy, .mat or .h5.")],
    types: Types = "",
    count: opt.Count = 10,
    seed: opt.Seed = None,
    jobs: opt.Jobs = 1,
    scheduler: opt.Scheduler = None,
    config: opt.ConfigFile = None,
    plugin: opt.Plugins = None,
) -> None:
    """Write labelled examples, which --data reads back."""
    written = write_examples(
        pipeline,
        out,
        types=[name for name in types.split(",") if name.strip()],
        count=count,
        seed=seed,
        config=Config(config, plugin or ()),
        workers=Workers(jobs, scheduler),
    )
    log.info("wrote %s in %s", counted(written, "example"), out)


def train(
    pipeline: PipelineName,
    out: Annotated[Path, typer.Option(help="The folder for the model.")],
    data: opt.Data = None,
    rate: opt.Rate = None,
    format: opt.Format = None,
    channel: opt.Channel = None,
    variable: opt.Variable = None,
    examples: opt.Examples = None,
    columns: opt.Columns = None,
    force: opt.Force = False,
    from_scratch: FromScratch = False,
    config: opt.ConfigFile = None,
    plugin: opt.Plugins = None,
) -> None:
    """Train a model, on simulation or on your recordings."""
    failures = Failures()
    options = opt.read_options(rate, format, channel, columns, variable, examples, failures)
    settings = Config(config, plugin or ())
    train_model(
        pipeline,
        out,
        data=data,
        options=options,
        force=force,
        from_scratch=from_scratch,
        config=settings,
    )
    log.info("the model is in %s", out)
    failures.exit()


def evaluate(
    model: opt.ModelName,
    data: opt.Data = None,
    count: opt.OptionalCount = None,
    seed: opt.Seed = None,
    by: opt.By = None,
    rate: opt.Rate = None,
    format: opt.Format = None,
    channel: opt.Channel = None,
    variable: opt.Variable = None,
    examples: opt.Examples = None,
    columns: opt.Columns = None,
    json: opt.Json = False,
    report: opt.Report = None,
    out: ResultsFolder = None,
    config: opt.ConfigFile = None,
    plugin: opt.Plugins = None,
) -> None:
    """Measure a model, on fresh simulation or on your recordings."""
    if report:
        check_output(report, REPORT)
    if out:
        check_writable(out)
    loaded = load(model, Config(config, plugin or ()))
    failures = Failures()
    options = opt.read_options(rate, format, channel, columns, variable, examples, failures)
    evaluation = evaluate_model(
        loaded, data=data, options=options, count=count, seed=seed, by=by or ()
    )
    if evaluation.caveat:
        log.info("%s", evaluation.caveat)
    if json:
        print_json(evaluation.as_dict())
    else:
        print_table(["measure", "result"], evaluation.summary())
        print()
        print_table(["type", "right"], evaluation.by_type().items())
        for name in by or ():
            print()
            print_table([name, *GROUP_HEADINGS], evaluation.by(name))
    if report:
        write_report(evaluation, report)
        log.info("the report is %s", report)
    if out:
        log.info("wrote %d tables and plots in %s", len(write_results(evaluation, out)), out)
    failures.exit()


def export(
    model: opt.ModelName,
    out: Annotated[Path, typer.Option(help="The file to write, such as radar.onnx.")],
    config: opt.ConfigFile = None,
    plugin: opt.Plugins = None,
) -> None:
    """Write a model's network as ONNX, for other runtimes."""
    export_model(load(model, Config(config, plugin or ())), out)
    log.info("the network is in %s", out)

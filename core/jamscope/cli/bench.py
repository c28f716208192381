"""`bench`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from jamscope.cli import options as opt
from jamscope.cli.messages import Failures
from jamscope.config.config import Config
from jamscope.io.writing import check_output
from jamscope.model.store import load
from jamscope.outputs.pages import REPORT, check_two_files
from jamscope.outputs.report import write_report
from jamscope.outputs.results.contents import bench_notes, bench_tables, by_table, trends_of
from jamscope.outputs.results.folder import write_results
from jamscope.outputs.results.scores import SCORE_TABLE, write_scores
from jamscope.outputs.terminal import print_json, print_table
from jamscope.parallel.workers import Workers
from jamscope.workflows.bench.bench import COUNT, Bench
from jamscope.workflows.bench.candidates import BENCHES
from jamscope.workflows.bench.row import BenchRow

log = logging.getLogger(__name__)
MOST_RUNS = 1000  # of seeds, or of folds: any more is a slip of the finger
Kinds = Annotated[str, typer.Argument(help=", ".join(BENCHES) + ".")]
Names = Annotated[
    list[str] | None,
    typer.Argument(help="Which pipelines, or which plugins. Default: all plugins."),
]
FalseReject = Annotated[float | None, typer.Option(help="For every decider. Default: the model's.")]
Seeds = Annotated[
    int, typer.Option(min=1, max=MOST_RUNS, metavar="N", help="Give the means over N seeds.")
]
Folds = Annotated[
    int,
    typer.Option(
        min=1, max=MOST_RUNS, metavar="N", help="Train N times, each with other labels unknown."
    ),
]
Train = Annotated[
    int | None,
    typer.Option(
        min=1,
        max=opt.MOST_EXAMPLES,
        metavar="N",
        help="Train afresh, on N examples of each type, or N recordings of each label.",
    ),
]
Scores = Annotated[
    Path | None, typer.Option(metavar="X.csv", help="Also write every example's score.")
]
Out = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="For CSV, LaTeX and PDF, and to resume from after a stop."),
]


def bench(
    kind: Kinds,
    names: Names = None,
    model: opt.FirstModel = None,
    data: opt.Data = None,
    count: opt.Count = COUNT,
    seed: opt.Seed = None,
    seeds: Seeds = 1,
    folds: Folds = 1,
    train: Train = None,
    false_reject: FalseReject = None,
    by: opt.By = None,
    rate: opt.Rate = None,
    format: opt.Format = None,
    channel: opt.Channel = None,
    variable: opt.Variable = None,
    examples: opt.Examples = None,
    columns: opt.Columns = None,
    json: opt.Json = False,
    scores: Scores = None,
    report: opt.Report = None,
    out: Out = None,
    jobs: opt.Jobs = 1,
    scheduler: opt.Scheduler = None,
    config: opt.ConfigFile = None,
    plugin: opt.Plugins = None,
) -> None:
    """Compare the plugins of a kind, or whole pipelines, on the same examples."""
    check_two_files(scores, report, "scores")
    if scores:
        check_output(scores, SCORE_TABLE)
    if report:
        check_output(report, REPORT)
    settings = Config(config, plugin or ())
    failures = Failures()
    comparison = Bench(
        model=load(model, settings) if model else None,
        data=data,
        options=opt.read_options(rate, format, channel, columns, variable, examples, failures),
        count=count,
        seed=seed,
        false_reject=false_reject,
        seeds=seeds,
        folds=folds,
        train=train,
        by=by or (),
        out=out,
        config=settings,
    )
    rows = []
    for row in comparison.run(kind, Workers(jobs, scheduler), names=names or ()):
        rows.append(row)
        if json:
            print_json(row.as_dict())
    if not json:
        _print_tables(rows, by or [])
    if scores:
        write_scores(rows, scores)
    if report:
        write_report(rows, report)
        log.info("the report is %s", report)
    if out:
        log.info("wrote %d tables and plots in %s", len(write_results(rows, out)), out)
    failures.exit()


def _print_tables(rows: list[BenchRow], by: list[str]) -> None:
    trends = trends_of(rows)
    tables = [*bench_tables(rows), *(by_table(name, trends[name]) for name in by if name in trends)]
    for table in tables:
        print_table(table.headings, table.text_rows())
        print()
    log.info("%s", " ".join(bench_notes(rows)))

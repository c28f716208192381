"""`bench`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from jamscope.cli import options as opt
from jamscope.cli.messages import Failures
from jamscope.config.config import Config
from jamscope.io.writing import check_output
from jamscope.model.store import load, shipped_models
from jamscope.outputs.bench_table import SCORE_TABLE, print_bench, write_scores
from jamscope.outputs.terminal import print_json
from jamscope.parallel.workers import Workers
from jamscope.workflows.bench.bench import Bench
from jamscope.workflows.bench.trials import TRIALS

log = logging.getLogger(__name__)
Kinds = Annotated[str, typer.Argument(help=", ".join(f"{kind}s" for kind in TRIALS) + ".")]
FalseReject = Annotated[float | None, typer.Option(help="For every decider. Default: the model's.")]
Scores = Annotated[
    Path | None, typer.Option(metavar="X.csv", help="Also write every example's score.")
]


def bench(
    kind: Kinds,
    model: opt.FirstModel = None,
    data: opt.Data = None,
    count: opt.Count = 50,
    seed: opt.Seed = None,
    false_reject: FalseReject = None,
    scores: Scores = None,
    rate: opt.Rate = None,
    format: opt.Format = None,
    channel: opt.Channel = None,
    variable: opt.Variable = None,
    columns: opt.Columns = None,
    json: opt.Json = False,
    jobs: opt.Jobs = 1,
    scheduler: opt.Scheduler = None,
    config: opt.ConfigFile = None,
    plugin: opt.Plugins = None,
) -> None:
    """Compare every installed plugin of a kind, on the same examples."""
    if scores:
        check_output(scores, SCORE_TABLE)
    loaded = load(model or next(iter(shipped_models())), Config(config, plugin or ()))
    failures = Failures()
    options = opt.read_options(rate, format, channel, columns, variable, failures)
    comparison = Bench(loaded, data, options, count, seed, false_reject)
    rows = []
    for row in comparison.run(kind, Workers(jobs, scheduler)):
        rows.append(row)
        if json:
            print_json(row.as_dict())
    if not json:
        print_bench(rows)
        tested = max((row.count for row in rows), default=0)
        log.info("model %s, %d examples a row, 95%% intervals in brackets", loaded.name, tested)
    if scores:
        write_scores(rows, scores)
    failures.exit()

"""`bench`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from jamscope import Bench, Config, Workers, load, write_scores
from jamscope.cli.options import (
    Channel,
    Columns,
    ConfigFile,
    Data,
    Format,
    Jobs,
    Json,
    Plugins,
    Rate,
    Scheduler,
    Seed,
    Variable,
    read_options,
)
from jamscope.cli.terminal import Failures, print_json, print_table
from jamscope.data.writing import check_table
from jamscope.evaluation.standing import SCORE_HEADINGS
from jamscope.model.store import shipped_models

log = logging.getLogger(__name__)


def bench(
    kind: Annotated[str, typer.Argument(help="deciders, backbones, transforms, generators or backends.")],
    model: Annotated[str | None, typer.Option(help="A shipped model or a folder. Default: the first shipped.")] = None,
    data: Data = None,
    count: Annotated[int, typer.Option(min=1, max=1_000_000, help="Simulated test examples of each type.")] = 50,
    seed: Seed = None,
    false_reject: Annotated[float | None, typer.Option(help="For every decider. Default: the model's.")] = None,
    scores: Annotated[Path | None, typer.Option(metavar="X.csv", help="Also write every example's score.")] = None,
    rate: Rate = None,
    format: Format = None,
    channel: Channel = None,
    variable: Variable = None,
    columns: Columns = None,
    json: Json = False,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    config: ConfigFile = None,
    plugin: Plugins = None,
) -> None:
    """Compare every installed plugin of a kind, on the same examples."""
    if scores:
        check_table(scores, SCORE_HEADINGS)
    loaded, standings = load(model or next(iter(shipped_models())), Config(config, plugin or ())), []
    options = read_options(rate, format, channel, columns, variable, failures := Failures())
    for standing in Bench(loaded, data, options, count, seed, false_reject).run(kind, Workers(jobs, scheduler)):
        standings.append(standing)
        if json:
            print_json(standing.as_dict())
    if not json:
        rows = [standing.cells() for standing in standings]
        headings = list(dict.fromkeys(heading for row in sorted(rows, key=len, reverse=True) for heading in row))
        print_table(headings, ([row.get(heading, "") for heading in headings] for row in rows))
        tested = max((len(each.evaluation.truth) for each in standings if each.evaluation), default=0)
        log.info("model %s, %d examples a row, 95%% intervals in brackets", loaded.name, tested)
    if scores:
        write_scores(standings, scores)
    failures.exit()

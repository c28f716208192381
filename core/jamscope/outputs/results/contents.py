"""Which tables and plots show an evaluation, and which show a bench."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import attrs
import numpy as np

from jamscope.io.text import counted
from jamscope.outputs.plots import evaluation as plots
from jamscope.outputs.results.document import Cell, Document, Plot, Table
from jamscope.workflows.bench.row import AREAS, BenchRow
from jamscope.workflows.metrics import GROUP_HEADINGS, Evaluation, GroupResult

WIDTH = 7.2  # inches: two columns of a journal's page
HEADINGS = {
    "auroc": "AUROC",
    "oscr": "OSCR",
    "fpr95": "FPR95",
    "aupr": "AUPR",
    "f_score": "macro F",
}
RIGHT_ANSWER = "For a type that was not taught, the right label is unknown."
Series = Mapping[str, Sequence[Evaluation]]  # by the name of a row, its runs
Trend = Mapping[str, Sequence[GroupResult]]  # by the name of a row, its accuracy in each group


def document_of(result: Evaluation | Sequence[BenchRow]) -> Document:
    return _of_evaluation(result) if isinstance(result, Evaluation) else _of_bench(result)


def bench_tables(rows: Sequence[BenchRow]) -> list[Table]:
    """The shares of the verdicts, the measures of the score, and the times."""
    shares: list[dict[str, Cell]] = []
    areas: list[dict[str, Cell]] = []
    for row in rows:
        results = {key: result for key, result in row.results.items() if result.value is not None}
        shares.append({key: results[key] for key in results if key not in AREAS})
        shares[-1]["failed"] = row.error
        areas.append({key: results[key] for key in results if key in AREAS})
    names = [row.name for row in rows]
    tables = [
        _table_of("verdicts", "Verdicts", names, shares),
        _table_of("measures", "Open-set measures", names, areas),
        _table_of("times", "Times and other facts", names, [row.facts for row in rows]),
    ]
    return [table for table in tables if len(table.headings) > 1]


def bench_notes(rows: Sequence[BenchRow]) -> list[str]:
    """What each figure is of, and what its interval covers."""
    fullest = max(rows, key=lambda row: row.count)
    tested = counted(fullest.count, "incident" if fullest.kind == "tracker" else "example")
    seeds = len({run.seed for run in fullest.runs})
    folds = len({run.fold for run in fullest.runs})
    notes = [f"Each row has {tested}. Brackets hold 95% intervals."]
    if seeds * folds > 1:
        counts = {"seed": seeds, "fold": folds}
        runs = " and ".join(counted(count, noun) for noun, count in counts.items() if count > 1)
        notes = [
            f"Figures are means of {runs}, with {tested} in a run.",
            f"Brackets hold 95% intervals over the {'seeds' if seeds > 1 else 'folds'}. "
            "In results against a parameter, the intervals are over the examples.",
        ]
    labels = {name: set(runs[0].labels) for name, runs in _series_of(rows).items()}
    every_label = set().union(*labels.values())
    for name, own in labels.items():
        if lacking := ", ".join(sorted(every_label - own)):
            notes.append(f"The rows' tasks differ: {name} was not taught {lacking}.")
    return notes


def trends_of(rows: Sequence[BenchRow]) -> dict[str, Trend]:
    """By the parameter."""
    parameters = dict.fromkeys(parameter for row in rows for parameter in row.by)
    return {name: {row.name: row.by[name] for row in rows if name in row.by} for name in parameters}


def by_table(parameter: str, trend: Trend) -> Table:
    rows: list[list[Cell]] = []
    for name, results in trend.items():
        rows += [[name, str(group), known, others] for group, known, others in results]
    headings = ["name", parameter, *GROUP_HEADINGS]
    first = 0 if len(trend) > 1 else 1
    shown = [row[first:] for row in rows]
    return Table(f"by_{parameter}", f"By {parameter}", headings[first:], shown)


def _series_of(rows: Sequence[BenchRow]) -> Series:
    return {row.name: list(row.evaluations.values()) for row in rows if row.evaluations}


def _of_evaluation(evaluation: Evaluation) -> Document:
    series = {evaluation.decider: [evaluation]}
    measures = [(meaning, figure, figure.count) for meaning, figure in evaluation.figures().items()]
    types = [(name, share, share.count) for name, share in evaluation.by_type().items()]
    scores = partial(plots.draw_scores, evaluation=evaluation)
    parts = [
        Table("measures", "Measures", ["measure", "result", "examples"], measures),
        Table("types", "By type", ["type", "right", "examples"], types),
        _confusion_plot(evaluation),
        _confusion_table(evaluation),
        Plot("scores", "Scores", (WIDTH, 2.8), scores),
        *_curves(series),
        *_embedding(evaluation),
        *_trends({name: {evaluation.decider: evaluation.by(name)} for name in evaluation.values}),
    ]
    notes = [
        f"{counted(len(evaluation.truth), 'example')}, decider {evaluation.decider}.",
        f"{RIGHT_ANSWER} Brackets hold 95% intervals.",
        evaluation.caveat or "",
    ]
    title = f"Evaluation of {evaluation.model}"
    return Document("evaluation", title, notes, parts, evaluation.provenance)


def _of_bench(rows: Sequence[BenchRow]) -> Document:
    series = _series_of(rows)
    parts = [*bench_tables(rows), *_curves(series), *_trends(trends_of(rows)), *_first_runs(series)]
    notes = [*bench_notes(rows), RIGHT_ANSWER]
    if any(len(row.runs) > 1 for row in rows):
        parts.append(_runs_table(rows))
        notes.append("Curves are means of the runs. Confusion and embeddings are of the first run.")
    notes += {evaluations[0].caveat or "" for evaluations in series.values()}
    kinds = f"{rows[0].kind}s"
    return Document(kinds, f"Bench of {kinds}", notes, parts, rows[0].provenance)


def _table_of(name: str, title: str, names: list[str], cells: list[dict[str, Cell]]) -> Table:
    """With a column for each key that has a value in any row."""
    fullest_first = sorted(cells, key=len, reverse=True)
    keys = dict.fromkeys(key for row in fullest_first for key in row if row[key] is not None)
    rows = [[name, *map(row.get, keys)] for name, row in zip(names, cells, strict=True)]
    headings = [HEADINGS.get(key, key.replace("_", " ")) for key in keys]
    return Table(name, title, ["name", *headings], rows)


def _runs_table(rows: Sequence[BenchRow]) -> Table:
    names: list[str] = []
    cells: list[dict[str, Cell]] = []
    for row in rows:
        for run, results in row.results_by_run.items():
            names.append(row.name)
            cells.append({"seed": run.seed, "held_out": ", ".join(run.held_out) or None})
            for key, result in results.items():
                cells[-1][key] = (
                    None if result.value is None else attrs.evolve(result, interval=None)
                )
    return _table_of("runs", "Each run", names, cells)


def _confusion_table(evaluation: Evaluation) -> Table:
    confusion = evaluation.confusion()
    labels = next(iter(confusion.values()))
    rows: list[list[Cell]] = [[name, *counts.values()] for name, counts in confusion.items()]
    return Table("confusion", "Confusion, in counts", ["true type", *labels], rows)


def _confusion_plot(evaluation: Evaluation, of: str | None = None) -> Plot:
    confusion = evaluation.confusion()
    return Plot(
        *_name_and_title("confusion", of),
        (WIDTH, 1.8 + 0.34 * len(confusion)),
        lambda canvas: plots.draw_confusion(canvas.subplots(), confusion),
    )


def _embedding(evaluation: Evaluation, of: str | None = None) -> Iterator[Plot]:
    if plots.has_embedding(evaluation):
        draw = partial(plots.draw_embedding, evaluation=evaluation)
        yield Plot(*_name_and_title("embedding", of), (WIDTH, 4.4), draw)


def _name_and_title(name: str, of: str | None) -> tuple[str, str]:
    return (f"{name}_{of}", f"{name.capitalize()} of {of}") if of else (name, name.capitalize())


def _first_runs(series: Series) -> Iterator[Plot]:
    """Rows that share a network, as deciders do, share one plot of its embedding."""
    firsts = {name: runs[0] for name, runs in series.items() if len(set(runs[0].truth)) > 1}
    for name, evaluation in firsts.items():
        yield _confusion_plot(evaluation, name)
    vectors = [first.embeddings.vectors for first in firsts.values() if first.embeddings]
    if len(vectors) > 1 and all(np.array_equal(vectors[0], other) for other in vectors):
        yield from _embedding(next(iter(firsts.values())))
    else:
        for name, evaluation in firsts.items():
            yield from _embedding(evaluation, name)


def _curves(series: Series) -> Iterator[Plot]:
    ranked = {name: runs for name, runs in series.items() if all(run.ranking() for run in runs)}
    if ranked:
        draw = partial(plots.draw_curves, series=ranked)
        yield Plot("curves", "ROC and OSCR curves", (WIDTH, 3.4), draw)


def _trends(trends: Mapping[str, Trend]) -> Iterator[Table | Plot]:
    for parameter, trend in trends.items():
        if all(groups and not isinstance(groups[0].group.low, str) for groups in trend.values()):
            draw = partial(plots.draw_trends, parameter=parameter, series=trend)
            yield Plot(f"by_{parameter}", f"Accuracy against {parameter}", (WIDTH, 3.2), draw)
        yield by_table(parameter, trend)

"""Every example's score in a bench, as CSV."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path

import attrs

from jamscope.io.text import csv_lines, spreadsheet_text
from jamscope.io.writing import csv_kind, writing
from jamscope.workflows.bench.row import BenchRow

HEADINGS = ("name", "example", "truth", "label", "score")
RUN_HEADINGS = ("seed", "fold", "known")  # only where there are several runs
_ONE_RUN = csv_kind("table of scores", HEADINGS)
_SEVERAL_RUNS = csv_kind("table of scores", HEADINGS + RUN_HEADINGS)
SCORE_TABLE = attrs.evolve(_ONE_RUN, signature=_ONE_RUN.signature + b"|" + _SEVERAL_RUNS.signature)


def write_scores(rows: Iterable[BenchRow], path: str | Path) -> None:
    """Writes a bench's scores as CSV, with a line for each row, run and example."""
    rows = list(rows)
    has_several_runs = any(len(row.runs) > 1 for row in rows)
    headings = HEADINGS + RUN_HEADINGS if has_several_runs else HEADINGS
    with writing(Path(path), SCORE_TABLE) as file:
        file.write(csv_lines([headings]))
        for row in rows:
            file.write(csv_lines(line[: len(headings)] for line in _lines(row)))


def _lines(row: BenchRow) -> Iterator[list[object]]:
    name = spreadsheet_text(row.name)
    for run, evaluation in row.evaluations.items():
        columns = (evaluation.truth, evaluation.given, evaluation.scores, evaluation.known)
        for number, (truth, label, score, is_known) in enumerate(zip(*columns, strict=True)):
            labels = [spreadsheet_text(truth), spreadsheet_text(label)]
            shown_score = "" if math.isnan(score) else float(score)
            yield [name, number, *labels, shown_score, run.seed, run.fold, int(is_known)]

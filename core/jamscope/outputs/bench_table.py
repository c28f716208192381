"""A bench's rows: as a table for people, and every example's score as CSV."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path

from jamscope.io.text import csv_lines, spreadsheet_text
from jamscope.io.writing import csv_kind, writing
from jamscope.outputs.terminal import print_table
from jamscope.workflows.bench.row import BenchRow

SCORE_HEADINGS = ("name", "example", "truth", "label", "score")
SCORE_TABLE = csv_kind("table of scores", SCORE_HEADINGS)


def print_bench(rows: Sequence[BenchRow]) -> None:
    all_cells = [row.cells() for row in rows]
    fullest_first = sorted(all_cells, key=len, reverse=True)
    headings = list(dict.fromkeys(heading for cells in fullest_first for heading in cells))
    print_table(headings, ([cells.get(key, "") for key in headings] for cells in all_cells))


def write_scores(rows: Iterable[BenchRow], path: str | Path) -> None:
    """A line for each plugin and example."""
    with writing(Path(path), SCORE_TABLE) as file:
        file.write(csv_lines([SCORE_HEADINGS]))
        for row in rows:
            file.write(csv_lines(_score_lines(row)))


def _score_lines(row: BenchRow) -> Iterable[list[object]]:
    if row.evaluation is None:
        return
    name = spreadsheet_text(row.component.name)
    results = zip(row.evaluation.truth, row.evaluation.given, row.evaluation.scores, strict=True)
    for number, (truth, label, score) in enumerate(results):
        shown_score = "" if math.isnan(score) else float(score)
        yield [name, number, spreadsheet_text(truth), spreadsheet_text(label), shown_score]

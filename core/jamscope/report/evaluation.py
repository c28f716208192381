"""The plots of `evaluate`: the confusion matrix and the scores."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from jamscope.config.pipeline import UNKNOWN
from jamscope.evaluation.metrics import Evaluation
from jamscope.pictures import embed, figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plots(evaluation: Evaluation) -> dict[str, str]:
    with figure(8, 1.8 + 0.36 * len(evaluation.by_type())) as matrix, figure(8, 3) as histogram:
        draw_confusion(matrix.subplots(), evaluation.confusion())
        _draw_scores(histogram.subplots(), evaluation)
        return {"matrix": embed(matrix), "histogram": embed(histogram)}


def draw_confusion(axes: Axes, confusion: dict[str, dict[str, int]]) -> None:
    counts = np.array([list(row.values()) for row in confusion.values()])
    shares = counts / counts.sum(axis=1, keepdims=True)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for row, column in np.argwhere(counts):
        colour = "white" if shares[row, column] > 0.5 else "black"
        axes.text(column, row, str(counts[row, column]), ha="center", va="center", color=colour, size=8)
    axes.set_xticks(range(counts.shape[1]), list(next(iter(confusion.values()))), rotation=40, ha="right")
    axes.set_yticks(range(len(counts)), list(confusion))
    axes.set(xlabel="label given", ylabel="true type")


def _draw_scores(axes: Axes, evaluation: Evaluation) -> None:
    scored = np.isfinite(evaluation.scores)
    edges = np.histogram_bin_edges(evaluation.scores[scored], 80)
    for name, rows in (("known types", evaluation.known), ("other types", evaluation.wanted == UNKNOWN)):
        axes.hist(
            evaluation.scores[rows & scored], edges.tolist(), alpha=0.6, label=f"{name} ({np.sum(rows & scored)})"
        )
    if (rejected := scored & (evaluation.given == UNKNOWN)).any():
        axes.axvline(evaluation.scores[rejected].min(), color="black", linestyle="--", label="lowest score rejected")
    axes.set(xlabel=f"{evaluation.decider} score (higher is more unknown)", ylabel="examples")
    axes.legend(frameon=False)

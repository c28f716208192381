"""The plots of `evaluate`: confusion, the scores, their curves, and accuracy by a parameter."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from jamscope.outputs.plots.figures import embed, figure
from jamscope.types.labels import UNKNOWN
from jamscope.workflows.metrics import GROUP_HEADINGS, Evaluation, Proportion

if TYPE_CHECKING:
    from matplotlib.axes import Axes

HISTOGRAM_BINS = 80
SHARE_AXIS = (-0.02, 1.02)  # so that a curve along an edge shows
LOG_RATIO = 20  # values that are further apart than this get a logarithmic axis


def confusion_picture(evaluation: Evaluation) -> str:
    confusion = evaluation.confusion()
    with figure(8, 1.8 + 0.36 * len(confusion)) as canvas:
        draw_confusion(canvas.subplots(), confusion)
        return embed(canvas)


def draw_confusion(axes: Axes, confusion: dict[str, dict[str, int]]) -> None:
    """A row for each true type, shaded by the share of it that got each label."""
    rows = list(confusion.values())
    counts = np.array([list(row.values()) for row in rows])
    shares = counts / counts.sum(axis=1, keepdims=True)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for row, column in np.argwhere(counts):
        colour = "white" if shares[row, column] > 0.5 else "black"
        text = str(counts[row, column])
        axes.text(column, row, text, ha="center", va="center", color=colour, size=8)
    axes.set_xticks(range(counts.shape[1]), list(rows[0]), rotation=40, ha="right")
    axes.set_yticks(range(len(counts)), list(confusion))
    axes.set(xlabel="label given", ylabel="true type")


def curves_picture(evaluation: Evaluation) -> str | None:
    """ROC and OSCR, each with a dot where the decider's own threshold lies."""
    ranking = evaluation.ranking()
    if ranking is None:
        return None
    has_score = ~np.isnan(evaluation.scores)
    is_accepted = evaluation.given != UNKNOWN
    is_known = has_score & evaluation.known
    false_rate = is_accepted[has_score & (evaluation.wanted == UNKNOWN)].mean()
    panels = [
        ("ROC", ranking.roc(), "known accepted", is_accepted),
        ("OSCR", ranking.oscr(), "known accepted and right", evaluation.given == evaluation.truth),
    ]
    with figure(8, 3.6) as canvas:
        for axes, (name, curve, meaning, counts) in zip(canvas.subplots(1, 2), panels, strict=True):
            axes.plot(curve.unknown, curve.known, label=f"{name}, area {curve.area:.3f}")
            axes.plot(false_rate, counts[is_known].mean(), "ko", label="the verdicts given")
            axes.set(xlabel="unknown accepted", ylabel=meaning, xlim=SHARE_AXIS, ylim=SHARE_AXIS)
            axes.legend(frameon=False, loc="lower right")
        return embed(canvas)


def trend_picture(evaluation: Evaluation, parameter: str) -> str | None:
    """Accuracy against a number, at the middle of each range."""
    rows = evaluation.by(parameter)
    if not rows or isinstance(rows[0][0].low, str):
        return None
    groups, *measures = zip(*rows, strict=True)
    middles = np.array([(group.low + group.high) / 2 for group in groups])
    is_logarithmic = 0 < LOG_RATIO * middles[0] < middles[-1] and not parameter.endswith("_db")
    with figure(8, 3.2) as canvas:
        axes = canvas.subplots()
        for heading, shares in zip(GROUP_HEADINGS, measures, strict=True):
            _draw_shares(axes, middles, shares, heading)
        axes.set(xlabel=parameter, ylabel="share, with its 95% interval", ylim=SHARE_AXIS)
        axes.set_xscale("log" if is_logarithmic else "linear")
        if axes.lines:
            axes.legend(frameon=False)
        return embed(canvas)


def _draw_shares(axes: Axes, places: np.ndarray, shares: Sequence[Proportion], label: str) -> None:
    pairs = zip(places, shares, strict=True)
    points = [(place, share.value, *share.interval) for place, share in pairs if share.interval]
    if points:
        x, value, low, high = np.array(points).T
        axes.plot(x, value, "o-", label=label)
        axes.fill_between(x, low, high, alpha=0.2)


def scores_picture(evaluation: Evaluation) -> str:
    scores = evaluation.scores
    has_score = np.isfinite(scores)
    edges = np.histogram_bin_edges(scores[has_score], HISTOGRAM_BINS).tolist()
    groups = {"known types": evaluation.known, "other types": evaluation.wanted == UNKNOWN}
    rejected = scores[has_score & (evaluation.given == UNKNOWN)]
    with figure(8, 3) as canvas:
        axes = canvas.subplots()
        for name, is_member in groups.items():
            own = scores[is_member & has_score]
            axes.hist(own, edges, alpha=0.6, label=f"{name} ({len(own)})")
        if len(rejected):
            lowest = rejected.min()
            axes.axvline(lowest, color="black", linestyle="--", label="lowest score rejected")
        axes.set(xlabel=f"{evaluation.decider} score (higher is more unknown)", ylabel="examples")
        axes.legend(frameon=False)
        return embed(canvas)

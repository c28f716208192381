"""The plots of `evaluate` and `bench`. A series is a row's name with what its runs found."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from jamscope.io.text import printable
from jamscope.types.labels import UNKNOWN
from jamscope.workflows.metrics import (
    GROUP_HEADINGS,
    Evaluation,
    GroupResult,
    Measure,
)
from jamscope.workflows.ranking import Curve, mean_curve

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

HISTOGRAM_BINS = 80
SHARE_AXIS = (-0.02, 1.02)  # so that a curve along an edge shows
LOG_RATIO = 20  # values that are further apart than this get a logarithmic axis
COLOURS = 10  # in Matplotlib's cycle
DASHES = ("-", "--", "-.", ":")  # so that curves differ on paper too, and where they coincide
PERPLEXITY = 30  # t-SNE's usual number of neighbours, which needs three times as many examples
FEWEST_EMBEDDED = 4
LEGEND_ROWS = 22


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


def draw_curves(canvas: Figure, series: Mapping[str, Sequence[Evaluation]]) -> None:
    """ROC and OSCR, each with a dot where the decider's own threshold lies."""
    roc_axes, oscr_axes = canvas.subplots(1, 2)
    for number, runs in enumerate(series.values()):
        rankings = [ranking for run in runs if (ranking := run.ranking())]
        false_rate, accepted, right = np.mean([run.operating_point() for run in runs], axis=0)
        rocs = [ranking.roc() for ranking in rankings]
        oscrs = [ranking.oscr() for ranking in rankings]
        _draw_curve(roc_axes, mean_curve(rocs), (false_rate, accepted), number)
        _draw_curve(oscr_axes, mean_curve(oscrs), (false_rate, right), number)
    roc_axes.set(title="ROC", ylabel="known accepted")
    oscr_axes.set(title="OSCR", ylabel="known accepted and right")
    for axes in (roc_axes, oscr_axes):
        axes.set(xlabel="unknown accepted", xlim=SHARE_AXIS, ylim=SHARE_AXIS)
    dot = roc_axes.scatter([], [], color="grey")
    _legend(canvas, [*roc_axes.lines, dot], [*series, "the verdicts given"])


def draw_trends(
    canvas: Figure, parameter: str, series: Mapping[str, Sequence[GroupResult]]
) -> None:
    """Accuracy against a number, at the middle of each range, with its 95% interval."""
    panels = canvas.subplots(1, 2)
    for number, results in enumerate(series.values()):
        groups, *measures = zip(*results, strict=True)
        middles = np.array([(group.low + group.high) / 2 for group in groups])
        for axes, shares in zip(panels, measures, strict=True):
            _draw_shares(axes, middles, shares, number)
    is_logarithmic = 0 < LOG_RATIO * middles[0] < middles[-1] and not parameter.endswith("_db")
    for axes, heading in zip(panels, GROUP_HEADINGS, strict=True):
        axes.set(xlabel=parameter, ylabel=heading, ylim=SHARE_AXIS)
        axes.set_xscale("log" if is_logarithmic else "linear")
    if len(series) > 1:
        _legend(canvas, list(panels[0].lines), list(series))


def draw_scores(canvas: Figure, evaluation: Evaluation) -> None:
    scores = evaluation.scores
    has_score = np.isfinite(scores)
    edges = np.histogram_bin_edges(scores[has_score], HISTOGRAM_BINS).tolist()
    groups = {"known types": evaluation.known, "other types": evaluation.wanted == UNKNOWN}
    rejected = scores[has_score & (evaluation.given == UNKNOWN)]
    axes = canvas.subplots()
    for name, is_member in groups.items():
        own = scores[is_member & has_score]
        axes.hist(own, edges, alpha=0.6, label=f"{name} ({len(own)})")
    if len(rejected):
        lowest = rejected.min()
        axes.axvline(lowest, color="black", linestyle="--", label="lowest score rejected")
    axes.set(xlabel=f"{evaluation.decider} score (higher is more unknown)", ylabel="examples")
    axes.legend(frameon=False)


def has_embedding(evaluation: Evaluation) -> bool:
    """Whether enough of its examples differ for t-SNE to place them."""
    embeddings = evaluation.embeddings
    if embeddings is None or not np.isfinite(embeddings.vectors).all():
        return False
    return len(np.unique(embeddings.vectors, axis=0)) >= FEWEST_EMBEDDED


def draw_embedding(canvas: Figure, evaluation: Evaluation) -> None:
    """By t-SNE, which keeps neighbours together. Distances between its clusters mean little."""
    from matplotlib import colormaps
    from sklearn.manifold import TSNE

    assert evaluation.embeddings
    rows, vectors = evaluation.embeddings
    perplexity = min(PERPLEXITY, (len(rows) - 1) / 3)
    points = TSNE(perplexity=perplexity, init="random", random_state=0).fit_transform(vectors)
    truth = evaluation.truth[rows]
    names = [name for name in evaluation.by_type() if name in truth]
    axes = canvas.subplots()
    for number, name in enumerate(names):
        strong_then_pale = 2 * number % (2 * COLOURS) + number // COLOURS % 2
        colour = colormaps["tab20"](strong_then_pale)
        marker = "o" if name in evaluation.labels else "x"
        x, y = points[truth == name].T
        axes.scatter(x, y, s=12, color=colour, marker=marker, linewidths=0.8)
    axes.set(xticks=[], yticks=[])
    axes.set_xlabel(f"t-SNE of {len(rows):,} examples; a cross is of a type that was not taught")
    _legend(canvas, list(axes.collections), names)


def _style(number: int) -> dict[str, Any]:
    return {"color": f"C{number % COLOURS}", "linestyle": DASHES[number % len(DASHES)]}


def _draw_curve(axes: Axes, curve: Curve, point: tuple[float, float], number: int) -> None:
    style = _style(number)
    axes.plot(curve.unknown, curve.known, **style)
    axes.scatter(*point, color=style["color"], zorder=3)


def _draw_shares(axes: Axes, places: np.ndarray, shares: Sequence[Measure], number: int) -> None:
    pairs = zip(places, shares, strict=True)
    points = [(place, share.value, *share.interval) for place, share in pairs if share.interval]
    x, value, low, high = np.array(points).reshape(-1, 4).T
    style = _style(number)
    axes.plot(x, value, marker="o", markersize=3, **style)
    axes.fill_between(x, low, high, alpha=0.12, color=style["color"], linewidth=0)


def _legend(canvas: Figure, marks: list[Any], names: list[str]) -> None:
    columns = -(-len(names) // LEGEND_ROWS)
    labels = [printable(name) for name in names]
    canvas.legend(marks, labels, loc="outside right upper", frameon=False, ncols=columns)

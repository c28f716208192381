"""The paper's tables and figures. Each function gives the paragraphs of one section."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import attrs
from matplotlib.figure import Figure

from benchmarks.markdown import Row, mean_interval, percent, table
from benchmarks.open_set.networks import JNRS_DB, KNOWN, PENALTIES, PER_JNR, SUMS, Run
from benchmarks.open_set.study import (
    AS_PRINTED,
    DECIDERS,
    MOST_WITHHELD,
    Study,
    metric_cells,
    withheld_types,
)
from jamscope import CLEAR
from jamscope.outputs.plots.evaluation import draw_confusion
from jamscope.outputs.plots.figures import figure
from jamscope.plugin import Decider
from jamscope.workflows.metrics import Evaluation
from jamscope_plugins.deciders import Closed

METRICS = ("accuracy", "precision", "recall", "f_score")
# Those four in the paper's Tables 3 and 4, by decider and regularisation. All are in percent.
PUBLISHED_METRICS = {
    ("confidence", "none"): "88.65 / 87.36 / 89.71 / 88.43",
    ("confidence", "l1"): "89.72 / 89.32 / 89.77 / 89.68",
    ("confidence", "l2"): "90.46 / 90.22 / 90.41 / 90.33",
    ("openmax", "none"): "88.36 / 87.53 / 89.91 / 88.92",
    ("openmax", "l1"): "90.33 / 89.34 / 90.48 / 90.12",
    ("openmax", "l2"): "91.10 / 93.35 / 91.10 / 91.38",
}
# Known types right, and sums called unknown, in its Figures 15 to 17.
PUBLISHED_CONFUSION = {
    "closed": "89.63 / 0",
    "confidence": "88.5 / 80.33",
    "openmax": "92.13 / 89.67",
}
# The accuracies that its text gives for Figures 18 and 19.
PUBLISHED_BY_UNKNOWN_TYPES = {5: 85}
PUBLISHED_BY_JNR = {0: 60, 8: 90, 10: 90, 12: 90, 14: 90}


@attrs.frozen
class Curves:
    """Each decider's accuracy against the `variable`, beside the `published` percentages.

    `accuracies` holds shares (steps, seeds), by the decider's title.
    """

    variable: str
    steps: Sequence[int]
    accuracies: dict[str, list[list[float]]]
    published: dict[int, int]

    def table(self) -> str:
        rows = [[title, *map(percent, by_step)] for title, by_step in self.accuracies.items()]
        quoted = {step: f"about {accuracy}" for step, accuracy in self.published.items()}
        rows.append(["the paper", *(quoted.get(step, "") for step in self.steps)])
        return table([self.variable, *self.steps], rows)

    def plot(self, path: Path) -> str:
        """Saves the plot, and returns the Markdown that shows it."""
        with figure(7, 3.4) as canvas:
            axes = canvas.subplots()
            for title, by_step in self.accuracies.items():
                intervals = [mean_interval(by_seed) for by_seed in by_step]
                means = [100 * interval.mean for interval in intervals]
                margins = [100 * interval.margin for interval in intervals]
                axes.errorbar(self.steps, means, margins, capsize=3, label=title)
            axes.plot(
                list(self.published),
                list(self.published.values()),
                "k*",
                markersize=9,
                label="the paper, as its text gives it",
            )
            axes.set(xlabel=self.variable, ylabel="accuracy (%)", xticks=self.steps, ylim=(40, 102))
            axes.legend(frameon=False, loc="lower right", ncols=2)
            return _save(canvas, path, f"Accuracy against {self.variable}")


def regularisation(study: Study) -> Iterator[str]:
    yield "## Tables 3 and 4: regularisation"
    yield "Transfer from ImageNet:"
    yield _regularisation_table({name: study.transferred(name) for name in PENALTIES})
    if study.from_scratch:
        yield (
            "The network of Table 2, from scratch, with one seed. The test examples fix an "
            "accuracy of 90 to ±1.8, but two runs of the training have ended 6 points apart:"
        )
        yield _regularisation_table({name: [run] for name, run in study.from_scratch.items()})


def confusion(study: Study, out: Path) -> Iterator[str]:
    runs = study.transferred()
    deciders = {"closed": Closed(), **DECIDERS}
    rows = []
    for title, decider in deciders.items():
        cells = metric_cells(runs, decider, ("known_accuracy", "unknown_rejected"))
        rows.append([title, *cells, PUBLISHED_CONFUSION.get(title, "")])
    yield "## Figures 15 to 17: confusion"
    yield table(["decider", "known types right", "sums called unknown", "the paper's two"], rows)

    with figure(12, 9.5) as canvas:
        panels = canvas.subplots(2, 2).flat
        for axes, (title, decider) in zip(panels, deciders.items(), strict=True):
            draw_confusion(axes, _summed_confusion(runs, decider))
            axes.set_title(title)
        link = _save(canvas, out / "confusion.png", "Confusion matrices, summed over the seeds")
    yield link


def more_unknown_types(study: Study, out: Path) -> Iterator[str]:
    def evaluate(decider: Decider, unknown_count: int) -> list[Evaluation]:
        runs = study.transferred(withheld=max(unknown_count - len(SUMS), 0))
        return [run.evaluate(decider, types=KNOWN + SUMS[:unknown_count]) for run in runs]

    counts = range(1, len(SUMS) + MOST_WITHHELD + 1)
    accuracies = _accuracies(evaluate, counts)
    curves = Curves("unknown types", counts, accuracies, PUBLISHED_BY_UNKNOWN_TYPES)
    pairs = [" and ".join(f"`{name}`" for name in withheld_types(seed)) for seed in study.seeds]
    yield "## Figure 18: one to five unknown types"
    yield (
        "The first three are the sums. The fourth and fifth are withheld from training, "
        f"at random for each seed: {'; '.join(pairs)}."
    )
    yield curves.table()
    yield curves.plot(out / "unknown-types.png")


def jnr(study: Study, out: Path) -> Iterator[str]:
    def evaluate(decider: Decider, jnr_db: int) -> list[Evaluation]:
        return [run.evaluate(decider, jnr_db) for run in study.transferred(jnr_sweep=True)]

    curves = Curves("JNR (dB)", JNRS_DB, _accuracies(evaluate, JNRS_DB), PUBLISHED_BY_JNR)
    yield "## Figure 19: JNR"
    yield f"Trained at −5 to 10 dB; {PER_JNR} examples of each type for each JNR and seed."
    yield curves.table()
    yield curves.plot(out / "jnr.png")


def _regularisation_table(runs_by_regularisation: dict[str, list[Run]]) -> str:
    rows: list[Row] = []
    for title, decider in (DECIDERS | AS_PRINTED).items():
        for name, runs in runs_by_regularisation.items():
            published = PUBLISHED_METRICS.get((title, name), "")
            rows.append([title, name, *metric_cells(runs, decider, METRICS), published])
    metrics = ["accuracy", "precision", "recall", "F"]
    return table(["decider", "regularisation", *metrics, "the paper's four"], rows)


def _summed_confusion(runs: Sequence[Run], decider: Decider) -> dict[str, Counter[str]]:
    """Without the column for `clear`, which a pipeline with no detector never says."""
    total = defaultdict[str, Counter[str]](Counter)
    for run in runs:
        for truth, counts in run.evaluate(decider).confusion().items():
            del counts[CLEAR]
            total[truth].update(counts)
    return total


def _accuracies(
    evaluate: Callable[[Decider, int], list[Evaluation]], steps: Sequence[int]
) -> dict[str, list[list[float]]]:
    """Shares (steps, seeds) for each decider. `evaluate` gives one step's results, by seed."""

    def by_seed(decider: Decider, step: int) -> list[float]:
        return [evaluation.shares()["accuracy"].value for evaluation in evaluate(decider, step)]

    return {
        title: [by_seed(decider, step) for step in steps] for title, decider in DECIDERS.items()
    }


def _save(canvas: Figure, path: Path, caption: str) -> str:
    canvas.savefig(path, dpi=100)
    return f"![{caption}]({path.name})"

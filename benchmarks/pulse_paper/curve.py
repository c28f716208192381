"""What the accuracy on unseen types owes to the number of types, and to the exceptions."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.markdown import percent, table
from benchmarks.pulse_paper import runs
from benchmarks.pulse_paper.runs import Result
from benchmarks.pulse_paper.size import Size
from benchmarks.shared import run_all
from jamscope import Workers
from jamscope.outputs.plots.figures import figure

SEED = 0
POPULATION = 2  # seeds other emitter types than those of the other tables
METHODS = ("paper_lstm", "paper_mlp")
DIVISORS = (16, 8, 4, 2, 1)  # of the number of training types
UNSEEN_TYPES = 1000  # which measure an accuracy of 90% to ±2 points
SHARE_OF_LISTS = 0.25  # of a full run's, so that the whole curve costs little more than one


def section(size: Size, workers: Workers, out: Path) -> Iterator[str]:
    """Every run has about as many lists in all, and so as many training steps."""
    lists = max(round(SHARE_OF_LISTS * size.lists), 1)
    sizes = [
        Size(round(size.seen_types / divisor), UNSEEN_TYPES, lists * divisor)
        for divisor in DIVISORS
    ]
    tasks = [partial(_test, own) for own in sizes] + [partial(_test, sizes[-1], exceptions=0)]
    *by_size, without_exceptions = run_all(workers, tasks)
    rows = [
        [f"{own.seen_types:,}", own.lists, *_cells(results)]
        for own, results in zip(sizes, by_size, strict=True)
    ]
    rows.append([f"{size.seen_types:,}, with no exceptions", lists, *_cells(without_exceptions)])
    yield "## Unseen types against the number of training types"
    yield (
        f"One run each, on about {sizes[-1].training_lists:,} lists in all, "
        f"and tested on {UNSEEN_TYPES:,} unseen types."
    )
    methods = [f"`{method}`" for method in METHODS]
    yield table(["training types", "lists of each", *methods, "the ceiling"], rows)
    yield _plot(sizes, by_size, out / "types.png")


def _test(size: Size, **scenario_settings: float) -> dict[str, Result]:
    sized = partial(size.pipeline, population=POPULATION, **scenario_settings)
    return {method: runs.train_and_test(sized(method), SEED) for method in METHODS}


def _cells(results: dict[str, Result]) -> list[str]:
    shares = [result.unseen_accuracy for result in results.values()]
    return [percent([share]) for share in (*shares, results[METHODS[0]].unseen_ceiling)]


def _plot(sizes: list[Size], by_size: list[dict[str, Result]], path: Path) -> str:
    """Saves the plot, and returns the Markdown that shows it."""
    counts = [size.seen_types for size in sizes]
    with figure(7, 3.4) as canvas:
        axes = canvas.subplots()
        for method in METHODS:
            accuracies = [100 * results[method].unseen_accuracy for results in by_size]
            axes.plot(counts, accuracies, marker="o", label=method)
        ceilings = [100 * results[METHODS[0]].unseen_ceiling for results in by_size]
        axes.plot(counts, ceilings, "k--", label="the ceiling")
        axes.set(xscale="log", xlabel="training types", ylabel="unseen types right (%)")
        axes.set_xticks(counts, [f"{count:,}" for count in counts])
        axes.minorticks_off()
        axes.legend(frameon=False, loc="lower right")
        canvas.savefig(path, dpi=100)
    return f"![Accuracy on unseen types against the number of training types]({path.name})"

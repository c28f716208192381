"""The paper's Tables 5 and 6: every method, on random divisions into seen and unseen types."""

from collections.abc import Iterator
from functools import partial

import attrs
import scipy.stats

from benchmarks.markdown import percent, table
from benchmarks.pulse_paper import runs
from benchmarks.pulse_paper.runs import Result
from benchmarks.pulse_paper.selection import FEATURE_SETS
from benchmarks.pulse_paper.size import TEST_LISTS, Size
from benchmarks.shared import run_all
from jamscope import Workers

LSTM = "`paper_lstm`"
MLP = "`paper_mlp`"
OURS = "`pulses`"
# In percent, on known and on unseen types.
PUBLISHED = {LSTM: "99.36 / 93.53", MLP: "98.46 / 92.45"}
TESTED_PAIRS = [(LSTM, MLP), (OURS, LSTM), (OURS, MLP)]
# `pulses` and the two baselines learn from no more lists of a type than this. The `familiar` types
# of `pulses` are left out, so that every method is validated on the same lists.
FEW_LISTS = 4

Results = dict[str, list[Result]]  # for each method, by split


def sections(size: Size, split_count: int, workers: Workers) -> Iterator[str]:
    """The paragraphs of both."""
    tasks = [partial(_test_all_methods, size, division) for division in range(split_count)]
    splits = run_all(workers, tasks)
    results = {method: [split[method] for split in splits] for method in splits[0]}
    yield f"## Table 5: {split_count} random splits"
    yield (
        "The mean ± the half-width of its 95% t interval. "
        f"A split has {size.seen_types * TEST_LISTS:,} test lists of known types, "
        f"and {size.unseen_types * TEST_LISTS:,} of {size.unseen_types} unseen types. "
        f"All but the paper's two methods learn from {FEW_LISTS} lists of a type."
    )
    yield _accuracy_table(results)
    yield "The paired t-test's p. For the first row, the paper has 6.12e-05 and 0.215."
    yield _t_test_table(results)
    yield "## Table 6: training time"
    yield (
        "Seconds, in the fastest split. "
        "The paper's LSTM, on a GPU, took 1.42 times as long as its MLP."
    )
    yield _time_table(results)


def _test_all_methods(size: Size, division: int) -> dict[str, Result]:
    """The division's number also seeds the training."""
    sized = partial(size.pipeline, division=division)
    with_few = partial(size.at_most(FEW_LISTS).pipeline, division=division)
    pipelines = {
        LSTM: sized("paper_lstm"),
        MLP: sized("paper_mlp"),
        OURS: with_few("pulses", copies=1, familiar=0),
        f"{OURS}, `support = 0`": with_few("pulses", copies=1, familiar=0, support=0),
    }
    results = {
        method: runs.train_and_test(pipeline, division) for method, pipeline in pipelines.items()
    }
    all_features = attrs.evolve(with_few("paper_mlp"), transforms=FEATURE_SETS["F4"])
    return results | runs.baselines(all_features, division)


def _on_seen(results: list[Result]) -> list[float]:
    return [result.seen_accuracy for result in results]


def _on_unseen(results: list[Result]) -> list[float]:
    return [result.unseen_accuracy for result in results]


def _accuracy_table(results: Results) -> str:
    rows = []
    for method, by_split in results.items():
        seen = percent(_on_seen(by_split), digits=2)
        unseen = percent(_on_unseen(by_split), digits=2)
        rows.append([method, seen, unseen, PUBLISHED.get(method, "")])
    ceiling = percent([result.unseen_ceiling for result in results[OURS]], digits=2)
    rows.append(["the ceiling", "", ceiling, ""])
    return table(["method", "known types", "unseen types", "the paper's two"], rows)


def _t_test_table(results: Results) -> str:
    rows = []
    for first, second in TESTED_PAIRS:
        row = [f"{first} against {second}"]
        for accuracies in (_on_seen, _on_unseen):
            test = scipy.stats.ttest_rel(accuracies(results[first]), accuracies(results[second]))
            row.append(f"{test.pvalue:.2g}")
        rows.append(row)
    return table(["pair", "known types", "unseen types"], rows)


def _time_table(results: Results) -> str:
    features_s = {}
    training_s = {}
    for method in (LSTM, MLP, OURS):
        features_s[method] = min(result.features_s for result in results[method])
        training_s[method] = min(result.training_s for result in results[method])
    rows = []
    for method in features_s:
        ratio = (features_s[method] + training_s[method]) / (features_s[MLP] + training_s[MLP])
        figures = (features_s[method], training_s[method], ratio)
        rows.append([method, *(f"{figure:.1f}" for figure in figures)])
    return table(["method", "simulation and features", "training", f"both, against {MLP}"], rows)

"""One row of a bench: what each run measured, and the means over the runs."""

import math
import statistics
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import attrs
import numpy as np

from jamscope.workflows.bench.runs import Run
from jamscope.workflows.metrics import (
    Evaluation,
    GroupResult,
    Measure,
    Proportion,
    Result,
    accuracy_by,
    group_dict,
    shared_parameters,
)
from jamscope.workflows.provenance import Provenance

SHARES = ("known_accuracy", "known_rejected", "unknown_rejected", "accuracy")
AREAS = ("auroc", "oscr", "fpr95", "aupr", "f_score")


@attrs.frozen(eq=False)
class Measures:
    """What a trial found: an `evaluation`, `shares` of its own, and `facts` such as times."""

    evaluation: Evaluation | None = None
    shares: dict[str, Proportion] = attrs.field(factory=dict)
    facts: dict[str, Any] = attrs.field(factory=dict)

    def results(self) -> dict[str, Result]:
        shares, areas = self.shares, {}
        if self.evaluation:
            evaluated = self.evaluation.shares()
            shares = {key: evaluated[key] for key in SHARES} | shares
            averages = self.evaluation.average_results()
            areas = {key: averages[key] for key in AREAS}
            if len(set(self.evaluation.wanted)) == 1:  # a mean over one label is no macro F
                areas["f_score"] = Result()
        return {key: share.as_result() for key, share in shares.items()} | areas


@attrs.frozen(eq=False, slots=False)
class BenchRow:
    """How a plugin or a pipeline did in each of the `runs`, or else the `error` that stopped it.

    One example may be tested in as many as `repeats` runs, as it is in each fold.
    """

    kind: str
    name: str
    source: str
    runs: dict[Run, Measures] = attrs.field(factory=dict)
    error: str | None = None
    provenance: Provenance | None = None
    repeats: int = 1

    @property
    def evaluations(self) -> dict[Run, Evaluation]:
        return {run: found.evaluation for run, found in self.runs.items() if found.evaluation}

    @property
    def count(self) -> int:
        """The examples, or for a tracker the incidents, of its largest run."""
        counts = [len(evaluation.truth) for evaluation in self.evaluations.values()]
        shares = [share for measures in self.runs.values() for share in measures.shares.values()]
        return max(counts or [share.count for share in shares], default=0)

    @cached_property
    def results_by_run(self) -> dict[Run, dict[str, Result]]:
        return {run: measures.results() for run, measures in self.runs.items()}

    @cached_property
    def results(self) -> dict[str, Result]:
        """Those of the one run, or the means of several."""
        first, *others = list(self.results_by_run.values()) or [{}]
        if not others:
            return first
        means = {}
        for key in first:
            by_run = {run: results[key] for run, results in self.results_by_run.items()}
            means[key] = mean_result(by_run, self.repeats)
        return means

    @cached_property
    def by(self) -> dict[str, list[GroupResult]]:
        """The accuracy against each parameter, over the examples of all runs."""
        evaluations = list(self.evaluations.values())
        return {
            parameter: [
                GroupResult(group, _pooled(known, self.repeats), _pooled(others, self.repeats))
                for group, known, others in accuracy_by(parameter, evaluations)
            ]
            for parameter in shared_parameters(evaluations)
        }

    @property
    def facts(self) -> dict[str, Any]:
        """Of each fact that differs between runs, the mean, or the commonest if it is text."""
        all_facts = [measures.facts for measures in self.runs.values()] or [{}]
        return {key: _typical([facts[key] for facts in all_facts]) for key in all_facts[0]}

    def as_dict(self) -> dict[str, Any]:
        """The line that `--json` prints."""
        row: dict[str, Any] = {
            "kind": self.kind,
            "name": self.name,
            "source": self.source,
            "error": self.error,
            **dict.fromkeys([*SHARES, *AREAS]),
            **_values(self.results),
        }
        if self.results:
            row["intervals"] = dict.fromkeys(AREAS)
            row["intervals"] |= {key: result.interval for key, result in self.results.items()}
            row["counts"] = {
                key: result.count for key, result in self.results.items() if key not in AREAS
            }
            row["runs"] = [
                {"seed": run.seed, "held_out": run.held_out, **_values(results)}
                for run, results in self.results_by_run.items()
            ]
            row["by"] = {name: list(map(group_dict, own)) for name, own in self.by.items()}
        return row | self.facts


def mean_result(results: dict[Run, Result], repeats: int = 1) -> Result:
    """The mean of the runs that have the figure, with Student's interval.

    With several seeds the interval is over each seed's mean, since all seeds have the same folds.
    A few runs may agree by chance, so a share's is never narrower than that of all its examples.
    """
    from scipy.stats import t as student

    by_seed: dict[int, list[float]] = {}
    for run, result in results.items():
        if result.value is not None:
            by_seed.setdefault(run.seed, []).append(result.value)
    counts = [result.count for result in results.values() if result.count is not None]
    count = sum(counts) if counts else None
    if not by_seed:
        return Result(count=count)
    groups = list(by_seed.values())
    samples = np.array([np.mean(folds) for folds in groups] if len(groups) > 1 else groups[0])
    mean = float(samples.mean())
    if len(samples) == 1:
        return Result(mean, count=count)
    standard_error = samples.std(ddof=1) / np.sqrt(len(samples))
    margin = float(student.ppf(0.975, len(samples) - 1) * standard_error)
    low, high = max(mean - margin, 0.0), min(mean + margin, 1.0)
    if count and (pooled := _pooled(Result(mean, count=count), repeats).interval):
        low, high = min(low, pooled[0]), max(high, pooled[1])
    return Result(mean, (low, high) if low < high else None, count)


def _pooled(share: Measure, repeats: int) -> Result:
    """With Wilson's interval, in which an example that was tested again counts once."""
    if share.value is None or share.count is None:
        return Result(count=share.count)
    distinct = math.ceil(share.count / repeats)
    hits = round(share.value * distinct, 6)  # so that a whole number stays one
    fewer, more = (
        Proportion(own, distinct).interval for own in (math.floor(hits), math.ceil(hits))
    )
    assert fewer and more
    return Result(share.value, (fewer[0], more[1]), share.count)


def _values(results: dict[str, Result]) -> dict[str, float | None]:
    return {key: result.value for key, result in results.items()}


def _typical(facts: Sequence[Any]) -> Any:
    if len(set(facts)) == 1 or isinstance(facts[0], str):
        return statistics.mode(facts)
    return statistics.fmean(facts)

"""One row of a bench: what each run measured, and the means over the runs."""

import statistics
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import attrs
import numpy as np

from jamscope.workflows.bench.runs import Run
from jamscope.workflows.metrics import (
    Evaluation,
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
    """How a plugin or a pipeline did in each of the `runs`, or else the `error` that stopped it."""

    kind: str
    name: str
    source: str
    runs: dict[Run, Measures] = attrs.field(factory=dict)
    error: str | None = None
    provenance: Provenance | None = None

    @property
    def evaluations(self) -> dict[Run, Evaluation]:
        return {run: found.evaluation for run, found in self.runs.items() if found.evaluation}

    @property
    def count(self) -> int:
        """The examples, or for a tracker the incidents, that it was tested on in all runs."""
        if self.evaluations:
            return sum(len(evaluation.truth) for evaluation in self.evaluations.values())
        return max((result.count or 0 for result in self.results.values()), default=0)

    @cached_property
    def results_by_run(self) -> dict[Run, dict[str, Result]]:
        return {run: measures.results() for run, measures in self.runs.items()}

    @cached_property
    def results(self) -> dict[str, Result]:
        """Those of the one run, or the means of several."""
        first, *others = list(self.results_by_run.values()) or [{}]
        if not others:
            return first
        return {
            key: mean_result({run: results[key] for run, results in self.results_by_run.items()})
            for key in first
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
        if evaluations := list(self.evaluations.values()):
            row["by"] = {
                parameter: list(map(group_dict, accuracy_by(parameter, evaluations)))
                for parameter in shared_parameters(evaluations)
            }
        return row | self.facts


def mean_result(results: dict[Run, Result]) -> Result:
    """The mean of the runs that have the figure, with Student's interval.

    Folds are not drawn at random, so with several seeds the interval is over each seed's mean.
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
    if count and (pooled := Proportion(round(mean * count), count).interval):
        low, high = min(low, pooled[0]), max(high, pooled[1])
    return Result(mean, (low, high), count)


def _values(results: dict[str, Result]) -> dict[str, float | None]:
    return {key: result.value for key, result in results.items()}


def _typical(facts: Sequence[Any]) -> Any:
    if len(set(facts)) == 1 or isinstance(facts[0], str):
        return statistics.mode(facts)
    return statistics.fmean(facts)

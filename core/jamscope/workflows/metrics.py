"""How well verdicts match the truth."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import attrs
import numpy as np

from jamscope.types.labels import CLEAR, UNKNOWN
from jamscope.workflows.grouping import Group, Value, groups_of
from jamscope.workflows.provenance import Provenance
from jamscope.workflows.ranking import Estimate, Ranking

MEANINGS = {
    "accuracy": "accuracy, known and unknown types",
    "known_accuracy": "known types accepted and right",
    "known_rejected": "known types called unknown",
    "unknown_rejected": "other types called unknown",
    "jamming_clear": "jamming called clear",
    "noise_clear": "noise alone called clear",
    "precision": "macro precision",
    "recall": "macro recall",
    "f_score": "macro F",
    "auroc": "AUROC, unknown against known",
    "oscr": "OSCR, the area under its curve",
    "fpr95": "FPR95, unknown accepted at 95% of known",
    "aupr": "AUPR, for unknown",
}
GROUP_MEASURES = ("known_accuracy", "unknown_rejected")
GROUP_HEADINGS = [MEANINGS[key] for key in GROUP_MEASURES]


@attrs.frozen
class Result:
    """A figure from 0 to 1, with its 95% interval. A share has the `count` that it is of."""

    value: float | None = None
    interval: tuple[float, float] | None = None
    count: int | None = None


@attrs.frozen
class Proportion:
    """So many `hits` of `count`."""

    hits: int
    count: int

    @classmethod
    def of(cls, flags: np.ndarray) -> "Proportion":
        return cls(int(np.sum(flags)), len(flags))

    @property
    def value(self) -> float | None:
        return self.hits / self.count if self.count else None

    @property
    def interval(self) -> tuple[float, float] | None:
        """Wilson's, at 95%."""
        from scipy.stats import binomtest

        if not self.count:
            return None
        return tuple(binomtest(self.hits, self.count).proportion_ci(method="wilson"))

    def as_result(self) -> Result:
        return Result(self.value, self.interval, self.count)

    def __str__(self) -> str:
        if not self.count:
            return "no examples"
        return f"{self.value:.1%} ({self.hits:,} of {self.count:,})"


Measure = Proportion | Result  # either has a value, an interval and a count


class Embeddings(NamedTuple):
    """The `vectors` (N, D) of the examples in these `rows` (N,) of an evaluation."""

    rows: np.ndarray
    vectors: np.ndarray


class GroupResult(NamedTuple):
    """Within a group: the known types that are right, and the others that are called unknown."""

    group: Group
    known_accuracy: Measure
    unknown_rejected: Measure


@attrs.frozen(eq=False)
class Evaluation:
    """For each example: its true type, the label given, the decider's score and its `nearest`.

    The score is NaN for an example that never reached the decider. `further` has the counts that
    are particular to the kind of example, and `values` each example's value of some parameters.
    `embeddings` are those of a random sample.
    """

    model: str
    decider: str
    labels: Sequence[str]
    truth: np.ndarray
    given: np.ndarray
    scores: np.ndarray
    nearest: np.ndarray
    further: dict[str, Proportion] = attrs.field(factory=dict)
    caveat: str | None = None
    values: dict[str, list[Value]] = attrs.field(factory=dict)
    embeddings: Embeddings | None = None
    provenance: Provenance | None = None

    @property
    def wanted(self) -> np.ndarray:
        """The right label for each example: `unknown` for any type that was not taught."""
        return np.where(np.isin(self.truth, [*self.labels, CLEAR]), self.truth, UNKNOWN)

    @property
    def known(self) -> np.ndarray:
        """Whether each example is of a type that was taught."""
        return np.isin(self.truth, self.labels)

    def shares(self) -> dict[str, Proportion]:
        """Noise alone counts only in `noise_clear`: it is too easy to belong in the accuracy."""
        is_right = self.given == self.wanted
        is_jammed = self.truth != CLEAR
        return {
            "accuracy": Proportion.of(is_right[is_jammed]),
            "known_accuracy": Proportion.of(is_right[self.known]),
            "known_rejected": Proportion.of(self.given[self.known] == UNKNOWN),
            "unknown_rejected": Proportion.of(is_right[self.wanted == UNKNOWN]),
            "jamming_clear": Proportion.of(self.given[is_jammed] == CLEAR),
            "noise_clear": Proportion.of(is_right[~is_jammed]),
            **self.further,
        }

    def averages(self) -> dict[str, float | None]:
        """Means over the known labels and `unknown`, and the measures of the score."""
        from sklearn.metrics import precision_recall_fscore_support

        precision = recall = f_score = None
        is_jammed = self.truth != CLEAR
        if is_jammed.any():
            wanted = self.wanted[is_jammed]
            precision, recall, f_score, _ = precision_recall_fscore_support(
                wanted,
                self.given[is_jammed],
                labels=np.unique(wanted),
                average="macro",
                zero_division=0,
            )
        ranking = self.ranking()
        return {
            "precision": precision,
            "recall": recall,
            "f_score": f_score,
            "auroc": ranking.auroc().value if ranking else None,
            "oscr": ranking.oscr().area if ranking else None,
            "fpr95": ranking.fpr95() if ranking else None,
            "aupr": ranking.aupr() if ranking else None,
        }

    def average_results(self) -> dict[str, Result]:
        """The `averages`, of which only AUROC has an interval."""
        results = {key: Result(average) for key, average in self.averages().items()}
        if auroc := self.auroc():
            results["auroc"] = Result(*auroc)
        return results

    def ranking(self) -> Ranking | None:
        """Of the examples that have a score, if they are of both known and unknown types."""
        is_known, is_unknown = self._scored_rows()
        if not (is_known.any() and is_unknown.any()):
            return None
        is_named = self.nearest[is_known] == self.truth[is_known]
        return Ranking(self.scores[is_known], self.scores[is_unknown], is_named)

    def operating_point(self) -> tuple[float, float, float]:
        """Of the examples with a score: unknown accepted; known accepted; and known right."""
        is_known, is_unknown = self._scored_rows()
        is_accepted = self.given != UNKNOWN
        is_right = self.given == self.truth
        return (
            is_accepted[is_unknown].mean(),
            is_accepted[is_known].mean(),
            is_right[is_known].mean(),
        )

    def _scored_rows(self) -> tuple[np.ndarray, np.ndarray]:
        """Of known types, and of unknown ones."""
        has_score = ~np.isnan(self.scores)
        return has_score & self.known, has_score & (self.wanted == UNKNOWN)

    def auroc(self) -> Estimate | None:
        ranking = self.ranking()
        return ranking.auroc() if ranking else None

    def by_type(self) -> dict[str, Proportion]:
        is_right = self.given == self.wanted
        return {name: Proportion.of(is_right[self.truth == name]) for name in self._types()}

    def by(self, parameter: str) -> list[GroupResult]:
        return accuracy_by(parameter, [self])

    def confusion(self) -> dict[str, dict[str, int]]:
        """For each true type, how often each label was given."""
        pairs = Counter(zip(self.truth.tolist(), self.given.tolist(), strict=True))
        columns = dict.fromkeys([*self.labels, UNKNOWN, CLEAR, *self.given.tolist()])
        return {name: {label: pairs[name, label] for label in columns} for name in self._types()}

    def figures(self) -> dict[str, Measure]:
        """Those that apply to these examples, by their meaning."""
        shares = self.shares()
        if not (shares["noise_clear"].count or CLEAR in self.given):
            del shares["jamming_clear"]
        figures: dict[str, Measure] = {**shares, **self.average_results()}
        return {
            MEANINGS.get(key, key.replace("_", " ")): figure
            for key, figure in figures.items()
            if figure.value is not None
        }

    def summary(self) -> list[list[str]]:
        """The figures as people read them."""
        return [
            [meaning, str(figure) if isinstance(figure, Proportion) else f"{figure.value:.3f}"]
            for meaning, figure in self.figures().items()
        ]

    def as_dict(self) -> dict[str, Any]:
        """The line that `--json` prints."""
        shares = self.shares()
        types = {
            name: {"right": share.value, "count": share.count}
            for name, share in self.by_type().items()
        }
        return {
            "model": self.model,
            "decider": self.decider,
            "caveat": self.caveat,
            "examples": len(self.truth),
            **{key: share.value for key, share in shares.items()},
            **self.averages(),
            "counts": {key: share.count for key, share in shares.items()},
            "types": types,
            "confusion": self.confusion(),
            "by": {name: list(map(group_dict, self.by(name))) for name in self.values},
        }

    def _types(self) -> list[str]:
        """The true types: the known ones first, and noise last."""
        present = dict.fromkeys(self.truth.tolist())
        others = [name for name in present if name != CLEAR]
        order = dict.fromkeys([*self.labels, *others, CLEAR])
        return [name for name in order if name in present]


def accuracy_by(parameter: str, evaluations: Sequence[Evaluation]) -> list[GroupResult]:
    """Over the examples of all the evaluations, which need not know the same types."""
    values = [value for evaluation in evaluations for value in evaluation.values[parameter]]
    flags = [
        [evaluation.given == evaluation.wanted, evaluation.known, evaluation.wanted == UNKNOWN]
        for evaluation in evaluations
    ]
    is_right, is_known, is_other = np.concatenate(flags, axis=1)
    results = []
    for group in groups_of(values):
        known = is_right[group.rows][is_known[group.rows]]
        others = is_right[group.rows][is_other[group.rows]]
        results.append(GroupResult(group, Proportion.of(known), Proportion.of(others)))
    return results


def shared_parameters(evaluations: Sequence[Evaluation]) -> list[str]:
    """Those whose values all of the evaluations have."""
    names = dict.fromkeys(name for evaluation in evaluations for name in evaluation.values)
    return [name for name in names if all(name in other.values for other in evaluations)]


def group_dict(result: GroupResult) -> dict[str, Any]:
    group, proportions = result.group, (result.known_accuracy, result.unknown_rejected)
    shares = dict(zip(GROUP_MEASURES, proportions, strict=True))
    return {
        "low": group.low,
        "high": group.high,
        **{key: share.value for key, share in shares.items()},
        "counts": {key: share.count for key, share in shares.items()},
    }

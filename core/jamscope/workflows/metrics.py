"""How well verdicts match the truth."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from jamscope.types.labels import CLEAR, UNKNOWN
from jamscope.workflows.grouping import Group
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

    def __str__(self) -> str:
        if not self.count:
            return "no examples"
        return f"{self.value:.1%} ({self.hits:,} of {self.count:,})"


@attrs.frozen(eq=False)
class Evaluation:
    """For each example: its true type, the label given, the decider's score and its `nearest`.

    The score is NaN for an example that never reached the decider. `further` has the counts that
    are particular to the kind of example, and `groups` sorts the examples by some parameters.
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
    groups: dict[str, list[Group]] = attrs.field(factory=dict)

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

    def ranking(self) -> Ranking | None:
        """Of the examples that have a score, if they are of both known and unknown types."""
        has_score = ~np.isnan(self.scores)
        is_known = has_score & self.known
        is_unknown = has_score & (self.wanted == UNKNOWN)
        if not (is_known.any() and is_unknown.any()):
            return None
        is_named = self.nearest[is_known] == self.truth[is_known]
        return Ranking(self.scores[is_known], self.scores[is_unknown], is_named)

    def auroc(self) -> Estimate | None:
        ranking = self.ranking()
        return ranking.auroc() if ranking else None

    def by_type(self) -> dict[str, Proportion]:
        is_right = self.given == self.wanted
        return {name: Proportion.of(is_right[self.truth == name]) for name in self._types()}

    def by(self, parameter: str) -> list[tuple[Group, Proportion, Proportion]]:
        """Each of its groups, with the known types right, and the others called unknown."""
        is_right = self.given == self.wanted
        kinds = (self.known, self.wanted == UNKNOWN)
        results = []
        for group in self.groups[parameter]:
            known, others = (is_right[group.rows][kind[group.rows]] for kind in kinds)
            results.append((group, Proportion.of(known), Proportion.of(others)))
        return results

    def confusion(self) -> dict[str, dict[str, int]]:
        """For each true type, how often each label was given."""
        pairs = Counter(zip(self.truth.tolist(), self.given.tolist(), strict=True))
        columns = dict.fromkeys([*self.labels, UNKNOWN, CLEAR, *self.given.tolist()])
        return {name: {label: pairs[name, label] for label in columns} for name in self._types()}

    def summary(self) -> list[list[str]]:
        """The figures as people read them."""
        shares = {key: share for key, share in self.shares().items() if share.count}
        if not ("noise_clear" in shares or CLEAR in self.given):
            del shares["jamming_clear"]
        rows = []
        for key, share in shares.items():
            rows.append([MEANINGS.get(key, key.replace("_", " ")), str(share)])
        for key, average in self.averages().items():
            if average is not None:
                rows.append([MEANINGS[key], f"{average:.3f}"])
        return rows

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
            "by": {name: [_group_dict(*row) for row in self.by(name)] for name in self.groups},
        }

    def _types(self) -> list[str]:
        """The true types: the known ones first, and noise last."""
        present = dict.fromkeys(self.truth.tolist())
        others = [name for name in present if name != CLEAR]
        order = dict.fromkeys([*self.labels, *others, CLEAR])
        return [name for name in order if name in present]


def _group_dict(group: Group, *proportions: Proportion) -> dict[str, Any]:
    shares = dict(zip(GROUP_MEASURES, proportions, strict=True))
    return {
        "low": group.low,
        "high": group.high,
        **{key: share.value for key, share in shares.items()},
        "counts": {key: share.count for key, share in shares.items()},
    }

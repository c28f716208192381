"""How well verdicts match the truth."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import attrs
import numpy as np

from jamscope.types.labels import CLEAR, UNKNOWN

Z_95 = 1.96  # 95% of a Gaussian lies within so many standard deviations
MEANINGS = {
    "accuracy": "accuracy, known and unknown types",
    "known_accuracy": "known types accepted and right",
    "known_rejected": "known types called unknown",
    "unknown_rejected": "other types called unknown",
    "jamming_clear": "jamming called clear",
    "noise_clear": "noise alone called clear",
    "precision": "mean precision",
    "recall": "mean recall",
    "f_score": "mean F",
    "auroc": "AUROC, unknown against known",
}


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


class Estimate(NamedTuple):
    value: float
    interval: tuple[float, float]  # at 95%


@attrs.frozen(eq=False)
class Evaluation:
    """For each example: its true type, the label given, and the decider's score.

    The score is NaN for an example that never reached the decider. `further` has the counts that
    are particular to the kind of example.
    """

    model: str
    decider: str
    labels: Sequence[str]
    truth: np.ndarray
    given: np.ndarray
    scores: np.ndarray
    further: dict[str, Proportion] = attrs.field(factory=dict)
    caveat: str | None = None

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
        """Means over the known labels and `unknown`, and the score's AUROC."""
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
        auroc = self.auroc()
        area = auroc.value if auroc else None
        return {"precision": precision, "recall": recall, "f_score": f_score, "auroc": area}

    def auroc(self) -> Estimate | None:
        """The chance that an unknown example outscores a known one, with DeLong's interval."""
        has_score = ~np.isnan(self.scores)
        known = np.sort(self.scores[has_score & self.known])
        unknown = np.sort(self.scores[has_score & (self.wanted == UNKNOWN)])
        if not (len(known) and len(unknown)):
            return None
        of_unknown = _placements(unknown, among=known)
        of_known = _placements(known, among=unknown)
        area = float(of_unknown.mean())
        variance = of_unknown.var() / len(unknown) + of_known.var() / len(known)
        margin = Z_95 * float(np.sqrt(variance))
        return Estimate(area, (max(area - margin, 0.0), min(area + margin, 1.0)))

    def by_type(self) -> dict[str, Proportion]:
        is_right = self.given == self.wanted
        return {name: Proportion.of(is_right[self.truth == name]) for name in self._types()}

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
        }

    def _types(self) -> list[str]:
        """The true types: the known ones first, and noise last."""
        present = dict.fromkeys(self.truth.tolist())
        others = [name for name in present if name != CLEAR]
        order = dict.fromkeys([*self.labels, *others, CLEAR])
        return [name for name in order if name in present]


def _placements(scores: np.ndarray, among: np.ndarray) -> np.ndarray:
    """For each score, the share of the sorted others that lie under it. A tie counts half."""
    under = np.searchsorted(among, scores, "left")
    not_over = np.searchsorted(among, scores, "right")
    return (under + not_over) / (2 * len(among))

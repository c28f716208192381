"""How well verdicts match the truth."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from jamscope.config.pipeline import CLEAR, UNKNOWN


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

        return tuple(binomtest(self.hits, self.count).proportion_ci(method="wilson")) if self.count else None

    def __str__(self) -> str:
        return f"{self.value:.1%} ({self.hits:,} of {self.count:,})" if self.count else "no examples"


@attrs.frozen(eq=False)
class Evaluation:
    """For each example: its true type, the label given, and the decider's score (NaN if it never got that far).

    `further` has the counts that are particular to the scenario.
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
        """The right label for each example: `unknown` for any type that the model was not taught."""
        return np.where(np.isin(self.truth, [*self.labels, CLEAR]), self.truth, UNKNOWN)

    @property
    def known(self) -> np.ndarray:
        return np.isin(self.truth, self.labels)

    def shares(self) -> dict[str, Proportion]:
        """Noise alone counts only in `noise_clear`: it is too easy to belong in the accuracy."""
        right, jammed = self.given == self.wanted, self.truth != CLEAR
        return {
            "accuracy": Proportion.of(right[jammed]),
            "known_accuracy": Proportion.of(right[self.known]),
            "known_rejected": Proportion.of(self.given[self.known] == UNKNOWN),
            "unknown_rejected": Proportion.of(right[self.wanted == UNKNOWN]),
            "jamming_clear": Proportion.of(self.given[jammed] == CLEAR),
            "noise_clear": Proportion.of(right[~jammed]),
            **self.further,
        }

    def averages(self) -> dict[str, float | None]:
        """Means over the known labels and `unknown`, and the score's AUROC for unknown against known."""
        from sklearn.metrics import precision_recall_fscore_support

        found: dict[str, float | None] = dict.fromkeys(("precision", "recall", "f_score"))
        jammed = self.truth != CLEAR
        if jammed.any():
            wanted, given = self.wanted[jammed], self.given[jammed]
            means = precision_recall_fscore_support(wanted, given, labels=np.unique(wanted), zero_division=0)
            found |= {key: float(np.mean(each)) for key, each in zip(found, means, strict=False)}
        return found | {"auroc": (self.auroc() or [None])[0]}

    def auroc(self) -> tuple[float, tuple[float, float]] | None:
        """The chance that an unknown example outscores a known one, and DeLong's 95% interval for it."""
        scored = ~np.isnan(self.scores)
        known, other = (np.sort(self.scores[scored & rows]) for rows in (self.known, self.wanted == UNKNOWN))
        if not (len(known) and len(other)):
            return None
        places = [
            (np.searchsorted(theirs, ours, "left") + np.searchsorted(theirs, ours, "right")) / (2 * len(theirs))
            for ours, theirs in ((other, known), (known, other))
        ]
        area, margin = float(places[0].mean()), 1.96 * float(np.sqrt(sum(each.var() / len(each) for each in places)))
        return area, (max(area - margin, 0.0), min(area + margin, 1.0))

    def by_type(self) -> dict[str, Proportion]:
        right = self.given == self.wanted
        return {name: Proportion.of(right[self.truth == name]) for name in self._types()}

    def confusion(self) -> dict[str, dict[str, int]]:
        """For each true type, how often each label was given."""
        pairs = Counter(zip(self.truth.tolist(), self.given.tolist(), strict=True))
        columns = dict.fromkeys([*self.labels, UNKNOWN, CLEAR, *self.given.tolist()])
        return {name: {label: pairs[name, label] for label in columns} for name in self._types()}

    def summary(self) -> list[list[str]]:
        """The figures as people read them."""
        shares = {key: share for key, share in self.shares().items() if share.count}
        if not (shares.get("noise_clear") or CLEAR in self.given):
            del shares["jamming_clear"]
        rows = [[MEANINGS.get(key, key.replace("_", " ")), str(share)] for key, share in shares.items()]
        return rows + [[MEANINGS[key], f"{value:.3f}"] for key, value in self.averages().items() if value is not None]

    def as_dict(self) -> dict[str, Any]:
        shares = self.shares()
        return {
            "model": self.model,
            "decider": self.decider,
            "caveat": self.caveat,
            "examples": len(self.truth),
            **{key: share.value for key, share in shares.items()},
            **self.averages(),
            "counts": {key: share.count for key, share in shares.items()},
            "types": {name: {"right": share.value, "count": share.count} for name, share in self.by_type().items()},
            "confusion": self.confusion(),
        }

    def _types(self) -> list[str]:
        present = dict.fromkeys(self.truth.tolist())
        order = [*self.labels, *(name for name in present if name != CLEAR), CLEAR]
        return [name for name in dict.fromkeys(order) if name in present]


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

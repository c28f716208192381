"""How well a decider's score ranks unknown examples over known ones, at any threshold.

An example is accepted if its score is at most the threshold. Each curve runs over all thresholds,
against the false positive rate: the share of the unknown examples that are accepted.
"""

from collections.abc import Sequence
from typing import NamedTuple

import attrs
import numpy as np

Z_95 = 1.96  # 95% of a Gaussian lies within so many standard deviations
KNOWN_ACCEPTED = 0.95  # for `fpr95`
CURVE_POINTS = 1001  # of a mean curve: finer than any plot


class Estimate(NamedTuple):
    value: float
    interval: tuple[float, float]  # at 95%


class Curve(NamedTuple):
    """Shares (thresholds,), from none accepted to all."""

    unknown: np.ndarray
    known: np.ndarray

    @property
    def area(self) -> float:
        return float(np.trapezoid(self.known, self.unknown))


@attrs.frozen(eq=False)
class Ranking:
    """The scores of `known` and of `unknown` examples. Neither is empty, and higher is stranger.

    `is_named` says of each known one whether its likeliest label is right.
    """

    known: np.ndarray
    unknown: np.ndarray
    is_named: np.ndarray

    def roc(self) -> Curve:
        """The known examples that are accepted."""
        return self._curve(self.known)

    def oscr(self) -> Curve:
        """The open-set classification rate: the known examples that are accepted, and right."""
        return self._curve(self.known[self.is_named])

    def auroc(self) -> Estimate:
        """The chance that an unknown example outscores a known one, with DeLong's interval."""
        of_unknown = _placements(self.unknown, among=self.known)
        of_known = _placements(self.known, among=self.unknown)
        area = float(of_unknown.mean())
        variance = of_unknown.var() / len(of_unknown) + of_known.var() / len(of_known)
        margin = Z_95 * float(np.sqrt(variance))
        return Estimate(area, (max(area - margin, 0.0), min(area + margin, 1.0)))

    def fpr95(self) -> float:
        """At the lowest threshold that accepts 95% of the known examples."""
        roc = self.roc()
        return float(roc.unknown[np.argmax(roc.known >= KNOWN_ACCEPTED)])

    def aupr(self) -> float:
        """The average precision with which the highest scores are those of unknown examples."""
        from sklearn.metrics import average_precision_score

        is_unknown = np.repeat([False, True], [len(self.known), len(self.unknown)])
        return float(average_precision_score(is_unknown, np.append(self.known, self.unknown)))

    def _curve(self, counted: np.ndarray) -> Curve:
        thresholds = np.unique([-np.inf, *self.known, *self.unknown])
        unknown = np.searchsorted(np.sort(self.unknown), thresholds, "right")
        known = np.searchsorted(np.sort(counted), thresholds, "right")
        return Curve(unknown / len(self.unknown), known / len(self.known))


def mean_curve(curves: Sequence[Curve]) -> Curve:
    """At equal false positive rates, since the scores of two models have different scales."""
    if len(curves) == 1:
        return curves[0]
    unknown = np.linspace(0, 1, CURVE_POINTS)
    known = np.mean([np.interp(unknown, curve.unknown, curve.known) for curve in curves], axis=0)
    return Curve(np.append(0, unknown), np.append(0, known))


def _placements(scores: np.ndarray, among: np.ndarray) -> np.ndarray:
    """For each score, the share of the others that lie under it. A tie counts half."""
    in_order = np.sort(among)
    under = np.searchsorted(in_order, scores, "left")
    not_over = np.searchsorted(in_order, scores, "right")
    return (under + not_over) / (2 * len(among))

"""Why a pulse list has no label."""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any

import attrs
import numpy as np

from jamscope.plugin import UNKNOWN, Arrays, Batch, Inspector, Verdict
from jamscope_plugins.pulse_features.nan_stats import nan_quantile
from jamscope_plugins.pulse_features.stacked import RF_PRI_AND_PW, as_heard

NAMES_AND_UNITS = (("RF", "MHz"), ("PRI", "µs"), ("width", "µs"))
# A value within this factor of the library's is no reason: the network also learns from simulated
# emitters, and from shifted copies. The factors are empirical, for RF, PRI and width.
NEAR_FACTORS = np.array([1.3, 5, 5])


@attrs.frozen
class Reasons(Inspector):
    """Gives a note to each pulse list that is `unknown`.

    A list without RF or width is `unknown` too, since its label would rest on made-up values.
    """

    name = "reasons"
    stages = ("after",)

    def fit(self, batches: Iterable[Batch]) -> Arrays:
        """The state holds the lowest and the highest of the lists' RF, PRI and width (2, 3)."""
        usual = np.concatenate([_usual_values(batch) for batch in batches])
        return {"range": np.array([np.fmin.reduce(usual), np.fmax.reduce(usual)])}

    def bind(self, state: Arrays) -> "Explainer":
        return Explainer(self.name, *state["range"])


@attrs.frozen(eq=False)
class Explainer(Inspector):
    """`low` and `high` (3,) are the ends of the library's RF, PRI and width."""

    name: str
    low: np.ndarray
    high: np.ndarray

    def inspect(self, batch: Batch, verdicts: Sequence[Verdict]) -> list[dict[str, Any]]:
        return list(map(self._fields, _usual_values(batch), verdicts))

    def _fields(self, usual: np.ndarray, verdict: Verdict) -> dict[str, Any]:
        if verdict.label == UNKNOWN and verdict.note:
            return {}
        lacks_rf, _, lacks_pw = np.isnan(usual)
        if lacks_rf or lacks_pw:
            lacking = itertools.compress(("RF", "width"), (lacks_rf, lacks_pw))
            note = f"it has no {' or '.join(lacking)}, which a label needs"
            fields = {"label": UNKNOWN, "nearest": None, "score": None, "note": note}
            return fields | {"rf_modulation": None} if lacks_rf else fields
        return {"note": self._reason(usual)} if verdict.label == UNKNOWN else {}

    def _reason(self, usual: np.ndarray) -> str:
        excess = np.maximum(self.low / usual, usual / self.high) / NEAR_FACTORS
        if excess.max() <= 1:
            return "its RF and PRI move like those of no emitter in training"
        worst = excess.argmax()
        name, unit = NAMES_AND_UNITS[worst]
        value, low, high = (_rounded(values[worst]) for values in (usual, self.low, self.high))
        return f"its {name} of {value} {unit} is far outside the library's {low} to {high} {unit}"


def _usual_values(batch: Batch) -> np.ndarray:
    """(lists, 3): the median RF, PRI and width, or NaN where a list has none."""
    return nan_quantile(batch.derive(as_heard)[:, RF_PRI_AND_PW], 0.5)


def _rounded(value: float) -> str:
    """To three digits, without an exponent."""
    return np.format_float_positional(value, precision=3, fractional=False, trim="-")

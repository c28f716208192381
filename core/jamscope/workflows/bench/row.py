"""One plugin's row in a bench."""

from typing import Any

import attrs
import numpy as np

from jamscope.contracts.registry import Component
from jamscope.workflows.metrics import Evaluation, Proportion

SHARES = ("known_accuracy", "known_rejected", "unknown_rejected")


@attrs.frozen(eq=False)
class Measures:
    """What a trial found: an `evaluation`, `shares` of its own, and `facts` such as times."""

    evaluation: Evaluation | None = None
    shares: dict[str, Proportion] = attrs.field(factory=dict)
    facts: dict[str, Any] = attrs.field(factory=dict)


@attrs.frozen(eq=False)
class BenchRow:
    """How a plugin did, or else the `error` that stopped it."""

    component: Component
    measures: Measures = Measures()
    error: str | None = None

    @property
    def evaluation(self) -> Evaluation | None:
        return self.measures.evaluation

    @property
    def count(self) -> int:
        """The examples, or for a tracker the incidents, that it was tested on."""
        if self.evaluation:
            return len(self.evaluation.truth)
        return max((share.count for share in self.measures.shares.values()), default=0)

    def as_dict(self) -> dict[str, Any]:
        """The line that `--json` prints. Intervals are at 95%."""
        shares = self._shares()
        auroc = self.evaluation.auroc() if self.evaluation else None
        row: dict[str, Any] = {
            "kind": self.component.kind,
            "name": self.component.name,
            "source": self.component.source,
            "error": self.error,
            **dict.fromkeys(SHARES),
            **{key: share.value for key, share in shares.items()},
            "auroc": auroc.value if auroc else None,
        }
        if shares:
            row["intervals"] = {key: share.interval for key, share in shares.items()}
            row["intervals"]["auroc"] = auroc.interval if auroc else None
            row["counts"] = {key: share.count for key, share in shares.items()}
        return row | self.measures.facts

    def cells(self) -> dict[str, str]:
        """The row as people read it, by heading."""
        cells = {"name": self.component.name}
        for key, share in self._shares().items():
            if share.value is not None and share.interval:
                low, high = share.interval
                text = f"{100 * share.value:.1f} ({100 * low:.1f}–{100 * high:.1f})"
                cells[f"{key.replace('_', ' ')} %"] = text
        if self.evaluation and (auroc := self.evaluation.auroc()):
            low, high = auroc.interval
            cells["auroc"] = f"{auroc.value:.3f} ({low:.3f}–{high:.3f})"
        for key, fact in {**self.measures.facts, "failed": self.error}.items():
            if fact is not None:
                cells[key.replace("_", " ")] = _fact_text(fact)
        return cells

    def _shares(self) -> dict[str, Proportion]:
        if self.evaluation is None:
            return self.measures.shares
        evaluated = self.evaluation.shares()
        return {key: evaluated[key] for key in SHARES} | self.measures.shares


def _fact_text(fact: object) -> str:
    """A number gets three significant digits, and no exponent."""
    if isinstance(fact, float):
        return np.format_float_positional(round(fact, 4), 3, fractional=False, trim="-")
    return str(fact)

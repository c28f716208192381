"""One plugin's row in a bench."""

import csv
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from jamscope.data.writing import inert
from jamscope.evaluation.metrics import Evaluation
from jamscope.registry import Component

SHARES = ("known_accuracy", "known_rejected", "unknown_rejected")


@attrs.frozen(eq=False)
class Standing:
    """How a plugin did, with `facts` such as its times; or else the `error` that stopped it."""

    component: Component
    evaluation: Evaluation | None = None
    facts: dict[str, Any] = attrs.field(factory=dict)
    error: str | None = None

    def as_dict(self) -> dict[str, Any]:
        """Intervals are at 95%."""
        row: dict[str, Any] = {"kind": self.component.kind, "name": self.component.name}
        row |= {"source": self.component.source, "error": self.error, **dict.fromkeys((*SHARES, "auroc"))}
        if self.evaluation:
            shares = {key: self.evaluation.shares()[key] for key in SHARES}
            auroc, interval = self.evaluation.auroc() or (None, None)
            row |= {key: share.value for key, share in shares.items()} | {"auroc": auroc}
            row["intervals"] = {key: share.interval for key, share in shares.items()} | {"auroc": interval}
            row["counts"] = {key: share.count for key, share in shares.items()}
        return row | self.facts

    def cells(self) -> dict[str, str]:
        """The row as people read it, by heading."""
        row, cells = self.as_dict(), {"name": self.component.name}
        for key, interval in row.get("intervals", {}).items():
            if interval:
                scale, digits = (1, 3) if key == "auroc" else (100, 1)
                value, low, high = (f"{scale * each:.{digits}f}" for each in (row[key], *interval))
                cells[key if key == "auroc" else f"{key.replace('_', ' ')} %"] = f"{value} ({low}–{high})"
        for key, fact in {**self.facts, "failed": self.error}.items():
            if fact is not None:
                cells[key.replace("_", " ")] = (
                    np.format_float_positional(round(fact, 4), 3, fractional=False, trim="-")
                    if isinstance(fact, float)
                    else fact
                )
        return cells


SCORE_HEADINGS = ["name", "example", "truth", "label", "score"]


def write_scores(standings: Iterable[Standing], path: str | Path) -> None:
    """A CSV row for each plugin and example."""
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(SCORE_HEADINGS)
        for each in standings:
            if result := each.evaluation:
                for at, (truth, label, score) in enumerate(zip(result.truth, result.given, result.scores, strict=True)):
                    name, truth, label = map(inert, (each.component.name, truth, label))
                    table.writerow([name, at, truth, label, "" if np.isnan(score) else float(score)])

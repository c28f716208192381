"""The table that gives simulated emitters their labels. labels.csv is an invented one."""

import math
import re
from pathlib import Path

import attrs

from jamscope.plugin import CLEAR, UNKNOWN, JamscopeError
from jamscope_plugins.readers.tables.sheet import read_sheet

SHIPPED = Path(__file__).with_name("labels.csv")
NEEDED = ("rf", "pri", "label")


@attrs.frozen
class Rule:
    rf: list[str]
    pri: list[str]
    below_pri_us: float
    label: str


@attrs.frozen
class LabelTable:
    """The first rule that fits an emitter names it."""

    rules: list[Rule]

    @classmethod
    def read(cls, path: Path) -> "LabelTable":
        with read_sheet(path, lambda cells: sum(cell.lower() in NEEDED for cell in cells)) as (headings, rows, _):
            names = [each.lower() for each in headings]
            if not set(NEEDED) <= set(names) <= {*NEEDED, "below_pri_us", ""}:
                raise JamscopeError(f"{path} must have the columns rf, pri and label, and may have below_pri_us")
            rules = [_rule(dict(zip(names, cells, strict=False)), f"{path}, row {row}") for row, cells in rows]
        if not rules:
            raise JamscopeError(f"{path} has no rules under its headings")
        return cls(rules)

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(rule.label for rule in self.rules))

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """Every RF and PRI modulation that some rule puts together."""
        return sorted({(rf, pri) for rule in self.rules for rf in rule.rf for pri in rule.pri})

    def label(self, rf: str, pri: str, pri_us: float) -> str | None:
        fitting = (rule for rule in self.rules if rf in rule.rf and pri in rule.pri and pri_us < rule.below_pri_us)
        return next((rule.label for rule in fitting), None)


def _rule(cells: dict[str, str], place: str) -> Rule:
    rf, pri, label, below = (cells.get(name, "").strip() for name in (*NEEDED, "below_pri_us"))
    if not (rf and pri and label) or label in (CLEAR, UNKNOWN):
        raise JamscopeError(f"{place}: a rule needs an rf, a pri and a label other than {CLEAR} and {UNKNOWN}")
    if not re.fullmatch(r"|\d+|\d+[.,](\d\d?|\d{4,})", below):
        raise JamscopeError(f"{place}: write below_pri_us as a plain number such as 1200 or 62.5, not {below!r}")
    rf_names, pri_names = (each.lower().replace(",", " ").split() for each in (rf, pri))
    return Rule(rf_names, pri_names, float(below.replace(",", ".") or math.inf), label)

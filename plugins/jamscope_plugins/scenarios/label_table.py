"""The table that gives simulated emitters their labels. labels.csv is an invented one."""

import math
import re
from pathlib import Path

import attrs

from jamscope.plugin import CLEAR, UNKNOWN, JamscopeError
from jamscope_plugins.readers.tables.sheet import read_sheet

SHIPPED_TABLE = Path(__file__).with_name("labels.csv")
REQUIRED_COLUMNS = {"rf", "pri", "label"}
ALLOWED_COLUMNS = REQUIRED_COLUMNS | {"below_pri_us", ""}  # a spreadsheet may save empty columns

# Exactly three digits after the mark are refused: 1,200 may mean 1200 or 1.2.
PLAIN_NUMBER = re.compile(r"\d+|\d+[.,](\d\d?|\d{4,})")


@attrs.frozen
class Rule:
    """Labels the emitters that have one of these RF and one of these PRI modulations."""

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
        rules = []
        with read_sheet(path, _count_required) as (headings, rows, _):
            columns = [heading.lower() for heading in headings]
            if not REQUIRED_COLUMNS <= set(columns) <= ALLOWED_COLUMNS:
                raise JamscopeError(
                    f"{path} must have the columns rf, pri and label, and may have below_pri_us"
                )
            for row_number, cells in rows:
                cell_by_column = dict(zip(columns, cells, strict=False))
                rules.append(_parse_rule(cell_by_column, f"{path}, row {row_number}"))
        if not rules:
            raise JamscopeError(f"{path} has no rules under its headings")
        return cls(rules)

    @property
    def labels(self) -> list[str]:
        """Each label once, in the table's order."""
        return list(dict.fromkeys(rule.label for rule in self.rules))

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """Every RF and PRI modulation that some rule puts together."""
        return sorted({(rf, pri) for rule in self.rules for rf in rule.rf for pri in rule.pri})

    def label(self, rf: str, pri: str, pri_us: float) -> str | None:
        """The label for these modulations at a mean PRI of `pri_us`, or None if no rule fits."""
        for rule in self.rules:
            if rf in rule.rf and pri in rule.pri and pri_us < rule.below_pri_us:
                return rule.label
        return None


def _count_required(cells: list[str]) -> int:
    return sum(cell.lower() in REQUIRED_COLUMNS for cell in cells)


def _parse_rule(cells: dict[str, str], place: str) -> Rule:
    rf = cells.get("rf", "").strip()
    pri = cells.get("pri", "").strip()
    label = cells.get("label", "").strip()
    if not (rf and pri and label) or label in (CLEAR, UNKNOWN):
        raise JamscopeError(
            f"{place}: a rule needs an rf, a pri and a label other than {CLEAR} and {UNKNOWN}"
        )
    below_pri_us = _parse_limit(cells.get("below_pri_us", "").strip(), place)
    return Rule(_parse_names(rf), _parse_names(pri), below_pri_us, label)


def _parse_names(cell: str) -> list[str]:
    """Names are separated by spaces or commas."""
    return cell.lower().replace(",", " ").split()


def _parse_limit(cell: str, place: str) -> float:
    """An empty cell sets no limit."""
    if not cell:
        return math.inf
    if not PLAIN_NUMBER.fullmatch(cell):
        raise JamscopeError(
            f"{place}: write below_pri_us as a plain number such as 1200 or 62.5, not {cell!r}"
        )
    return float(cell.replace(",", "."))

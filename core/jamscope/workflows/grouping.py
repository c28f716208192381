"""Sorting examples by one of their parameters, for accuracy against it."""

import itertools
from collections.abc import Sequence

import attrs
import numpy as np

from jamscope.contracts.data import Example
from jamscope.types.dataset import HIDDEN
from jamscope.types.errors import JamscopeError, suggest
from jamscope.types.labels import CLEAR

# Numbers with more values than the first go in so many ranges, which hold equal counts: many
# parameters are drawn evenly in their logarithm.
MOST_VALUES, RANGES = 32, 8
JNR = "jnr_db"  # accuracy is always given against this parameter, if examples have it
Value = float | str


@attrs.frozen(eq=False)
class Group:
    """The `rows` whose value is from `low` to `high`. The two are equal for a single value."""

    low: Value
    high: Value
    rows: np.ndarray

    def __str__(self) -> str:
        ends = dict.fromkeys([self.low, self.high])
        return " to ".join(end if isinstance(end, str) else f"{end:.4g}" for end in ends)


def value_of(example: Example, name: str) -> Value:
    """Of a parameter or a target. It is NaN where that does not apply, as to noise alone."""
    values: dict[str, Value] = {**example.targets, **example.parameters}
    if name in values:
        return values[name]
    if example.targets["label"] == CLEAR:
        return np.nan
    names = [other for other in values if not other.startswith(HIDDEN)]
    raise JamscopeError(f"--by cannot be {name} for these examples; {suggest(name, names)}")


def groups_of(values: Sequence[Value]) -> list[Group]:
    """In rising order. An example whose value is NaN is in none."""
    if texts := sorted({value for value in values if isinstance(value, str)}):
        all_values = np.array(values, object)
        return [Group(text, text, np.flatnonzero(all_values == text)) for text in texts]
    numbers = np.array(values, float)
    present = numbers[~np.isnan(numbers)]
    starts = np.unique(present)
    if len(starts) > MOST_VALUES:
        starts = np.unique(np.quantile(present, np.arange(RANGES) / RANGES, method="higher"))
    groups = []
    for start, stop in itertools.pairwise([*starts, np.nan]):
        rows = np.flatnonzero((numbers >= start) & ~(numbers >= stop))  # nothing is ≥ NaN
        groups.append(Group(float(start), float(numbers[rows].max()), rows))
    return groups

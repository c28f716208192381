"""Which of the user's examples are held out to calibrate on."""

import logging
from collections import Counter
from collections.abc import Sequence

import numpy as np

from jamscope.config.pipeline import CLEAR
from jamscope.errors import JamscopeError

log = logging.getLogger(__name__)
HELD_OUT = 0.25  # of each label's examples
MOST_REPEATS = 30
FEWEST = 4  # examples of a label


def hold_out(
    truth: Sequence[str], origins: Sequence[str], labels: Sequence[str], rng: np.random.Generator
) -> tuple[list[int], list[int]]:
    """The rows to learn from, and the others, label by label.

    An origin goes to one side whole, with all its labels, because its examples are too alike to test each other.
    """
    by_label: dict[str, dict[str, list[int]]] = {label: {} for label in labels}
    for row, (label, origin) in enumerate(zip(truth, origins, strict=True)):
        by_label[label].setdefault(origin, []).append(row)
    held: dict[str, bool] = {}
    sides: tuple[list[int], list[int]] = [], []
    for label, groups in sorted(by_label.items(), key=lambda each: len(each[1])):  # those with least choice first
        if (total := sum(map(len, groups.values()))) < FEWEST:
            raise JamscopeError(
                f"{label} has {total} examples that are not {CLEAR}: record more (20 is a good start), or remove it"
            )
        if len(groups) > 1:
            held |= _placed({origin: len(rows) for origin, rows in groups.items()}, held, rng)
        if len(groups) > 1 and len({held[origin] for origin in groups}) == 2:
            for origin, rows in groups.items():
                sides[held[origin]].extend(rows)
            continue
        cause = "one recording or emitter" if len(groups) == 1 else "no recording that other labels leave free"
        log.warning("%s has %s, so it is calibrated on part of the same: add more", label, cause)
        rows, count = [row for each in groups.values() for row in each], round(HELD_OUT * total)
        sides[0].extend(rows[:-count])
        sides[1].extend(rows[-count:])
    return sides


def _placed(sizes: dict[str, int], held: dict[str, bool], rng: np.random.Generator) -> dict[str, bool]:
    """Sides for the origins that have none yet: near to the share wanted, and neither side empty if that can be."""
    free = [origin for origin in sizes if origin not in held]
    free, total = [free[at] for at in rng.permutation(len(free))], sum(sizes.values())
    if len(free) < 6:  # with so few, a large one held out would leave little to learn from
        free.sort(key=lambda origin: abs(sizes[origin] - HELD_OUT * total))
    already = sum(size for origin, size in sizes.items() if held.get(origin))
    counts = np.cumsum([already, *(sizes[origin] for origin in free)])
    best = np.argmin(np.abs(counts - HELD_OUT * total) + total * np.isin(counts, (0, total)))
    return {origin: bool(at < best) for at, origin in enumerate(free)}


def evening_out(truth: Sequence[str]) -> list[int]:
    """Rows to repeat, so that each label has a third as many as the commonest, or else `MOST_REPEATS` of each."""
    counts = Counter(truth)
    most = max(counts.values())
    return [row for row, label in enumerate(truth) for _ in range(min(most // 3 // counts[label], MOST_REPEATS) - 1)]

"""Which of the user's examples are held out to calibrate on, and which are repeated."""

import logging
from collections import Counter
from collections.abc import Sequence

import numpy as np

from jamscope.types.errors import JamscopeError
from jamscope.types.labels import CLEAR

log = logging.getLogger(__name__)
HELD_OUT = 0.25  # of each label's examples
FEWEST_EXAMPLES = 4  # of a label: three for the decider to fit on, and one held out
FEW_ORIGINS = 6  # with fewer, a large one held out by chance would leave little to learn from
# A rare label is repeated until the commonest has only so many times as many examples. More
# repeats than this would teach the examples themselves.
MOST_IMBALANCE, MOST_REPEATS = 3, 30


def hold_out(
    truth: Sequence[str], origins: Sequence[str], labels: Sequence[str], rng: np.random.Generator
) -> tuple[list[int], list[int]]:
    """The rows to learn from and the rows to hold out, label by label.

    An origin goes to one side whole, with all its labels, because its examples are too alike to
    test each other.
    """
    rows_by_label: dict[str, dict[str, list[int]]] = {label: {} for label in labels}
    for row, (label, origin) in enumerate(zip(truth, origins, strict=True)):
        rows_by_label[label].setdefault(origin, []).append(row)
    is_held: dict[str, bool] = {}  # by origin
    train_rows: list[int] = []
    held_rows: list[int] = []
    for label in sorted(labels, key=lambda label: len(rows_by_label[label])):  # least choice first
        rows_by_origin = rows_by_label[label]
        sizes = {origin: len(rows) for origin, rows in rows_by_origin.items()}
        total = sum(sizes.values())
        if total < FEWEST_EXAMPLES:
            raise JamscopeError(
                f"{label} has {total} examples that are not {CLEAR}: "
                "record more (20 is a good start), or remove it"
            )
        cause = "one recording or emitter"
        if len(sizes) > 1:
            is_held |= _choose_sides(sizes, is_held, rng)
            cause = "no recording that other labels leave free"
        if {is_held.get(origin) for origin in sizes} == {False, True}:
            for origin, rows in rows_by_origin.items():
                (held_rows if is_held[origin] else train_rows).extend(rows)
            continue
        log.warning("%s has %s, so it is calibrated on part of the same: add more", label, cause)
        all_rows = [row for rows in rows_by_origin.values() for row in rows]
        held_count = round(HELD_OUT * total)
        train_rows += all_rows[:-held_count]
        held_rows += all_rows[-held_count:]
    return train_rows, held_rows


def oversample(truth: Sequence[str]) -> list[int]:
    """The rows to show again, each as often as it is listed."""
    counts = Counter(truth)
    wanted = max(counts.values()) // MOST_IMBALANCE
    repeated = []
    for row, label in enumerate(truth):
        copies = min(wanted // counts[label], MOST_REPEATS)
        repeated += [row] * (copies - 1)
    return repeated


def _choose_sides(
    sizes: dict[str, int], is_held: dict[str, bool], rng: np.random.Generator
) -> dict[str, bool]:
    """For the origins that have none yet: near the share wanted, and if possible no side empty."""
    total = sum(sizes.values())
    wanted = HELD_OUT * total
    free = [origin for origin in sizes if origin not in is_held]
    free = [free[index] for index in rng.permutation(len(free))]
    if len(free) < FEW_ORIGINS:
        free.sort(key=lambda origin: abs(sizes[origin] - wanted))
    already_held = sum(size for origin, size in sizes.items() if is_held.get(origin))
    # The examples held out, if the first 0, 1, 2... of the free origins are.
    held_counts = np.cumsum([already_held, *(sizes[origin] for origin in free)])
    leaves_a_side_empty = np.isin(held_counts, (0, total))
    best = np.argmin(np.abs(held_counts - wanted) + total * leaves_a_side_empty)
    return {origin: bool(index < best) for index, origin in enumerate(free)}

"""A list must hold one emitter's pulses. Is this plainly two or more, at once or in turn?"""

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from jamscope.plugin import UNKNOWN, Batch, Verdict
from jamscope_plugins.pulse_features.restored import restored
from jamscope_plugins.pulse_features.strays import SIGNS, strays
from jamscope_plugins.pulse_features.swings import swings

# A list parts in two where its values before and after lie apart by so many times their own ranges, with at least
# so many pulses on each side. Fewer than 33 pulses may be just two dwells, so they must lie much further apart.
PARTINGS = ((5.0, 20), (0.7, 36))


@attrs.frozen
class Mixture:
    """Says `unknown`, with a note, where many pulses are far from the rest, or RF or PRI moves away for good."""

    name = "mixture"

    def inspect(self, batch: Batch, verdicts: Sequence[Verdict]) -> list[dict[str, Any]]:
        return [{"label": UNKNOWN, "note": f"seems to mix emitters: {each}"} if each else {} for each in causes(batch)]


def causes(batch: Batch) -> list[str | None]:
    found = batch.derive(strays)
    parted = _parted(batch.derive(restored).grid, batch.derive(swings).floor)
    return [_cause(*each) for each in zip(found.many, found.shares, parted, strict=True)]


def _cause(many: bool, shares: np.ndarray, parted: np.ndarray) -> str | None:
    if many:
        return f"{shares.max():.0%} of the pulses are far off in {SIGNS[shares.argmax()]}"
    return f"its {'RF' if parted[0] else 'PRI'} changes once, and never comes back" if parted.any() else None


def _parted(grid: np.ndarray, floor: np.ndarray) -> np.ndarray:
    """(lists, 2). The place of the change counts on neither side, because its interval belongs to neither."""

    def so_far(values: np.ndarray) -> np.ndarray:
        counts = np.cumsum(~np.isnan(values), axis=-1)
        return np.array([np.fmin.accumulate(values, axis=-1), np.fmax.accumulate(values, axis=-1), counts])

    (low, high, count), (later_low, later_high, later_count) = (
        so_far(grid)[..., :-2],
        so_far(grid[..., ::-1])[..., -3::-1],
    )
    gap = np.maximum(later_low - high, low - later_high)
    own = np.maximum(np.maximum(high - low, later_high - later_low), 2 * floor[..., None])
    fewer = np.minimum(count, later_count)
    return np.any([((gap > times * own) & (fewer >= pulses)).any(axis=-1) for times, pulses in PARTINGS], axis=0)

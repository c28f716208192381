"""A list must hold one emitter's pulses. Is this plainly two or more?"""

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from jamscope import UNKNOWN, Batch, Verdict
from jamscope_plugins.trains.restored import is_mixed, restored

SIGNS = ("RF", "width", "angle", "timing")


@attrs.frozen
class Mixture:
    """Says `unknown`, with a note, where over 3% of the pulses are far from the rest in RF, width, angle or timing."""

    name = "mixture"

    def inspect(self, batch: Batch, verdicts: Sequence[Verdict]) -> list[dict[str, Any]]:
        foreign = batch.derive(restored).foreign
        mixed = is_mixed(foreign, len(batch.examples[0]) - 1)
        return [_answer(shares) if flag else {} for shares, flag in zip(foreign, mixed, strict=True)]


def _answer(shares: np.ndarray) -> dict[str, Any]:
    cause = f"{shares.max():.0%} of the pulses are far off in {SIGNS[shares.argmax()]}"
    return {"label": UNKNOWN, "note": f"seems to mix emitters: {cause}"}

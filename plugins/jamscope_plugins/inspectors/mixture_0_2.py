"""The `mixture` of release 0.2, which the models that it stored keep. It sets nothing aside."""

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from jamscope.plugin import UNKNOWN, Batch, Inspector, Verdict
from jamscope_plugins.pulse_features.change_points import PARAMETERS, has_change_point
from jamscope_plugins.pulse_features.restored import restored
from jamscope_plugins.pulse_features.strays import SIGNS, strays
from jamscope_plugins.pulse_features.swings import swings


@attrs.frozen
class EarlierMixture(Inspector):
    """Says `unknown` for a list with many strays, or whose RF or PRI moves away for good."""

    name = "mixture"

    def inspect(self, batch: Batch, verdicts: Sequence[Verdict]) -> list[dict[str, Any]]:
        stray_pulses = batch.derive(strays)
        changed = has_change_point(batch.derive(restored).grid, batch.derive(swings).floor)
        return [
            {"label": UNKNOWN, "note": f"seems to mix emitters: {cause}"} if cause else {}
            for cause in map(_cause, stray_pulses.many, stray_pulses.shares, changed)
        ]


def _cause(has_many_strays: bool, stray_shares: np.ndarray, changed: np.ndarray) -> str | None:
    if has_many_strays:
        sign = SIGNS[stray_shares.argmax()]
        return f"{stray_shares.max():.0%} of the pulses are far off in {sign}"
    if changed.any():
        parameter = PARAMETERS[changed.argmax()]
        return f"its {parameter} changes once, and never comes back"
    return None

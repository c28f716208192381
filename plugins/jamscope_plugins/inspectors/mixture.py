"""A list must hold one emitter's pulses. This counts its spurious ones, and finds mixtures.

Emitters that send at once leave more pulses out of place than a receiver invents, or leave a train
among them. Emitters that send in turn leave a change point that is no mere switch between dwells.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import attrs
import numpy as np

from jamscope.plugin import UNKNOWN, Arrays, Batch, Inspector, Verdict
from jamscope_plugins.inspectors.mixture_0_2 import EarlierMixture
from jamscope_plugins.pulse_features.change_points import PARAMETERS, has_change_point
from jamscope_plugins.pulse_features.cleaned import cleaned
from jamscope_plugins.pulse_features.dwells import dwells
from jamscope_plugins.pulse_features.outliers import SIGNS, most_spurious, outliers
from jamscope_plugins.pulse_features.resolution import FLOOR_ERRORS
from jamscope_plugins.pulse_features.second_train import second_train
from jamscope_plugins.pulse_features.sequences import sequences
from jamscope_plugins.pulse_features.stacked import as_heard

# The limits are empirical. One emitter's times are likelier than random ones by 0.5 nats a pulse or
# more, even with jitter of ±30% and every fault.
LEAST_GAIN = 0.22
LONGEST_DWELL = 72  # places: 64, and a few for pulses that were traced wrongly
# Within a dwell, RF varies by no more than this share, and PRI by this share or so many errors.
DWELL_RF_SHARE, DWELL_PRI_SHARE, DWELL_PRI_ERRORS = 0.012, 0.006, 3


@attrs.frozen
class Mixture(Inspector):
    """Says `unknown`, with a note, for a list that seems to mix emitters.

    For any other list, it says how many pulses are set aside as `spurious`.
    """

    name = "mixture"

    def fit(self, batches: Iterable[Batch]) -> Arrays:
        """It learns nothing, but marks the model as one from after release 0.2."""
        return {"sets_aside": np.ones(1, np.uint8)}

    def bind(self, state: Arrays) -> Inspector:
        return self if "sets_aside" in state else EarlierMixture()

    def inspect(self, batch: Batch, verdicts: Sequence[Verdict]) -> list[dict[str, Any]]:
        counts = batch.derive(cleaned).is_spurious.sum(axis=1).tolist()
        return [
            {"label": UNKNOWN, "note": f"seems to mix emitters: {cause}"}
            if cause
            else {"spurious": count}
            for cause, count in zip(batch.derive(causes), counts, strict=True)
        ]


def causes(batch: Batch) -> np.ndarray:
    """(lists,): why each list seems to mix emitters, or None if it does not."""
    values = batch.derive(as_heard)
    found = batch.derive(outliers)
    lists = batch.derive(cleaned)
    pulses = values.shape[2]
    far_shares = found.shares
    spurious_shares = lists.is_spurious.mean(axis=1)
    limit = most_spurious(pulses)
    changed = _changes_for_good(batch)

    def cause(row: int) -> str | None:
        if far_shares[row].max() > limit:
            sign = SIGNS[far_shares[row].argmax()]
            return f"{far_shares[row].max():.0%} of the pulses are far off in {sign}"
        if spurious_shares[row] > limit:
            return f"{spurious_shares[row]:.0%} of the pulses do not fit the train of the others"
        if lists.gains[row].max() < LEAST_GAIN:
            return "its times of arrival keep no rhythm"
        if count := second_train(values[row], lists.is_spurious[row], found.far[row]):
            return f"{count} of the pulses form a train of their own"
        if changed[row].any():
            return f"its {PARAMETERS[changed[row].argmax()]} changes once, and never comes back"
        return None

    return np.array([cause(row) for row in range(len(values))], object)


def _changes_for_good(batch: Batch) -> np.ndarray:
    """(lists, 2): whether RF and PRI have a change point that dwells do not explain."""
    scaled = batch.derive(sequences)
    fit = batch.derive(dwells)
    has_change = has_change_point(scaled.values, FLOOR_ERRORS * scaled.error / scaled.deviation)
    most_residual = scaled.centre * [DWELL_RF_SHARE, DWELL_PRI_SHARE]
    most_residual[:, 1] += DWELL_PRI_ERRORS * scaled.error[:, 1]
    is_steady = fit.residual * scaled.deviation < most_residual
    is_dwelling = is_steady & (fit.longest <= LONGEST_DWELL)
    return has_change & ~is_dwelling

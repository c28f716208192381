"""Pulses that seem to come from another emitter, for `profile` and the models of release 0.2."""

import attrs
import numpy as np

from jamscope.plugin import Batch
from jamscope_plugins.pulse_features.angles import degrees_from_mean
from jamscope_plugins.pulse_features.by_list import ByList
from jamscope_plugins.pulse_features.nan_stats import nan_quantile
from jamscope_plugins.pulse_features.stacked import stacked

SIGNS = ("RF", "width", "angle", "timing")  # the ways in which a pulse can be far from the rest
TIMING = SIGNS.index("timing")

# These limits are empirical. Each lies well outside what one simulated emitter does: its RF swings
# by ±3% and its PRI by ±30%, and its width and angle are measured to 2% and 1°.
FAR_RF = 0.12  # |log(RF / the list's median)|
FAR_PW = 0.25  # |log(width / the list's median)|
FAR_AOA_DEG = 20  # from the list's circular mean
SPLIT_INTERVAL = 0.4  # of the median interval: one so short was cut by a pulse from elsewhere
MOST_STRAYS = 0.03  # the share of a list's pulses that may be far off before it is a mixture


@attrs.frozen
class Strays(ByList):
    """`far` (lists, 4, pulses − 1) flags the pulses that are far off in each of `SIGNS`."""

    far: np.ndarray

    @property
    def shares(self) -> np.ndarray:
        """The share of each list's pulses that are far off in each way (lists, 4)."""
        return self.far.mean(axis=2)

    @property
    def many(self) -> np.ndarray:
        """Whether each list (lists,) is a mixture. One stray is never enough, even if short."""
        pulses = self.far.shape[2]
        between_one_and_two = 1.5 / pulses
        return self.shares.max(axis=1) > max(MOST_STRAYS, between_one_and_two)


def strays(batch: Batch) -> Strays:
    values = batch.derive(stacked)[..., :-1]  # the last pulse's interval never ended
    rf, pri, pw, aoa_deg, _ = values.swapaxes(0, 1)
    far_in_rf = np.abs(np.log(rf / _median(rf))) > FAR_RF
    far_in_pw = np.abs(np.log(pw / _median(pw))) > FAR_PW
    far_in_aoa = np.abs(degrees_from_mean(aoa_deg)) > FAR_AOA_DEG
    too_soon = pri < SPLIT_INTERVAL * _median(pri)
    return Strays(np.stack([far_in_rf, far_in_pw, far_in_aoa, too_soon], axis=1))


def _median(values: np.ndarray) -> np.ndarray:
    """From (lists, pulses) to (lists, 1)."""
    return nan_quantile(values, 0.5)[:, None]

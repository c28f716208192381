"""Pulses that seem to come from another emitter."""

from typing import Any

import attrs
import numpy as np

from jamscope.plugin import Batch
from jamscope_plugins.pulse_features.centred import stacked
from jamscope_plugins.pulse_features.gaps import quantiles

SIGNS = ("RF", "width", "angle", "timing")
FAR_RF, FAR_PW, FAR_AOA_DEG = 0.12, 0.25, 20  # from the list's median; the first two as log ratios
SPLIT = 0.4  # of the median interval: one so short was cut by a pulse from elsewhere
MOST = 0.03  # the share of a list's pulses that may be far off before it counts as a mixture


@attrs.frozen
class Strays:
    """`far` (lists, 4, pulses) flags the pulses that are far from their list's in each of `SIGNS`."""

    far: np.ndarray

    def __getitem__(self, rows: Any) -> "Strays":
        return Strays(self.far[rows])

    @property
    def shares(self) -> np.ndarray:
        return self.far.mean(axis=2)

    @property
    def many(self) -> np.ndarray:
        return self.shares.max(axis=1) > max(MOST, 1.5 / self.far.shape[2])


def strays(batch: Batch) -> Strays:
    rf, pri, pw, aoa, _ = batch.derive(stacked)[..., :-1].swapaxes(0, 1)  # the last pulse's interval never ended
    bearing = np.angle(np.nansum(np.exp(1j * np.radians(aoa)), axis=1, keepdims=True), deg=True)
    far = [
        np.abs(np.log(rf / _middle(rf))) > FAR_RF,
        np.abs(np.log(pw / _middle(pw))) > FAR_PW,
        np.abs((aoa - bearing + 180) % 360 - 180) > FAR_AOA_DEG,
        pri < SPLIT * _middle(pri),
    ]
    return Strays(np.stack(far, axis=1))


def _middle(values: np.ndarray) -> np.ndarray:
    return quantiles(values, 0.5)[0][:, None]

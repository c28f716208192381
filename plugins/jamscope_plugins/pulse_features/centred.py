"""A batch of lists, ready for kernels in float32."""

import attrs
import numpy as np

from jamscope.plugin import Array, Batch
from jamscope_plugins.pulse_features.stacked import RF_PRI_AND_PW, stacked

# Deviations under this share of the mean are float64's rounding, and nothing that was measured.
ROUNDING = 1e-9


@attrs.frozen
class Centred:
    """RF, PRI and width, as float32 on the backend.

    They are each one's `mean` (lists, 3), and its `deviation` from that (lists, 3, pulses).
    """

    mean: Array
    deviation: Array

    def __getitem__(self, rows: list[int]) -> "Centred":
        index = np.asarray(rows)
        return Centred(self.mean[index], self.deviation[index])


def centred(batch: Batch) -> Centred:
    """The mean is removed in float64, because float32 steps by 1 kHz at 9 GHz.

    A sequence that is constant, but for rounding, gets deviations of exactly 0.
    """
    values = batch.derive(stacked)[:, RF_PRI_AND_PW]
    mean = values.mean(axis=2)
    deviation = np.empty_like(values, np.float32)
    np.subtract(values, mean[..., None], out=deviation)
    is_constant = np.abs(deviation).max(axis=2) < ROUNDING * mean
    deviation[is_constant] = 0
    backend = batch.backend
    return Centred(backend.asarray(mean.astype(np.float32)), backend.asarray(deviation))

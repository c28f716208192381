"""A batch of lists, ready for kernels in float32."""

from typing import Any

import attrs
import numpy as np

from jamscope.plugin import Array, Batch, PulseList


def stacked(batch: Batch) -> np.ndarray:
    """float64 (lists, 5, pulses)."""
    batch.require(PulseList, "this component")
    return np.stack([each.values for each in batch.examples])


@attrs.frozen
class Centred:
    """RF, PRI and width: each one's `mean` (lists, 3) and `deviation` from it (lists, 3, pulses), on the backend."""

    mean: Array
    deviation: Array

    def __getitem__(self, rows: Any) -> "Centred":
        return Centred(self.mean[np.asarray(rows)], self.deviation[np.asarray(rows)])


def centred(batch: Batch) -> Centred:
    """float32 steps by 1 kHz at 9 GHz, so the mean goes first. What is constant, but for rounding, becomes zeros."""
    batch.require(PulseList, "this component")
    values = np.stack([each.values[:3] for each in batch.examples])
    mean = values.mean(axis=2, keepdims=True)
    deviation = np.subtract(values, mean, out=values).astype(np.float32)
    deviation[np.abs(deviation).max(axis=2) < 1e-9 * mean[..., 0]] = 0
    return Centred(batch.backend.asarray(mean[..., 0].astype(np.float32)), batch.backend.asarray(deviation))

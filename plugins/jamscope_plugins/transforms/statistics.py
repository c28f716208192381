"""The moments of section 5.1 of the pulse-list paper."""

import attrs

from jamscope.plugin import Array, Batch
from jamscope_plugins.pulse_features.centred import centred


@attrs.frozen
class Statistics:
    """12 values: the mean, standard deviation, skewness and excess kurtosis, of RF, then PRI, then width.

    They are SciPy's, without a correction for bias. A constant sequence has a skewness and a kurtosis of 0.
    """

    name = "statistics"

    def apply(self, batch: Batch) -> Array:
        xp, lists = batch.backend.xp, batch.derive(centred)
        deviation = xp.sqrt(xp.mean(lists.deviation * lists.deviation, axis=2))
        z = lists.deviation / xp.where(deviation > 0, deviation, 1.0)[..., None]
        squares = z * z
        skewness, kurtosis = xp.mean(squares * z, axis=2), xp.mean(squares * squares, axis=2) - 3.0 * (deviation > 0)
        return xp.reshape(xp.stack([lists.mean, deviation, skewness, kurtosis], axis=2), (-1, 12))

"""The moments of section 5.1 of the pulse-list paper.

With z = (x − mean) / σ, the skewness is ⟨z³⟩ and the excess kurtosis is ⟨z⁴⟩ − 3.
"""

import attrs

from jamscope.plugin import Array, Batch
from jamscope_plugins.pulse_features.centred import centred

GAUSSIAN_KURTOSIS = 3.0
FEATURES = 12  # four moments each, of RF, PRI and width


@attrs.frozen
class Statistics:
    """12 values: four moments of RF, then of PRI, then of width.

    They are SciPy's mean, standard deviation, skewness and excess kurtosis, without a correction
    for bias. A constant sequence has a skewness and a kurtosis of 0.
    """

    name = "statistics"
    backends = ()

    def apply(self, batch: Batch) -> Array:
        """float32 (lists, 12)."""
        xp = batch.backend.xp
        lists = batch.derive(centred)
        sigma = xp.sqrt(xp.mean(lists.deviation * lists.deviation, axis=2))
        varies = sigma > 0
        z = lists.deviation / xp.where(varies, sigma, 1.0)[..., None]
        z_squared = z * z
        skewness = xp.mean(z_squared * z, axis=2)
        kurtosis = xp.mean(z_squared * z_squared, axis=2)
        excess_kurtosis = xp.where(varies, kurtosis - GAUSSIAN_KURTOSIS, kurtosis)
        moments = xp.stack([lists.mean, sigma, skewness, excess_kurtosis], axis=2)
        return xp.reshape(moments, (-1, FEATURES))

"""Autocorrelation, as statsmodels' `acf`:  r_k = Σ x_i x_{i+k} / Σ x_i²,  where x has no mean."""

import attrs

from jamscope.plugin import Array, Batch, setting
from jamscope_plugins.pulse_features.centred import centred
from jamscope_plugins.pulse_features.stacked import RF_AND_PRI


@attrs.frozen
class ACF:
    """The autocorrelation of RF, then of PRI, at 1 to `lags` pulses.

    That of a constant sequence is 0.
    """

    name = "acf"
    backends = ()
    lags: int = setting(10, at_least=1, at_most=31)

    def apply(self, batch: Batch) -> Array:
        """float32 (lists, 2 × lags)."""
        xp = batch.backend.xp
        deviation = batch.derive(centred).deviation[:, RF_AND_PRI]
        lagged_sums = []
        for lag in range(1, self.lags + 1):
            products = deviation[..., lag:] * deviation[..., :-lag]
            lagged_sums.append(xp.sum(products, axis=2))
        energy = xp.sum(deviation * deviation, axis=2, keepdims=True)
        divisor = xp.where(energy > 0, energy, 1.0)
        correlations = xp.stack(lagged_sums, axis=2) / divisor
        return xp.reshape(correlations, (-1, 2 * self.lags))

"""Autocorrelation, as statsmodels' `acf`:  r_k = Σ x_i x_{i+k} / Σ x_i²,  where x has no mean."""

import attrs

from jamscope.plugin import Array, Batch, setting
from jamscope_plugins.pulse_features.centred import centred


@attrs.frozen
class ACF:
    """The autocorrelation of RF, then of PRI, at 1 to `lags` pulses. That of a constant sequence is 0."""

    name = "acf"
    lags: int = setting(10, at_least=1, at_most=31)

    def apply(self, batch: Batch) -> Array:
        xp, x = batch.backend.xp, batch.derive(centred).deviation[:, :2]
        energy = xp.sum(x * x, axis=2, keepdims=True)
        products = xp.stack([xp.sum(x[..., lag:] * x[..., :-lag], axis=2) for lag in range(1, self.lags + 1)], axis=2)
        return xp.reshape(products / xp.where(energy > 0, energy, 1.0), (-1, 2 * self.lags))

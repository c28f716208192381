"""The list itself, for a recurrent network."""

from typing import Literal

import attrs
import numpy as np

from jamscope.plugin import Array, Batch, JamscopeError, setting
from jamscope_plugins.pulse_features.centred import centred, stacked

GAINS = np.array([[300], [60], [1]], np.float32)


@attrs.frozen
class Sequence:
    """RF, PRI and width over `pulses` pulses; with five `inputs`, angle and amplitude too.

    Each of the three is log(mean) + gain × deviation / mean. The gains, 300, 60 and 1, make the modulation
    outweigh the differences between emitters, which are easier to memorise.
    A longer list is cut, and a shorter one repeats.
    """

    name = "sequence"
    inputs: Literal[3, 5] = 3
    pulses: int = setting(128, at_least=2, at_most=4096)

    def apply(self, batch: Batch) -> Array:
        backend, xp, lists = batch.backend, batch.backend.xp, batch.derive(centred)
        mean = lists.mean[..., None]
        channels = xp.log(mean) + backend.asarray(GAINS) * lists.deviation / mean
        if self.inputs == 5:
            if np.isnan(rest := batch.derive(stacked)[:, 3:]).any():
                raise JamscopeError("sequence with five inputs needs an aoa_deg and an amp_db for every pulse")
            channels = xp.concat([channels, backend.asarray(rest.astype(np.float32))], axis=1)
        return xp.take(channels, backend.asarray(np.arange(self.pulses) % channels.shape[2]), axis=2)

"""The list itself, for a recurrent network."""

from typing import Literal

import attrs
import numpy as np

from jamscope.plugin import Array, Batch, JamscopeError, setting
from jamscope_plugins.pulse_features.centred import centred
from jamscope_plugins.pulse_features.stacked import AOA_AND_AMP, stacked

# For RF, PRI and width. They are empirical, and make the modulation outweigh the differences
# between emitters, which are easier to memorise.
GAINS = np.array([[300], [60], [1]], np.float32)


@attrs.frozen
class Sequence:
    """RF, PRI and width over `pulses` pulses; with five `inputs`, angle and amplitude too.

    Each of the three is log(mean) + gain × deviation / mean, with gains of 300, 60 and 1.
    A longer list is cut, and a shorter one repeats.
    """

    name = "sequence"
    backends = ()
    inputs: Literal[3, 5] = 3
    pulses: int = setting(128, at_least=2, at_most=4096)

    def apply(self, batch: Batch) -> Array:
        """float32 (lists, inputs, pulses)."""
        backend = batch.backend
        xp = backend.xp
        lists = batch.derive(centred)
        mean = lists.mean[..., None]
        magnified = backend.asarray(GAINS) * lists.deviation / mean
        channels = xp.log(mean) + magnified
        if self.inputs == 5:
            channels = xp.concat([channels, _angle_and_amplitude(batch)], axis=1)
        pulse_numbers = np.arange(self.pulses) % channels.shape[2]
        return xp.take(channels, backend.asarray(pulse_numbers), axis=2)


def _angle_and_amplitude(batch: Batch) -> Array:
    """float32 (lists, 2, pulses), in degrees and dB."""
    values = batch.derive(stacked)[:, AOA_AND_AMP]
    if np.isnan(values).any():
        raise JamscopeError(
            "sequence with five inputs needs an aoa_deg and an amp_db for every pulse"
        )
    return batch.backend.asarray(values.astype(np.float32))

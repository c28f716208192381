"""The radar that is being jammed."""

import attrs
import numpy as np

from jamscope.plugin import Radar, Range, setting


@attrs.frozen
class Victim:
    """Linear up-chirps, the `first` of them this long after the window starts. Seconds and hertz."""

    width: Range = setting((20e-6, 40e-6), above=0)
    bandwidth: Range = setting((10e6, 20e6), above=0)
    pri: Range = setting((90e-6, 110e-6), above=0)
    first: Range = (0.0, 40e-6)

    def draw(self, duration: float, rng: np.random.Generator) -> Radar:
        starts = np.arange(rng.uniform(*self.first), duration, rng.uniform(*self.pri))
        return Radar(rng.uniform(*self.width), rng.uniform(*self.bandwidth), starts)

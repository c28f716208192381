"""The radar that is being jammed."""

import attrs
import numpy as np

from jamscope.plugin import Radar, Range, setting


@attrs.frozen
class Victim:
    """The ranges of a radar that sends linear up-chirps, in seconds and hertz.

    `first` is the time from the window's start to the first pulse.
    """

    width: Range = setting((20e-6, 40e-6), above=0)
    bandwidth: Range = setting((10e6, 20e6), above=0)
    pri: Range = setting((90e-6, 110e-6), above=0)
    first: Range = (0.0, 40e-6)

    def draw(self, duration: float, rng: np.random.Generator) -> Radar:
        """One radar, with the pulses that it sends in a window of `duration` seconds."""
        first = rng.uniform(*self.first)
        pri = rng.uniform(*self.pri)
        width = rng.uniform(*self.width)
        bandwidth = rng.uniform(*self.bandwidth)
        return Radar(width, bandwidth, starts=np.arange(first, duration, pri))

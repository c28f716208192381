"""A frequency hopper: a carrier that stays a while on one frequency, and then jumps."""

import attrs
import numpy as np

from jamscope.plugin import Range, Scene, phasor, setting
from jamscope_plugins.generators.draws import BAND_EDGE, centre_within_band, log_uniform

BLANK = (0.02, 0.2)  # of the dwell, while a synthesiser settles; a choice, not a measurement


@attrs.frozen
class Hopper:
    """A carrier that hops every `dwell` samples, over `width` of the rate.

    The share `gridded` keeps to evenly spaced `channels`, and the rest take any frequency. The
    share `repeating` goes through as many frequencies in a fixed order, the share `continuous`
    keeps its phase at a hop, and the share `blanked` is silent for a moment before each.
    """

    name = "hopper"
    dwell: Range = setting((6.0, 1500.0), at_least=2)
    width: Range = setting((0.2, 1.0), above=0, at_most=1)
    # Three channels in any fixed order make a staircase.
    channels: tuple[int, int] = setting((4, 64), at_least=4, at_most=10_000)
    gridded: float = setting(0.5, at_least=0, at_most=1)
    repeating: float = setting(0.3, at_least=0, at_most=1)
    continuous: float = setting(0.5, at_least=0, at_most=1)
    blanked: float = setting(0.25, at_least=0, at_most=1)

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        dwell = log_uniform(rng, self.dwell)
        width = min(rng.uniform(*self.width), 2 * BAND_EDGE)
        blank = rng.uniform(*BLANK) if rng.random() < self.blanked else 0
        # A scene never starts in a blank, which could be longer than it is.
        dwells_done = np.arange(len(scene.time)) / dwell + rng.uniform(0, 1 - blank)
        hop = dwells_done.astype(int)
        hop_count = int(hop[-1]) + 1

        heights = self._heights(hop_count, rng)
        frequencies = centre_within_band(scene, width) + width * (heights - 0.5)
        cycles = np.cumsum(frequencies[hop]) + rng.random()
        if rng.random() >= self.continuous:
            cycles += rng.random(hop_count)[hop]
        waveform = phasor(cycles)
        if blank:
            waveform[dwells_done - hop > 1 - blank] = 0
        return waveform

    def _heights(self, hop_count: int, rng: np.random.Generator) -> np.ndarray:
        """Each hop's place in the hopper's band, from 0 to 1."""
        count = round(log_uniform(rng, self.channels))
        is_gridded = rng.random() < self.gridded
        channels = np.linspace(0, 1, count) if is_gridded else np.sort(rng.random(count))
        if rng.random() < self.repeating:
            return np.resize(channels[_shuffled(count, rng)], hop_count)
        if not is_gridded:
            return rng.random(hop_count)
        # A jump of 1 to count − 1 channels, modulo count, never lands where it started.
        jumps = rng.integers(1, count, hop_count)
        return channels[(rng.integers(count) + np.cumsum(jumps)) % count]


def _shuffled(count: int, rng: np.random.Generator) -> np.ndarray:
    """An order of the channels that is no staircase, since that would be a stepped sweep."""
    while True:
        order = rng.permutation(count)
        rises = np.count_nonzero(np.roll(order, -1) > order)
        if 1 < rises < count - 1:
            return order

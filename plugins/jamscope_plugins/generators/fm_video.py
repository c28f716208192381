"""Analogue FM video, as a wireless camera sends: the frequency follows composite video."""

import attrs
import numpy as np

from jamscope.plugin import Range, Scene, phasor, setting
from jamscope_plugins.generators.draws import centre_within_band, uniform_int

# One line of PAL or NTSC. Levels run from the tip of the sync pulse, 0, to white, 1.
SYNC_S, PICTURE_START_S, FRONT_PORCH_S = 4.7e-6, 10.5e-6, 1.5e-6
EDGE_S = 0.2e-6
BLACK = 0.3
# The picture is made up: patches of even brightness, which change from line to line, and texture.
PATCHES = (3, 24)  # across a line
LINES_A_PATCH = 40
POINTS_A_LINE = 128
TEXTURE = 0.04  # RMS, as a share of the range from black to white


@attrs.frozen
class FMVideo:
    """Video with a `line` in seconds, and a `swing` from sync to white as a share of the rate.

    For evaluation only.
    """

    name = "fm_video"
    line: Range = setting((63.5e-6, 64e-6), at_least=20e-6)
    swing: Range = setting((0.15, 0.7), above=0, at_most=0.9)

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        line = rng.uniform(*self.line)
        swing = rng.uniform(*self.swing)
        time = scene.time + rng.uniform(0, line)
        line_count = int(time[-1] / line) + 2

        blanking_times = [0, EDGE_S, SYNC_S, SYNC_S + EDGE_S, PICTURE_START_S - EDGE_S]
        picture_times = np.linspace(PICTURE_START_S, line - FRONT_PORCH_S - EDGE_S, POINTS_A_LINE)
        line_times = np.r_[blanking_times, picture_times, line - FRONT_PORCH_S]
        levels = np.full((line_count, len(line_times)), BLACK)
        levels[:, 1:3] = 0  # the sync pulse
        levels[:, len(blanking_times) : -1] += (1 - BLACK) * _picture(line_count, rng)
        times = line * np.arange(line_count)[:, None] + line_times
        video = np.interp(time, times.ravel(), levels.ravel())

        frequency = centre_within_band(scene, swing) + swing * (video - 0.5)
        return phasor(np.cumsum(frequency) + rng.random())


def _picture(line_count: int, rng: np.random.Generator) -> np.ndarray:
    """Brightness from 0 to 1, (lines, POINTS_A_LINE)."""
    patch_count = uniform_int(rng, PATCHES)
    patch_of_point = np.sort(rng.integers(patch_count, size=POINTS_A_LINE))
    row_of_line = (np.arange(line_count) + rng.integers(LINES_A_PATCH)) // LINES_A_PATCH
    patches = rng.random((row_of_line[-1] + 1, patch_count))
    brightness = patches[row_of_line][:, patch_of_point]
    return np.clip(brightness + rng.normal(0, TEXTURE, brightness.shape), 0, 1)

"""Swept, or chirp, interference.

It is made at a rate that holds the whole sweep, and then cut to the band, so that nothing aliases.
"""

from typing import Literal

import attrs
import numpy as np
import scipy.fft

from jamscope.plugin import Range, Scene, phasor, setting
from jamscope_plugins.generators.draws import log_uniform, uniform_int

Shape = Literal["saw_up", "saw_down", "triangle", "sine"]
MARGIN = 128  # samples made at each end and thrown away, where the band-limiting filter rings

# The faults of a cheap jammer, at a roughness of 1. Their sizes are choices, not measurements.
SPEED_DRIFT = 0.04  # the standard deviation of the sweep's speed, as a share of it
SPEED_DRIFT_PERIODS = 3  # from one independent value to the next
CENTRE_DRIFT = 0.01  # the standard deviation of the sweep's centre, as a share of its width
CENTRE_DRIFT_PERIODS = 2
LONGEST_FLYBACK = 0.25  # as a share of the period
MOST_BEND = 0.7  # h + bend × h (1 − h) keeps rising with h while |bend| < 1
RIPPLE_DB = 5  # the most that the level differs from its nominal one along the sweep
RIPPLE_KNOTS = (2, 8)
LEVEL_DRIFT_SAMPLES = 1000  # from one independent value, of up to 1 dB RMS, to the next


@attrs.frozen
class Sweep:
    """A swept carrier, which vanishes where it leaves the band.

    `period` is in samples, and `width` is a share of the rate. `roughness` (0 to 1) is the most
    that an example departs from the ideal, as cheap jammers do: a bent ramp, a slow flyback, a
    drifting period and centre, and a level that varies along the sweep.
    """

    name = "sweep"
    period: Range = setting((50.0, 2000.0), at_least=4)
    width: Range = setting((0.2, 4.0), above=0, at_most=64)
    shapes: tuple[Shape, ...] = attrs.field(
        default=("saw_up", "saw_down", "triangle", "sine"), validator=attrs.validators.min_len(1)
    )
    roughness: float = setting(0.0, at_least=0, at_most=1)

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        period = log_uniform(rng, self.period)
        width = log_uniform(rng, self.width)
        # A third of the examples are ideal, and a third as rough as they may be.
        roughness = self.roughness * rng.choice([0, rng.random(), 1])
        count = scipy.fft.next_fast_len(len(scene.time) + 2 * MARGIN)
        # The sweep reaches width / 2 from a carrier within ±1/2, so a rate of width + 1 holds it.
        oversampling = int(width) + 2
        time = np.arange(count * oversampling) / oversampling

        def drift(interval: float) -> np.ndarray:
            """Gaussian values, `interval` samples apart, joined by straight lines."""
            deviation = roughness * rng.random()
            knots = np.arange(0, count + interval, interval)
            return deviation * np.interp(time, knots, rng.standard_normal(len(knots)))

        speed = 1 + SPEED_DRIFT * drift(SPEED_DRIFT_PERIODS * period)
        first_phase = rng.random()
        sweeps_done = np.cumsum(speed) / (period * oversampling) + first_phase
        height = self._rough_ramp(sweeps_done % 1, roughness, rng)
        centre_drift = CENTRE_DRIFT * drift(CENTRE_DRIFT_PERIODS * period)
        frequency = scene.carrier / scene.rate + width * (height - 0.5 + centre_drift)

        level_db = _ripple_db(height, roughness, rng) + drift(LEVEL_DRIFT_SAMPLES)
        amplitude = np.exp(level_db.astype(np.float32) * np.float32(np.log(10) / 20))
        oversampled = amplitude * phasor(np.cumsum(frequency) / oversampling)
        in_band = _decimate(oversampled, oversampling)
        return in_band[MARGIN : MARGIN + len(scene.time)]

    def _rough_ramp(
        self, phase: np.ndarray, roughness: float, rng: np.random.Generator
    ) -> np.ndarray:
        """The ramp of one of the `shapes`, with a slow flyback and a bend."""
        shape = rng.choice(self.shapes)
        flyback = LONGEST_FLYBACK * roughness * rng.random()
        height = _ramp(shape, phase, flyback)
        bend = roughness * rng.uniform(-MOST_BEND, MOST_BEND)
        height += bend * height * (1 - height)
        return height


def _ramp(shape: Shape, phase: np.ndarray, flyback: float) -> np.ndarray:
    """The frequency's height in the sweep, from 0 to 1, at each phase (0 to 1) of the period."""
    if shape == "sine":
        return 0.5 - 0.5 * np.cos(2 * np.pi * phase)
    peak_phases = {"saw_up": 1 - flyback, "saw_down": flyback, "triangle": 0.5}
    return np.interp(phase, [0, peak_phases[shape], 1], [0, 1, 0])


def _ripple_db(height: np.ndarray, roughness: float, rng: np.random.Generator) -> np.ndarray:
    """A random, piecewise linear level at each height (0 to 1) in the sweep."""
    knots = uniform_int(rng, RIPPLE_KNOTS)
    levels_db = roughness * rng.uniform(-RIPPLE_DB, RIPPLE_DB, knots)
    return np.interp(height, np.linspace(0, 1, knots), levels_db)


def _decimate(samples: np.ndarray, factor: int) -> np.ndarray:
    """The samples at a rate `factor` times lower, through an ideal low-pass filter."""
    count = len(samples) // factor
    spectrum = scipy.fft.fft(samples)
    kept_bins = scipy.fft.ifftshift(np.arange(count) - count // 2)
    return scipy.fft.ifft(spectrum[kept_bins]) / factor

"""Swept, or chirp, interference.

It is made at a rate that holds the whole sweep, and then cut to the band, so that nothing aliases.
"""

from typing import Literal

import attrs
import numpy as np
import scipy

from jamscope.plugin import Range, Scene, phasor, setting
from jamscope_plugins.generators.draws import inner_start, log_uniform, uniform_int

Shape = Literal["saw_up", "saw_down", "triangle", "sine"]
MARGIN = 128  # samples made at each end and thrown away, where the band-limiting filter rings
BLOCK = (1 << 18) - 2 * MARGIN  # samples made at a time; with its margins, a quick FFT
WELL_INSIDE = 0.4  # of the rate, to either side, is clear of a receiver's roll-off
SEARCH_POINTS = 4096  # in a period: even the widest sweep has dozens of them within the band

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
    drifting period and centre, and a level that varies along the sweep. With `in_band`, every
    scene holds a moment at which it is within the band, however slow and wide it is.
    """

    name = "sweep"
    period: Range = setting((50.0, 2000.0), at_least=4)
    width: Range = setting((0.2, 4.0), above=0, at_most=64)
    shapes: tuple[Shape, ...] = attrs.field(
        default=("saw_up", "saw_down", "triangle", "sine"), validator=attrs.validators.min_len(1)
    )
    roughness: float = setting(0.0, at_least=0, at_most=1)
    in_band: bool = False

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        length = len(scene.time)
        sweeper = self._draw(scene.carrier / scene.rate, _padded(length), rng)
        if self.in_band:
            sweeper = sweeper.in_band_at(MARGIN + inner_start(rng, length))
        return sweeper.samples(length)

    def _draw(self, carrier: float, count: int, rng: np.random.Generator) -> "_Sweeper":
        period = log_uniform(rng, self.period)
        width = log_uniform(rng, self.width)
        # A third of the examples are ideal, and a third as rough as they may be.
        roughness = self.roughness * rng.choice([0, rng.random(), 1])

        def drift(interval: float) -> _Curve:
            """Gaussian values, `interval` samples apart."""
            deviation = roughness * rng.random()
            knots = np.arange(0, count + interval, interval)
            return _Curve(knots, rng.standard_normal(len(knots)), deviation)

        return _Sweeper(
            carrier,
            period,
            width,
            speed_drift=drift(SPEED_DRIFT_PERIODS * period),
            first_phase=rng.random(),
            shape=rng.choice(self.shapes),
            flyback=LONGEST_FLYBACK * roughness * rng.random(),
            bend=roughness * rng.uniform(-MOST_BEND, MOST_BEND),
            centre_drift=drift(CENTRE_DRIFT_PERIODS * period),
            ripple_db=_ripple_db(roughness, rng),
            level_drift_db=drift(LEVEL_DRIFT_SAMPLES),
        )


@attrs.frozen(eq=False)
class _Curve:
    """`values` at `knots`, joined by straight lines, times `scale`."""

    knots: np.ndarray
    values: np.ndarray
    scale: float

    def at(self, places: np.ndarray) -> np.ndarray:
        if not self.scale:
            return np.zeros(1)  # it broadcasts, which spares an ideal sweep most of the work
        return self.scale * np.interp(places, self.knots, self.values)


@attrs.frozen(eq=False)
class _Sweeper:
    """One jammer. Times are in samples, and frequencies are shares of the rate."""

    carrier: float
    period: float
    width: float
    speed_drift: _Curve
    first_phase: float
    shape: Shape
    flyback: float
    bend: float
    centre_drift: _Curve
    ripple_db: _Curve
    level_drift_db: _Curve

    def in_band_at(self, moment: float) -> "_Sweeper":
        """The same, started so that it is within the band at that moment."""
        phases = np.linspace(0, 1, SEARCH_POINTS)
        off_centre = np.abs(self._frequency(self._height(phases), np.array([moment])))
        allowed = phases[off_centre <= max(WELL_INSIDE, off_centre.min())]
        phase = allowed[int(self.first_phase * len(allowed))]
        mean_speed = self._speed(np.linspace(0, moment, SEARCH_POINTS)).mean()
        return attrs.evolve(self, first_phase=(phase - mean_speed * moment / self.period) % 1)

    def samples(self, length: int) -> np.ndarray:
        """Complex64 (length,), made a block at a time so that a long scene takes little memory."""
        # The sweep reaches width / 2 from a carrier within ±1/2, so a rate of width + 1 holds it.
        oversampling = int(self.width) + 2
        waveform = np.empty(length, np.complex64)
        sweeps_before = self.first_phase
        cycles_before = 0.0
        for start in range(0, length, BLOCK):
            kept = min(BLOCK, length - start)
            time = start + np.arange(_padded(kept) * oversampling) / oversampling
            sweeps = np.cumsum(self._speed(time)) / (self.period * oversampling) + sweeps_before
            height = self._height(sweeps - np.floor(sweeps))
            cycles = np.cumsum(self._frequency(height, time)) / oversampling + cycles_before

            level_db = self.ripple_db.at(height) + self.level_drift_db.at(time)
            amplitude = np.exp(level_db.astype(np.float32) * np.float32(np.log(10) / 20))
            in_band = _decimate(amplitude * phasor(cycles), oversampling)
            waveform[start : start + kept] = in_band[MARGIN : MARGIN + kept]
            sweeps_before = sweeps[kept * oversampling - 1]
            cycles_before = cycles[kept * oversampling - 1]
        return waveform

    def _speed(self, time: np.ndarray) -> np.ndarray:
        return np.broadcast_to(1 + SPEED_DRIFT * self.speed_drift.at(time), time.shape)

    def _height(self, phase: np.ndarray) -> np.ndarray:
        """The ramp, with its slow flyback and its bend."""
        height = _ramp(self.shape, phase, self.flyback)
        if self.bend:
            height += self.bend * height * (1 - height)
        return height

    def _frequency(self, height: np.ndarray, time: np.ndarray) -> np.ndarray:
        centre_drift = CENTRE_DRIFT * self.centre_drift.at(time)
        return self.carrier + self.width * (height - 0.5 + centre_drift)


def _padded(length: int) -> int:
    return int(scipy.fft.next_fast_len(length + 2 * MARGIN))


def _ramp(shape: Shape, phase: np.ndarray, flyback: float) -> np.ndarray:
    """The frequency's height in the sweep, from 0 to 1, at each phase (0 to 1) of the period."""
    if shape == "sine":
        return 0.5 - 0.5 * np.cos(2 * np.pi * phase)
    peak_phases = {"saw_up": 1 - flyback, "saw_down": flyback, "triangle": 0.5}
    return np.interp(phase, [0, peak_phases[shape], 1], [0, 1, 0])


def _ripple_db(roughness: float, rng: np.random.Generator) -> _Curve:
    """A random level at each height (0 to 1) in the sweep."""
    knots = uniform_int(rng, RIPPLE_KNOTS)
    levels_db = roughness * rng.uniform(-RIPPLE_DB, RIPPLE_DB, knots)
    return _Curve(np.linspace(0, 1, knots), levels_db, scale=1 if roughness else 0)


def _decimate(samples: np.ndarray, factor: int) -> np.ndarray:
    """The samples at a rate `factor` times lower, through an ideal low-pass filter."""
    count = len(samples) // factor
    spectrum = scipy.fft.fft(samples)
    kept_bins = scipy.fft.ifftshift(np.arange(count) - count // 2)
    return scipy.fft.ifft(spectrum[kept_bins]) / factor

"""What is true of a simulated jammer: from its settings, or measured before any noise is added."""

import attrs
import numpy as np
import scipy

from jamscope.plugin import Event, Generator, Range
from jamscope_plugins.generators.draws import log_uniform
from jamscope_plugins.generators.hopper import Hopper
from jamscope_plugins.generators.pulse_pairs import SPACING_S
from jamscope_plugins.generators.pulsed import Pulsed
from jamscope_plugins.generators.sweep import Sweep

FRAME = 4096  # samples in each spectrum, as in a window
OUTSIDE_BAND = 0.005  # of the power, on each side: the ITU's occupied bandwidth
SLOPE_SIGNS = {"saw_up": 1, "saw_down": -1}  # the other shapes have no one slope
JITTER_SAMPLES = 2  # the times of regular pulses differ by no more, through rounding


def pinned(generator: Generator, rate: float, rng: np.random.Generator) -> Generator:
    """The generator with one value drawn from each range that an event reports."""

    def one_value(span: Range) -> Range:
        value = log_uniform(rng, span)
        return value, value

    if isinstance(generator, Hopper):
        return attrs.evolve(generator, dwell=one_value(generator.dwell))
    if isinstance(generator, Pulsed):
        spacing = float(np.clip(SPACING_S * rate, *generator.pair_spacing))  # a real beacon's
        return attrs.evolve(generator, pair_spacing=(spacing, spacing))
    if isinstance(generator, Sweep):
        shape = generator.shapes[rng.integers(len(generator.shapes))]
        period, width = one_value(generator.period), one_value(generator.width)
        return attrs.evolve(generator, period=period, width=width, shapes=(shape,))
    return generator


def with_timing(event: Event, generator: Generator, waveform: np.ndarray, rate: float) -> Event:
    """The event with what is known of its timing. The `pinned` generator made the waveform."""
    if isinstance(generator, Hopper):
        return attrs.evolve(event, period_s=generator.dwell[0] / rate)
    if isinstance(generator, Pulsed):
        return _with_pulse_timing(event, waveform, rate)
    if not isinstance(generator, Sweep):
        return event
    period_s = generator.period[0] / rate
    sign = None if generator.roughness else SLOPE_SIGNS.get(generator.shapes[0])
    slope = sign * generator.width[0] * rate / period_s if sign else None
    return attrs.evolve(event, period_s=period_s, sweep_hz_per_s=slope)


def occupied_band(waveform: np.ndarray, rate: float) -> Range:
    """The edges, in hertz, between which 99% of a complex waveform's power lies."""
    frame = min(FRAME, len(waveform))
    frames = waveform[: len(waveform) // frame * frame].reshape(-1, frame)
    spectra = scipy.fft.fft(frames * np.hanning(frame).astype(np.float32), overwrite_x=True)
    power = scipy.fft.fftshift(np.sum(np.abs(spectra) ** 2, axis=0))
    share_below = np.cumsum(power) / power.sum()
    low_bin, high_bin = np.searchsorted(share_below, [OUTSIDE_BAND, 1 - OUTSIDE_BAND]) - frame // 2
    return (low_bin - 0.5) * rate / frame, (high_bin + 0.5) * rate / frame


def _with_pulse_timing(event: Event, waveform: np.ndarray, rate: float) -> Event:
    """The width at half of the amplitude, and the interval: each only if it is steady."""
    amplitude = np.abs(waveform)
    is_on = amplitude > amplitude.max() / 2
    edges = np.flatnonzero(np.diff(is_on, prepend=False, append=False))
    starts, ends = edges.reshape(-1, 2)[1:-1].T  # the first and last may be cut short

    def if_steady(samples: np.ndarray) -> float | None:
        is_steady = len(samples) > 0 and np.ptp(samples) <= JITTER_SAMPLES
        return samples.mean() / rate if is_steady else None

    width_s = if_steady(ends - starts)
    return attrs.evolve(event, period_s=if_steady(np.diff(starts)), width_s=width_s)

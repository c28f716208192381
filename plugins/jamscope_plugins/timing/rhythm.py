"""An event's period, width and slope, from the timing of its windows.

docs/measurements.md has the method and its limits.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from jamscope.plugin import Timing
from jamscope_plugins.timing.intervals import common_interval, consensus
from jamscope_plugins.timing.long_traces import Trace, glide, join_traces, jumps, sweep_period

Timed = tuple[range, Timing]  # a window's span in the file's samples, and the signal's timing

# How far a value may be from the median and still agree with it, as a share of the median.
PERIOD_SPREAD = 0.08  # twice the jitter of a cheap jammer, and far from a half or a multiple
SLOPE_SPREAD = 0.25  # one window may show only a part of a bent ramp
RAMP_SPREAD = 0.08  # slopes that come by chance seldom agree so closely
WIDTH_SPREAD = 0.25
# What the windows can show is found in many of them. In fewer than this share, it is
# chance, or the short end of a jittering period that is mostly too long for a window.
LEAST_SHARE_MEASURED = 0.3
LEAST_SHARE_SLOPED, FEWEST_SLOPED = 0.08, 12  # a hopper's windows seldom show a slope, and not one
FEWEST_REPEATS = 5  # windows with a slope, that do not agree on a period by chance
# How far an interval may be from a multiple of the period, as a share of the period.
PULSE_TOLERANCE = 0.05
HOP_TOLERANCE = 0.25  # a jump is timed only to a step of the trace
FEWEST_STEPS_IN_DWELL = 3.5  # with fewer, any jumps fall within the tolerance

# A carrier moves if it covers this share of the rate. One that wanders by 0.002 RMS covers 0.01.
LEAST_EXTENT = 0.02
# In rates a second. The slowest sweep, 0.2 of a real recording's band in 50 ms, makes 2.
LEAST_SPEED = 0.5
FEWEST_JUMPS = 3


class Rhythm(NamedTuple):
    """What could not be measured, or what the windows disagree on, is None."""

    period_s: float | None = None
    width_s: float | None = None
    sweep_hz_per_s: float | None = None


def measure(label: str, sightings: Sequence[Timed], rate: float) -> Rhythm:
    """Of an event with this `label`. `sightings` are in order, and `rate` is the file's."""
    if label == "sweep":
        of_all = _of_sweep(sightings, rate)
        if of_all.sweep_hz_per_s:
            return of_all
        clearest = ramps(sightings) or repeats(sightings)
        return _of_sweep(clearest, rate) if clearest else of_all
    if label == "hopper":
        return Rhythm(period_s=_period_in_windows(sightings) or _dwell(sightings, rate))
    if label in ("pulsed", "unknown"):
        return _of_pulses(sightings, rate)
    return Rhythm()


def ramps(sightings: Sequence[Timed]) -> list[Timed]:
    """Those that show a sweep's slope, if they are enough to rule out chance and agree on it."""
    sloped = [(span, timing) for span, timing in sightings if timing.sweep_hz_per_s]
    if len(sloped) < max(LEAST_SHARE_SLOPED * len(sightings), FEWEST_SLOPED):
        return []
    slopes = np.array([timing.sweep_hz_per_s for _, timing in sloped])
    return sloped if consensus(slopes, RAMP_SPREAD) else []


def repeats(sightings: Sequence[Timed]) -> list[Timed]:
    """Those that show a slope and a period, if they agree on that. Noise spoils a slope sooner."""
    shown = [timed for timed in sightings if timed[1].sweep_hz_per_s and timed[1].period_s]
    periods = np.array([timing.period_s for _, timing in shown])
    return shown if len(shown) >= FEWEST_REPEATS and consensus(periods, PERIOD_SPREAD) else []


def shows_dwell(sightings: Sequence[Timed], rate: float) -> bool:
    """Whether a hopper's jumps are regular, even if the windows disagree on the multiple."""
    measured = sum(timing.period_s is not None for _, timing in sightings)
    return measured >= LEAST_SHARE_MEASURED * len(sightings) or _dwell(sightings, rate) is not None


def motion(sightings: Sequence[Timed], rate: float) -> Literal["sweep", "hopper"] | None:
    """Whether a carrier that is steady in each window glides, or rests and jumps, over many."""
    trace = _moving_trace(sightings, rate)
    if trace is None:
        return None
    slope = glide(trace)
    if slope is not None:
        return "sweep" if abs(slope) >= LEAST_SPEED * rate else None
    return "hopper" if len(jumps(trace)) >= FEWEST_JUMPS else None


def _moving_trace(sightings: Sequence[Timed], rate: float) -> Trace | None:
    trace = join_traces(sightings, rate)
    if trace is None or trace.extent_hz < LEAST_EXTENT * rate:
        return None
    return trace


def _period_in_windows(sightings: Sequence[Timed]) -> float | None:
    periods = [timing.period_s for _, timing in sightings if timing.period_s]
    if len(periods) < LEAST_SHARE_MEASURED * len(sightings):
        return None
    return consensus(np.array(periods), PERIOD_SPREAD)


def _of_sweep(sightings: Sequence[Timed], rate: float) -> Rhythm:
    period = _period_in_windows(sightings)
    if period is not None:
        slopes = [timing.sweep_hz_per_s for _, timing in sightings if timing.sweep_hz_per_s]
        if len(slopes) < LEAST_SHARE_MEASURED * len(sightings):
            return Rhythm(period_s=period)
        return Rhythm(period_s=period, sweep_hz_per_s=consensus(np.array(slopes), SLOPE_SPREAD))
    trace = join_traces(sightings, rate)
    slope = None if trace is None else glide(trace)
    if trace is None or slope is None:
        return Rhythm()
    return Rhythm(period_s=sweep_period(trace, slope), sweep_hz_per_s=slope)


def _dwell(sightings: Sequence[Timed], rate: float) -> float | None:
    trace = join_traces(sightings, rate)
    if trace is None:
        return None
    dwell = common_interval(jumps(trace), HOP_TOLERANCE)
    if dwell is None or dwell < FEWEST_STEPS_IN_DWELL * trace.step_s:
        return None
    return dwell


def _of_pulses(sightings: Sequence[Timed], rate: float) -> Rhythm:
    seen = [(span, timing.pulses) for span, timing in sightings if timing.pulses is not None]
    if not seen or len(seen) < LEAST_SHARE_MEASURED * len(sightings):
        return Rhythm()
    origin = seen[0][0].start
    offsets = np.array([span.start - origin for span, _ in seen]) / rate
    counts = [len(pulses) for _, pulses in seen]
    edges = np.concatenate([pulses for _, pulses in seen]) + np.repeat(offsets, counts)[:, None]
    starts, ends = edges.T
    widths = ends - starts
    return Rhythm(
        period_s=common_interval(starts[np.isfinite(starts)], PULSE_TOLERANCE),
        width_s=consensus(widths[np.isfinite(widths)], WIDTH_SPREAD),
    )

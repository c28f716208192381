"""How each signal runs in time, for trackers to join into an event's period, width and slope.

docs/measurements.md has the method and its limits.
"""

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from jamscope.plugin import UNKNOWN, Batch, Inspector, Signal, Timing, Verdict, Window
from jamscope_plugins.spectra.isolation import FADED_SHARE, FEWEST_SAMPLES, Cut, isolate
from jamscope_plugins.timing.hops import measure_dwell
from jamscope_plugins.timing.pulses import pulse_edges
from jamscope_plugins.timing.sweeps import measure_sweep
from jamscope_plugins.timing.trace import trace_hz

MOST_CARRIERS = 2  # of a tone that may be a slow hopper: a window with one hop in it shows two


@attrs.frozen
class TimingInspector(Inspector):
    """Measures the period and slope of sweeps, the dwell of hoppers, and the edges of pulses."""

    name = "timing"
    stages = ("after",)

    def inspect(self, batch: Batch, verdicts: Sequence[Verdict]) -> list[dict[str, Any]]:
        return [_fields(*pair) for pair in zip(batch.examples, verdicts, strict=False)]


def timing_of(window: Window, signal: Signal) -> Timing | None:
    """What the signal's label calls for, or None if there is nothing to measure."""
    if len(window) < FEWEST_SAMPLES or not _has_timing(signal):
        return None
    cut = _at_unit_scale(isolate(window, signal))
    if cut is None:
        return None
    if signal.label == "sweep" and (sweep := measure_sweep(cut)):
        return Timing(period_s=sweep.period_s, sweep_hz_per_s=sweep.hz_per_s)
    if signal.label == "hopper" and (dwell_s := measure_dwell(cut)):
        return Timing(period_s=dwell_s)
    faded_share = FADED_SHARE if signal.others else 0.0
    if signal.label == UNKNOWN and signal.nearest == "pulsed":
        return Timing(pulses=pulse_edges(cut, faded_share))
    if signal.label == "pulsed":
        # A sweep that crosses the band once, or a hop that ends, looks like a pulse.
        return Timing(pulses=pulse_edges(cut, faded_share), trace_hz=trace_hz(cut))
    return Timing(trace_hz=trace_hz(cut))


def _fields(example: Any, verdict: Verdict) -> dict[str, Any]:
    signals = verdict.signals
    if not signals or not isinstance(example, Window):
        return {}
    timed = [attrs.evolve(signal, timing=timing_of(example, signal)) for signal in signals]
    return {"found": tuple(timed)}


def _has_timing(signal: Signal) -> bool:
    if signal.label == UNKNOWN:
        return signal.nearest == "pulsed" or len(signal.carriers) == 1
    if signal.label == "tone":
        return len(signal.carriers) <= MOST_CARRIERS
    return signal.label in ("sweep", "hopper", "pulsed")


def _at_unit_scale(cut: Cut) -> Cut | None:
    """The kernels take up to the eighth power of the samples, in single precision."""
    highest = np.abs(cut.samples).max()
    if not np.finfo(np.float32).tiny < highest < np.inf:
        return None
    return cut._replace(samples=(cut.samples * (1 / highest)).astype(np.complex64, copy=False))

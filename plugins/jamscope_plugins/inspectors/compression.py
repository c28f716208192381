"""A radar pulse's width and slope, and the returns in an echo, for trackers to follow.

docs/measurements.md has the method and its limits.
"""

import math
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from jamscope.plugin import (
    ECHO,
    Batch,
    Inspector,
    Returns,
    Signal,
    Verdict,
    Window,
    phasor,
)
from jamscope_plugins.spectra.band import Baseband
from jamscope_plugins.spectra.framing import power
from jamscope_plugins.spectra.pulse_cuts import signal_band
from jamscope_plugins.spectra.scaling import at_unit_power
from jamscope_plugins.timing.chirps import chirp_slope, find_returns, mean_slope

WHOLE_CHIRPS = (ECHO, "rgpo", "vgpo")  # are made of copies of the radar's pulse
SLICED = ("ci", "isrj")
STEADY = ("noise_am", "noise_fm", "rf_noise")
BAND_ROOM = 2.0  # the cut's rate over the band, so that a compressed pulse spans a few samples
MOST_PULSES = 2  # of a window are enough to measure the slope from
FEWEST_SAMPLES = 32  # of a pulse in the cut
# Echoes that overlap last longer than one pulse does. That shows if they last this much longer than
# the chirp takes to cross the band.
OVERLAPPING = 1.1


@attrs.frozen
class Compression(Inspector):
    """Measures the pulses that the detector has found, and compresses those of an echo."""

    name = "compression"
    stages = ("after",)

    def inspect(self, batch: Batch, verdicts: Sequence[Verdict]) -> list[dict[str, Any]]:
        pairs = zip(batch.examples[: batch.size], verdicts, strict=False)
        return [_fields(*pair) for pair in pairs] + [{}] * (len(verdicts) - batch.size)


def _fields(example: Any, verdict: Verdict) -> dict[str, Any]:
    if not verdict.signals or not isinstance(example, Window):
        return {}
    return {"found": tuple(_measured(example, signal) for signal in verdict.signals)}


def _measured(window: Window, signal: Signal) -> Signal:
    timing, span = signal.timing, signal.span
    if timing is None or timing.pulses is None or span is None:
        return signal
    if signal.label in STEADY:  # its pulses are the echo's, which shows through it
        return attrs.evolve(signal, timing=None)
    samples, unit = at_unit_power((window.surroundings or window).samples - signal.dc_offset)
    band = signal_band(window, signal)
    baseband = Baseband.of(samples, band.widened(BAND_ROOM))
    scale = baseband.band.width  # samples of the cut for each of the window's
    if len(span) * scale < FEWEST_SAMPLES:
        return signal
    cut = baseband.samples()
    cut_rate = scale * window.rate
    pulses = _pulses_in(cut, span, timing.pulses * window.rate, window.lead, scale)
    if signal.nearest in SLICED:
        noise = float(np.quantile(power(cut), 0.1)) / -math.log(0.9)  # of an exponential
        slope = mean_slope(pulses[0], noise)
    else:
        slope = chirp_slope(pulses)

    width_s = len(span) / window.rate
    timing = attrs.evolve(timing, width_s=width_s, sweep_hz_per_s=slope and slope * cut_rate**2)
    if slope and signal.nearest in WHOLE_CHIRPS:
        crossing_s = band.width / scale / abs(slope) / cut_rate
        times, amplitudes = find_returns(baseband, slope, band.width / scale)
        returns = _own_returns(window, baseband, times / scale, amplitudes * unit)
        width_s = crossing_s if width_s > OVERLAPPING * crossing_s else width_s
        timing = attrs.evolve(timing, width_s=width_s, returns=returns)
    return attrs.evolve(signal, timing=timing)


def _pulses_in(
    cut: np.ndarray, main: range, edges: np.ndarray, lead: int, scale: float
) -> list[np.ndarray]:
    """The `main` pulse, and a few others of its length. `edges` are in the window's samples."""
    starts = edges[np.isfinite(edges).all(axis=1), 0]
    others = starts[np.abs(starts - main.start) > len(main)][-(MOST_PULSES - 1) :]
    firsts = [max(round((lead + start) * scale), 0) for start in (main.start, *others)]
    return [cut[first : first + round(len(main) * scale)] for first in firsts]


def _own_returns(
    window: Window, baseband: Baseband, times: np.ndarray, amplitudes: np.ndarray
) -> Returns:
    """Those that lie in the window itself. `times` count the samples of its surroundings."""
    is_own = (window.lead <= times) & (times < window.lead + len(window))
    hz = baseband.band.centre * window.rate + window.middle
    turn = phasor(np.array(hz / window.rate * window.lead))  # of the cut's carrier, by then
    return Returns(hz, (times[is_own] - window.lead) / window.rate, amplitudes[is_own] * turn)

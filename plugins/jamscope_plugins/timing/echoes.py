"""A radar pulse's width and slope, and the returns in an echo.

docs/measurements.md has the method and its limits.
"""

import attrs
import numpy as np

from jamscope.plugin import Returns, Signal, Window, phasor
from jamscope_plugins.radar_labels import SLICED, STEADY, WHOLE_CHIRPS
from jamscope_plugins.spectra.band import Baseband
from jamscope_plugins.spectra.framing import power
from jamscope_plugins.spectra.order import noise_mean
from jamscope_plugins.spectra.pulse_cuts import signal_band
from jamscope_plugins.spectra.scaling import unit_of
from jamscope_plugins.timing.chirps import chirp_slope, find_returns, mean_slope

BAND_ROOM = 2.0  # the cut's rate over the band, so that a compressed pulse spans a few samples
FARTHEST_RETURN_S = 60e-6  # a return that is too weak to show as a pulse is looked for so far away
QUIET_SHARE = 0.1  # of a cut is noise alone, even among a repeater's slices
FEWEST_SAMPLES = 32  # of a pulse in the cut
# Echoes that overlap last longer than one pulse does. That shows if they last this much longer than
# the chirp takes to cross the band.
OVERLAPPING = 1.1
# A return counts from this share of the strongest's power. Sidelobes and a receiver's ripple pass
# that in one echo of a thousand.
COUNTED = 10**-2


def most_within(returns: Returns, width_s: float) -> int:
    """The most returns that lie within this time of each other."""
    powers = np.abs(returns.amplitudes) ** 2
    times_s = np.sort(returns.times_s[powers >= COUNTED * powers.max(initial=0)])
    counts = np.searchsorted(times_s, times_s + width_s) - np.arange(len(times_s))
    return int(counts.max(initial=0))


def measured(window: Window, signal: Signal) -> Signal:
    """With its pulses' width and slope; and their returns, if it is nearest to whole chirps."""
    timing, span = signal.timing, signal.span
    if timing is None or timing.pulses is None or span is None:
        return signal
    if signal.label in STEADY:  # its pulses are the echo's, which shows through it
        return attrs.evolve(signal, timing=None)
    part = _part_to_read(window, signal, span, timing.pulses)
    source = (window.surroundings or window).stored[window.lead + part.start :][: len(part)]
    unit = unit_of(source, signal.dc_offset)
    band = signal_band(window, signal)
    baseband = Baseband.of(source, band.widened(BAND_ROOM), signal.dc_offset, unit)
    scale = baseband.band.width  # samples of the cut for each of the window's
    if len(span) * scale < FEWEST_SAMPLES:
        return signal
    cut = baseband.samples()
    cut_rate = scale * window.rate
    pulses = _pulses_in(cut, span, timing.pulses * window.rate, part, scale)
    if signal.nearest in SLICED:
        noise = noise_mean(power(cut), QUIET_SHARE)
        slope = mean_slope(pulses[0], noise)
    else:
        slope = chirp_slope(pulses)

    width_s = len(span) / window.rate
    timing = attrs.evolve(timing, width_s=width_s, sweep_hz_per_s=slope and slope * cut_rate**2)
    if slope and signal.nearest in WHOLE_CHIRPS:
        crossing_s = band.width / scale / abs(slope) / cut_rate
        times, amplitudes = find_returns(baseband, slope, band.width / scale)
        returns = _own_returns(window, part, baseband, times / scale, amplitudes * unit)
        width_s = crossing_s if width_s > OVERLAPPING * crossing_s else width_s
        timing = attrs.evolve(timing, width_s=width_s, returns=returns)
    return attrs.evolve(signal, timing=timing)


def _part_to_read(window: Window, signal: Signal, main: range, pulses_s: np.ndarray) -> range:
    """Of the window's samples and those around: all pulses of an echo, or else the main one."""
    first, stop = main.start, main.stop
    room = len(main) // 2  # to measure the noise in
    if signal.nearest in WHOLE_CHIRPS:
        edges = np.nan_to_num(pulses_s * window.rate, nan=main.start)
        is_cut = np.isnan(pulses_s).any(axis=0)
        first = -len(main) if is_cut[0] else int(edges.min())
        stop = len(window) + len(main) if is_cut[1] else int(edges.max())
        room = max(len(main), round(FARTHEST_RETURN_S * window.rate))
    available = len(window.surroundings or window) - window.lead
    return range(max(first - room, -window.lead), min(stop + room, available))


def _pulses_in(
    cut: np.ndarray, main: range, edges: np.ndarray, part: range, scale: float
) -> list[np.ndarray]:
    """The `main` pulse, and another of its length. `edges` are in the window's samples."""
    starts = edges[np.isfinite(edges).all(axis=1), 0]
    is_other = (np.abs(starts - main.start) > len(main)) & (starts >= part.start)
    others = starts[is_other & (starts + len(main) <= part.stop)][-1:]
    firsts = [round((start - part.start) * scale) for start in (main.start, *others)]
    return [cut[first : first + round(len(main) * scale)] for first in firsts]


def _own_returns(
    window: Window, part: range, baseband: Baseband, times: np.ndarray, amplitudes: np.ndarray
) -> Returns:
    """Those that lie in the window itself. `times` count samples from the start of the `part`."""
    times = times + part.start
    is_own = (times >= 0) & (times < len(window))
    hz = baseband.band.centre * window.rate + window.middle
    # The cut's carrier starts with the part. A real window's shift starts with its surroundings.
    cycles = -baseband.band.centre * part.start + window.middle / window.rate * window.lead
    return Returns(hz, times[is_own] / window.rate, amplitudes[is_own] * phasor(np.array(cycles)))

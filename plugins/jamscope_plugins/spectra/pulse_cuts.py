"""A signal's own band, cut out of its window, and the pulses that stand for it."""

from typing import NamedTuple

import numpy as np

from jamscope.plugin import Signal, Window
from jamscope_plugins.spectra.band import Band, Baseband
from jamscope_plugins.spectra.framing import padded
from jamscope_plugins.spectra.scaling import scaled, unit_of

BAND_ROOM = 1.4  # the cut's rate over the signal's band
TIME_ROOM = 0.08  # of a pulse's length, at each end
FEWEST_SAMPLES = 96  # of a pulse's cut: a narrower signal gets more room in frequency
SHORTEST_PART = 2  # samples, which give a frequency; a click at a window's edge has only one
# Of a steady signal, as many samples as the longest pulse has, which may fill a short recording;
# and in place of a first pulse, few enough to show its detail.
STEADY_SAMPLES, DETAIL_SAMPLES = 3000, 300
# A pull-off's first pulse is shorter than its last, but not by more than this. A shorter one is
# what the window's edge has left of a pulse.
FIRST_SHARE = 0.25


class PulseCuts(NamedTuple):
    """The `whole` window, its `main` pulse, and as many samples from the start of its `first`."""

    whole: np.ndarray
    main: np.ndarray
    first: np.ndarray


def signal_band(window: Window, signal: Signal) -> Band:
    """In cycles a sample. Without a measured band, it is the whole one."""
    if signal.low_hz is None or signal.high_hz is None:
        return Band(0.0, 1.0)
    low, high = ((hz - window.middle) / window.rate for hz in (signal.low_hz, signal.high_hz))
    return Band.between(low, high)


def cut_pulses(window: Window, signal: Signal) -> PulseCuts:
    """A signal is steady unless its `timing` has pulses. Its `span` is then the main one."""
    span = signal.span or range(len(window))
    source, lead = window, 0
    if window.surroundings and (span.start < 0 or span.stop > len(window)):
        source, lead = window.surroundings, window.lead
    band = signal_band(window, signal).widened(BAND_ROOM, FEWEST_SAMPLES / len(span))
    offset = signal.dc_offset
    baseband = Baseband.of(source.stored, band, offset, unit_of(source.stored, offset))
    cut = baseband.samples()
    cut = scaled(cut, 0j, unit_of(cut))

    def part(start: float, length: float) -> np.ndarray:
        """With zeros past the cut's ends, so that a pulse at an end is drawn like any other."""
        first = round((lead + start) * baseband.band.width)
        stop = first + max(round(length * baseband.band.width), SHORTEST_PART)
        return padded(cut[max(first, 0) : stop], max(-first, 0), max(stop - len(cut), 0))

    if signal.timing is None or signal.timing.pulses is None:
        whole = part(span.start, len(span))
        return PulseCuts(whole, whole[-STEADY_SAMPLES:], whole[:DETAIL_SAMPLES])
    room = TIME_ROOM * len(span)
    first_start = _first_start(signal.timing.pulses * window.rate, span)
    main, first = (part(start - room, len(span) + 2 * room) for start in (span.start, first_start))
    return PulseCuts(part(0, len(window)), main, first)


def _first_start(pulses: np.ndarray, main: range) -> float:
    """The sample at which the first whole one of the `pulses` (n, 2) begins."""
    starts, stops = pulses.T
    is_whole = (stops - starts >= FIRST_SHARE * len(main)) & (starts >= 0)
    return float(min(starts[is_whole], default=main.start))

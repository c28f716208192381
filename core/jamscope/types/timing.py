"""How a signal runs in time, as far as one window shows."""

from typing import NamedTuple

import attrs
import numpy as np


class Returns(NamedTuple):
    """The chirps in a window, as a matched filter shows them.

    Each passes the frequency `hz` at one of `times_s` (n,), from the window's start. The signal is
    then that one of the complex `amplitudes` (n,), times exp(2πj × `hz` × its time).
    """

    hz: float
    times_s: np.ndarray
    amplitudes: np.ndarray


@attrs.frozen(kw_only=True, eq=False)
class Timing:
    """A signal's period, width and sweep within one window.

    What was not measured is None, or empty. Trackers join these into an event's measurements.

    `period_s` is a sweep's period or a hop's dwell, where the window holds enough of them.
    `pulses` (pulses, 2) has the start and the end of each, in seconds from the window's start,
    and NaN for an edge that the window does not show. `width_s` is that of one of them.
    `off_on_ratio` is the signal's power between its pulses, over its power within them.
    `trace_hz` (steps,) has the frequency from the recording's centre, at equal steps through the
    window, and NaN while the signal is off.
    """

    period_s: float | None = None
    sweep_hz_per_s: float | None = None
    pulses: np.ndarray | None = None
    width_s: float | None = None
    off_on_ratio: float | None = None
    returns: Returns | None = None
    trace_hz: np.ndarray | None = None

"""How far a second return lies from the strongest, in one look at a few dozen pulses."""

from typing import NamedTuple

import numpy as np
import scipy.fft

from jamscope_plugins.timing.intervals import repeat_interval

# A taper's main lobe hides a second peak nearer than this: in delay over 1 / the band, and in
# Doppler over 1 / the look's length.
RESOLUTION = 2.0
FEWEST_PULSES = 16
PAIRED_SHARE, STRAY_SHARE = 0.5, 0.15  # of the pulses have a second return if there is one; if not
DOPPLER_PADDING = 8
WEAKEST_LINE, OVER_NOISE = 10**-1.5, 25  # a second line's power over the first's, and the median's


class Distance(NamedTuple):
    """The stronger return's place less the weaker's, or 0 if there is one alone.

    It is known only up to whole multiples of `ambiguity`.
    """

    value: float
    resolution: float
    ambiguity: float


class Look(NamedTuple):
    """In seconds and in hertz. What it does not show is None."""

    delay: Distance | None = None
    doppler: Distance | None = None


def look_at(times_s: np.ndarray, amplitudes: np.ndarray, band_hz: float) -> Look:
    """Of returns in order of time, whose complex amplitudes have one reference of phase."""
    resolution_s = RESOLUTION / band_hz
    interval_s = repeat_interval(times_s, resolution_s)
    if interval_s is None:
        return Look()
    strengths = np.abs(amplitudes)
    numbers = np.rint((times_s - times_s[strengths.argmax()]) / interval_s).astype(int)
    order = np.lexsort((-strengths, numbers))  # by pulse, and within each the strongest first
    _, firsts, counts = np.unique(numbers[order], return_index=True, return_counts=True)
    if len(firsts) < FEWEST_PULSES:
        return Look()

    paired = firsts[counts > 1]
    if len(paired) >= PAIRED_SHARE * len(firsts):
        delays_s = times_s[order[paired]] - times_s[order[paired + 1]]
        delay_s = float(np.copysign(np.median(np.abs(delays_s)), np.median(delays_s)))
        return Look(delay=Distance(delay_s, resolution_s, interval_s))
    if len(paired) > STRAY_SHARE * len(firsts):
        return Look()
    strongest = order[firsts]
    slow_time = np.zeros(np.ptp(numbers) + 1, complex)
    slow_time[numbers[strongest] - numbers.min()] = amplitudes[strongest]
    return Look(Distance(0.0, resolution_s, interval_s), _doppler_distance(slow_time, interval_s))


def _doppler_distance(slow_time: np.ndarray, interval_s: float) -> Distance:
    """From one value for each pulse. A line that moves is smeared, so its area counts."""
    size = DOPPLER_PADDING * len(slow_time)
    spectrum = np.abs(scipy.fft.fft(slow_time * np.hamming(len(slow_time)), size)) ** 2
    resolution_hz = RESOLUTION / (len(slow_time) * interval_s)
    is_peak = (spectrum > np.roll(spectrum, 1)) & (spectrum >= np.roll(spectrum, -1))
    is_high = spectrum > max(WEAKEST_LINE * spectrum.max(), OVER_NOISE * np.quantile(spectrum, 0.4))
    peaks = np.flatnonzero(is_peak & is_high)
    if len(peaks) < 2:
        return Distance(0.0, resolution_hz, 1 / interval_s)
    lobe = np.arange(-DOPPLER_PADDING, DOPPLER_PADDING + 1)
    areas = spectrum.take(peaks[:, None] + lobe, mode="wrap").sum(axis=1)
    weaker, stronger = peaks[areas.argsort()[-2:]]
    cycles = ((stronger - weaker) / size + 0.5) % 1 - 0.5
    return Distance(float(cycles / interval_s), resolution_hz, 1 / interval_s)

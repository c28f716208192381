"""How far a second return lies from the strongest, in one look at a few dozen pulses."""

from typing import NamedTuple

import numpy as np

from jamscope_plugins.kernels.fourier import fft
from jamscope_plugins.spectra.mixing import wrapped
from jamscope_plugins.timing.intervals import repeat_interval

# A taper's main lobe hides a second peak nearer than this: in delay over 1 / the band, and in
# Doppler over 1 / the look's length.
RESOLUTION = 2.0
FEWEST_PULSES = 16
PAIRED_SHARE, STRAY_SHARE = 0.5, 0.15  # of the pulses have a second return if there is one; if not
DOPPLER_PADDING = 8
WEAKEST_LINE, OVER_NOISE = 10**-2.5, 25  # a second line's power over the first's, and the noise's
NOISE_QUANTILE = 0.4  # of a spectrum, since two lines take up half of the shortest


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
        stronger, weaker = order[paired], order[paired + 1]
        delays_s = times_s[stronger] - times_s[weaker]
        delay_s = float(np.copysign(np.median(np.abs(delays_s)), np.median(delays_s)))
        beat = _by_pulse(amplitudes[stronger] * amplitudes[weaker].conj(), numbers[stronger])
        return Look(Distance(delay_s, resolution_s, interval_s), _beat_distance(beat, interval_s))
    if len(paired) > STRAY_SHARE * len(firsts):
        return Look()
    strongest = order[firsts]
    slow_time = _by_pulse(amplitudes[strongest], numbers[strongest])
    return Look(Distance(0.0, resolution_s, interval_s), _doppler_distance(slow_time, interval_s))


def _by_pulse(values: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """One for each pulse from the first of these `numbers` to the last, or 0 if it is missing."""
    slow_time = np.zeros(np.ptp(numbers) + 1, complex)
    slow_time[numbers - numbers.min()] = values
    return slow_time


def _doppler_spectrum(slow_time: np.ndarray) -> np.ndarray:
    tapered = slow_time * np.hamming(len(slow_time))
    return np.asarray(np.abs(fft(tapered, DOPPLER_PADDING * len(slow_time))) ** 2)


def _beat_distance(beat: np.ndarray, interval_s: float) -> Distance:
    """Of two returns that are apart in delay, from the one times the other's conjugate."""
    spectrum = _doppler_spectrum(beat)
    resolution_hz = RESOLUTION / (len(beat) * interval_s)
    beat_hz = wrapped(int(spectrum.argmax()) / len(spectrum)) / interval_s
    return Distance(beat_hz if abs(beat_hz) > resolution_hz else 0.0, resolution_hz, 1 / interval_s)


def _doppler_distance(slow_time: np.ndarray, interval_s: float) -> Distance:
    """From one value for each pulse. A line that moves is smeared, so its area counts."""
    spectrum = _doppler_spectrum(slow_time)
    resolution_hz = RESOLUTION / (len(slow_time) * interval_s)
    is_peak = (spectrum > np.roll(spectrum, 1)) & (spectrum >= np.roll(spectrum, -1))
    noise = np.quantile(spectrum, NOISE_QUANTILE)
    is_high = spectrum > max(WEAKEST_LINE * spectrum.max(), OVER_NOISE * noise)
    peaks = np.flatnonzero(is_peak & is_high)
    if len(peaks) < 2:
        return Distance(0.0, resolution_hz, 1 / interval_s)
    lobe = np.arange(-DOPPLER_PADDING, DOPPLER_PADDING + 1)
    areas = spectrum.take(peaks[:, None] + lobe, mode="wrap").sum(axis=1)
    weaker, stronger = peaks[areas.argsort()[-2:]]
    cycles = wrapped((stronger - weaker) / len(spectrum))
    return Distance(float(cycles / interval_s), resolution_hz, 1 / interval_s)

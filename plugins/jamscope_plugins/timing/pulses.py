"""Where a signal's pulses start and end, at half of each one's amplitude."""

import numpy as np

from jamscope_plugins.kernels.fourier import fft, ifft
from jamscope_plugins.spectra.framing import lowest_first
from jamscope_plugins.spectra.isolation import Cut

MOST_PULSES = 64  # in a window: enough for an interval, and small to keep
OVERSAMPLING = 4  # a cut as narrow as the pulses' spectrum has only about 3 samples in each
MOST_POINTS = 4096  # a cut that is longer than this is not oversampled
# The noise is read from the lowest quarter of the envelope, which pulses leave free. For Rayleigh
# noise, that quantile is √(−ln ¾) of the RMS.
QUARTILE_OVER_RMS = 0.536
# A pulse is a run of the envelope over half of the least peak, that reaches the least peak.
PEAK_FOR_WIDTH = 4.0  # over the noise, which reaches it in exp(−4²): 1 in 9 million samples
PEAK_FOR_START = 3.5  # 5 in a million. A stray start does less harm than a stray width
LEAST_PEAK_OVER_HIGHEST = 0.3  # the ringing of the cut's filter reaches 0.22
RINGING_SAMPLES = 1.5  # of the cut. Its filter is circular, and mixes the window's two ends


def pulse_edges(cut: Cut, faded_share: float) -> np.ndarray | None:
    """(pulses, 2) in seconds from the window's start, or None if the signal is not on and off.

    An edge is NaN if it is outside the window, or in the `faded_share` at either end of it. So
    are the ends of pulses that are too weak to show a width.
    """
    edges = _edges(cut, PEAK_FOR_WIDTH, faded_share)
    if edges is not None:
        return edges
    # Smoothing takes 4 dB off the noise. It keeps the times of weak pulses, but not their width.
    samples = cut.samples
    wrapped = np.concatenate([samples[-1:], samples, samples[:1]])
    smoothed = 2 * samples + wrapped[:-2] + wrapped[2:]
    edges = _edges(cut._replace(samples=smoothed), PEAK_FOR_START, faded_share)
    if edges is not None:
        edges[:, 1] = np.nan
    return edges


def _edges(cut: Cut, peak_over_noise: float, faded_share: float) -> np.ndarray | None:
    factor = min(max(MOST_POINTS // len(cut.samples), 1), OVERSAMPLING)
    envelope = np.abs(_oversampled(cut.samples, factor))
    quarter = len(envelope) // 4
    noise = np.partition(envelope, quarter)[quarter] / QUARTILE_OVER_RMS
    least_peak = max(peak_over_noise * noise, LEAST_PEAK_OVER_HIGHEST * envelope.max())

    envelope[[0, -1]] = 0  # so that every run has both of its edges
    is_up = envelope > least_peak / 2
    run_starts = np.flatnonzero(is_up[1:] & ~is_up[:-1])
    if not len(run_starts):
        return None
    peaks = np.maximum.reduceat(envelope, run_starts)
    is_pulse = peaks >= least_peak
    if not is_pulse.any():
        return None
    edges = _half_amplitude_edges(envelope, run_starts, peaks)[is_pulse][:MOST_PULSES]

    margin = max(RINGING_SAMPLES * factor, faded_share * len(envelope))
    edges[(edges < margin) | (edges > len(envelope) - 1 - margin)] = np.nan
    return edges / (factor * cut.rate)


def _oversampled(samples: np.ndarray, factor: int) -> np.ndarray:
    if factor == 1:
        return samples
    # The shift in frequency that this padding makes leaves the envelope as it is.
    return ifft(lowest_first(fft(samples)), factor * len(samples))


def _half_amplitude_edges(
    envelope: np.ndarray, run_starts: np.ndarray, peaks: np.ndarray
) -> np.ndarray:
    """(runs, 2): where each run first rises over half of its peak, and last falls under it."""
    halves = peaks / 2
    lengths = np.diff(run_starts, append=len(envelope))
    is_over = envelope[run_starts[0] :] > np.repeat(halves, lengths)
    over = run_starts[0] + np.flatnonzero(is_over)
    first = over[np.searchsorted(over, run_starts)]
    last = over[np.searchsorted(over, run_starts + lengths) - 1]
    inside = np.stack([first, last], axis=1)
    outwards = np.array([-1, 1])
    excess = envelope[inside] - halves[:, None]
    fall = envelope[inside] - envelope[inside + outwards]
    return inside + outwards * excess / np.maximum(fall, excess)

"""Where a signal is on, and which of its bursts make up one pulse.

Spans are arrays (n, 2) of a first sample and a stop, in a cut that is about as wide as the signal.
"""

import math

import numpy as np

from jamscope_plugins.kernels.compiled import compiled, uint
from jamscope_plugins.kernels.fourier import fft
from jamscope_plugins.spectra.framing import power
from jamscope_plugins.spectra.order import median

SMOOTHING = 24  # samples, for a first guess at the two levels; a pulse has 100 or more
FEWEST_SMOOTHED = 16  # values, however short the cut is
SILENT = 3  # times the noise: a steady jammer that is strong never falls so low
LOUD = 5  # times the lowest level: the smoothed power of noise alone varies by less
MOSTLY = 0.6  # of the mean power: a lower median is that of the echo beside a reply
DEEPEST = 1 / 20  # of the level while on: anything weaker counts as off, at any JNR
FAINT_RISE = 1.4  # the second guess: pulses of half the power of a steady jammer, in its own band
LEAST_RISE = 1.2  # from off to on; under that, the signal is steady
SWITCH_COST = 14.0  # the log-likelihood that a change of state must gain
END = 5  # silent samples at an end of the cut can pay that: each gains up to −ln DEEPEST
ROUNDS = 3
SLIVER = 0.2  # a gap that is no more of the bursts beside it is a null of two echoes that beat
# Gaps within a pulse are under this share of the longest, which is between two. Nor are they over
# so many times the bursts beside them, which allows for a repeater that is on a sixth of the time.
INNER_GAP, LONGEST_GAP = 0.35, 5
# First guesses of the two levels, in power. Noise lifts the peak over the level of a pulse, and
# the median lies within pulses that fill most of the time.
PEAK_OVER_ON, LEAST_ON_OVER_OFF = 2, 3
SPECTRUM_BINS = 16
ALIKE = 0.45  # the cosine between the spectra of two pulses is higher; that of two slices is lower


def find_bursts(envelope: np.ndarray) -> np.ndarray:
    """The likeliest spans, if the power `envelope` has two levels; or none, if it is steady."""
    smoothed = _smoothed(envelope)
    mean = float(smoothed.mean())
    on_level = max(float(smoothed.max()) / PEAK_OVER_ON, mean)
    over_noise = min(median(smoothed), on_level / LEAST_ON_OVER_OFF), on_level
    over_a_jammer = mean / FAINT_RISE**0.5, mean * FAINT_RISE
    for off_level, on_level in (over_noise, over_a_jammer):
        spans = _two_levels(envelope, off_level, on_level)
        if spans is not None:
            return spans
    return np.zeros((0, 2), int)


def find_long_bursts(envelope: np.ndarray, noise: float) -> np.ndarray:
    """The spans of a signal that is mostly on, but falls to the `noise` somewhere; or else none.

    That is a pulse in a short recording, whose own ups and downs must not pass for bursts.
    """
    smoothed = _smoothed(envelope)
    ends = float(envelope[:END].mean()), float(envelope[-END:].mean())
    lowest = min(float(smoothed.min()), *ends)
    usual = median(smoothed)
    is_mostly_on = usual > max(LOUD * lowest, MOSTLY * smoothed.mean())
    # Just beside a strong pulse, the cut rings, and does not fall as far as the noise.
    has_two_edges = usual > LOUD * max(ends)
    spans = None
    if is_mostly_on and (lowest < SILENT * noise or has_two_edges):
        spans = _two_levels(envelope, lowest, usual)
    return np.zeros((0, 2), int) if spans is None else spans


def _smoothed(envelope: np.ndarray) -> np.ndarray:
    smoothing = min(SMOOTHING, max(len(envelope) // FEWEST_SMOOTHED, 1))
    runs = envelope[: len(envelope) // smoothing * smoothing].reshape(-1, smoothing)
    return np.einsum("rs->r", runs) / smoothing


def _two_levels(envelope: np.ndarray, off_level: float, on_level: float) -> np.ndarray | None:
    """The spans in which it is on. From this guess, the states and the levels are found in turn."""
    is_on = np.zeros(len(envelope) + 2, bool)  # with one that is off at each end
    for _ in range(ROUNDS):
        off_level = min(max(off_level, DEEPEST * on_level), on_level / LEAST_RISE)
        if off_level <= 0:
            return None
        count, on_sum, off_sum = _likeliest_states(envelope, off_level, on_level, is_on[1:-1])
        if count in (0, len(envelope)):
            return None
        on_level = on_sum / count
        off_level = off_sum / (len(envelope) - count)
    if on_level < LEAST_RISE * off_level:
        return None
    return np.flatnonzero(is_on[1:] != is_on[:-1]).reshape(-1, 2)


def group_into_pulses(bursts: np.ndarray, samples: np.ndarray, longest: float) -> np.ndarray:
    """A repeater's slices become one pulse, which lasts no more than `longest` samples."""
    bursts = _joined(bursts, _gaps(bursts) < SLIVER * _longer_neighbours(bursts))
    if len(bursts) < 2:
        return bursts
    gaps = _gaps(bursts)
    is_short = gaps < LONGEST_GAP * _longer_neighbours(bursts)
    pulses = _joined(bursts, is_short & (gaps < INNER_GAP * gaps.max()))
    # With one pulse alone, the longest gap is within it. Its slices differ in frequency.
    all_in_one = _joined(bursts, np.ones(len(gaps), bool))
    uncut = pulses[(pulses[:, 0] > 0) & (pulses[:, 1] < len(samples))]
    first, *_, last = uncut if len(uncut) > 1 else pulses[[0, -1]]
    is_one = is_short.all() or len(uncut) == len(pulses)
    if is_one and np.ptp(all_in_one) <= longest and not are_alike(samples, first, last):
        return all_in_one
    return pulses


def are_alike(samples: np.ndarray, first: np.ndarray, second: np.ndarray) -> bool:
    """Whether two spans have much the same spectrum."""
    one, other = (_coarse_spectrum(samples[start:stop]) for start, stop in (first, second))
    return bool(np.sum(one * other) > ALIKE * np.linalg.norm(one) * np.linalg.norm(other))


def _coarse_spectrum(samples: np.ndarray) -> np.ndarray:
    """(SPECTRUM_BINS,), less its lowest value, which is mostly noise."""
    size = SPECTRUM_BINS * math.ceil(len(samples) / SPECTRUM_BINS)
    spectrum = power(fft(samples, size)).reshape(SPECTRUM_BINS, -1).mean(axis=1)
    return np.asarray(spectrum - spectrum.min(), float)


def _gaps(spans: np.ndarray) -> np.ndarray:
    return np.asarray(spans[1:, 0] - spans[:-1, 1])


def _longer_neighbours(spans: np.ndarray) -> np.ndarray:
    """For each gap, the length of the longer span beside it."""
    lengths = spans[:, 1] - spans[:, 0]
    return np.maximum(lengths[:-1], lengths[1:])


def _joined(spans: np.ndarray, is_closed: np.ndarray) -> np.ndarray:
    """With these gaps closed."""
    if not len(spans):
        return spans
    starts = spans[np.append(True, ~is_closed), 0]
    stops = spans[np.append(~is_closed, True), 1]
    return np.column_stack([starts, stops])


@compiled
def _likeliest_states(
    envelope: np.ndarray, off_level: float, on_level: float, is_on: np.ndarray
) -> tuple[int, float, float]:
    """Viterbi's algorithm for two states. `lead` is the best path that ends on, less that off.

    Returns how many samples are on, their energy, and that of the others.
    """
    # The power of Gaussian noise is exponential.
    slope = np.float32(1 / off_level - 1 / on_level)
    bias = np.float32(math.log(on_level / off_level))
    cost = np.float32(SWITCH_COST)
    leads = np.empty(len(envelope), np.float32)
    for index in range(len(envelope)):
        leads[index] = envelope[index] * slope - bias
    lead = np.float32(0)
    for index in range(len(envelope)):
        lead = lead if lead > -cost else -cost
        lead = (lead if lead < cost else cost) + leads[index]
        leads[index] = lead
    state = lead > 0
    for step in range(len(envelope)):
        index = uint(len(envelope) - 1 - step)
        state = (leads[index] > cost) | (state & (leads[index] >= -cost))
        is_on[index] = state
    count, on_sum, off_sum = 0, 0.0, 0.0
    for index in range(len(envelope)):
        count += is_on[index]
        on_sum += envelope[index] if is_on[index] else 0.0
        off_sum += 0.0 if is_on[index] else envelope[index]
    return count, on_sum, off_sum

"""Finding a receiver's spurs: weak, steady lines that are no signal."""

import numpy as np

from jamscope_plugins.spectra.spectrogram import TINY_POWER, Spectrogram

LINE_BINS = np.arange(-2, 3)  # around a tone's peak: a Hann taper's main lobe reaches ±2 bins
NEIGHBOURS = (-5, -3, 3, 5)  # the bins outside that lobe with which a peak is compared
MEDIAN_OVER_MEAN = np.log(2)  # of noise's power, which is exponential

# These limits are empirical.
PULSED_KURTOSIS = 2.5  # noise has 2 and a tone 1, so pulses cross a bin that has more
LEAST_SHARPNESS = 1.3  # a line's level over its neighbours'
LEAST_PULSED_SHARPNESS = 2.5  # the same where pulses cross it, and its steadiness cannot be told
LEAST_STEADY_SHARE = 0.8  # of the power by which a line exceeds its neighbours


def find_stand_ins(spectrogram: Spectrogram, most_spurs: int, most_power: float) -> np.ndarray:
    """(windows, bins): for a bin under a spur, the number of a clean bin nearby; else its own.

    Spurs are the `most_spurs` sharpest steady lines that are each under `most_power` × the noise
    in the whole band.
    """
    mean = spectrogram.mean
    count, bins = mean.shape
    windows = np.arange(count)[:, None]
    power_limit = most_power * bins * spectrogram.floor[:, None]

    # A tone of power S in Gaussian noise of power N has the mean S + N, and the mean square
    # S² + 4SN + 2N². So 2 × mean² − mean square = S².
    tone_power = np.sqrt(np.maximum(2 * mean**2 - spectrogram.square, 0))
    # Where pulses cross a bin, only its median can show a line.
    is_pulsed = spectrogram.square > PULSED_KURTOSIS * mean**2
    level = np.where(is_pulsed, spectrogram.median / MEDIAN_OVER_MEAN, mean)

    # The extremes of the four neighbours are passed over, since one may hold another line.
    neighbours = [np.roll(level, offset, axis=1) for offset in NEIGHBOURS]
    _, lower_neighbour, upper_neighbour, _ = np.sort(neighbours, axis=0)
    sharpness = level / (upper_neighbour + TINY_POWER)

    stand_ins = np.tile(np.arange(bins), (count, 1))
    spurs_left = np.full((count, 1), most_spurs)
    for _ in range(most_spurs + 1):  # one more, since the sharpest line may be a signal's carrier
        if sharpness.max() <= LEAST_SHARPNESS:
            break
        peak = sharpness.argmax(axis=1)[:, None]
        line = (peak + LINE_BINS) % bins
        peak_sharpness = sharpness[windows, peak]
        peak_is_pulsed = is_pulsed[windows, peak]
        background = lower_neighbour[windows, peak]

        excess = level[windows, peak] - background
        is_steady = tone_power[windows, peak] > LEAST_STEADY_SHARE * excess
        is_line = np.where(peak_is_pulsed, peak_sharpness > LEAST_PULSED_SHARPNESS, is_steady)
        is_sharp = peak_sharpness > LEAST_SHARPNESS

        # A steady line's median is its power, so the scaling that suits noise is undone for it.
        line_power = (level[windows, line] - background).sum(axis=1, keepdims=True)
        line_power = line_power * np.where(peak_is_pulsed, MEDIAN_OVER_MEAN, 1)
        is_spur = is_line & is_sharp & (line_power < power_limit) & (spurs_left > 0)

        beside = _quieter_side(level, line)
        stand_ins[windows, line] = np.where(is_spur, beside, stand_ins[windows, line])
        sharpness[windows, line] = 0
        spurs_left -= is_spur
    return stand_ins


def _quieter_side(level: np.ndarray, line: np.ndarray) -> np.ndarray:
    """The bins just below or just above `line` (windows, 5). The louder side may hold a spur."""
    count, bins = level.shape
    windows = np.arange(count)[:, None]
    below = (line - len(LINE_BINS)) % bins
    above = (line + len(LINE_BINS)) % bins
    below_is_quieter = level[windows, below].max(axis=1) < level[windows, above].max(axis=1)
    return np.where(below_is_quieter[:, None], below, above)

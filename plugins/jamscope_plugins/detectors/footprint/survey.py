"""Whether a window holds a signal, and roughly in which band."""

import math
from typing import NamedTuple

import numpy as np

from jamscope_plugins.detectors.footprint.cells import Cells
from jamscope_plugins.detectors.footprint.patches import INDEPENDENT_SHARE, find_patches
from jamscope_plugins.detectors.footprint.plateau import Plateau, find_plateau, is_passband
from jamscope_plugins.kernels.compiled import compiled, uint
from jamscope_plugins.spectra.band import Band
from jamscope_plugins.spectra.order import median, noise_mean

RIPPLE_MARGIN_DB = 0.5  # over what the receiver's ripple explains
FLOOR_CELLS = 4096  # are enough to measure the noise to 0.1 dB
DEEPEST = 1e-10  # of the mean power: where a noiseless signal's floor is taken to be
TINY = 1e-20  # beside the samples' power of 1, so that a constant too has a floor
# Pulses widen a steady signal's band if they reach this share of its power, which is under that of
# a sum's weaker part, and over that of most true echoes.
PULSE_SHARE = 0.15
ENVELOPE_SIGMAS, ENVELOPE_SAMPLES = 7, 8192  # so many show FM of −3 dB
# FM that fills the band passes for the floor. It shows where the share of the power that has a
# constant envelope is so much more than the share over that floor.
HIDDEN_FM_SHARE = 0.3


class Survey(NamedTuple):
    """Powers are in the samples' units. `floor` is the noise's in the whole band.

    `band` is None if nothing is there. `pulsed` is the band of what comes and goes, if that is
    strong. `steady` (bins,) is the spectrum of what is there throughout, noise included.
    """

    floor: float
    steady: np.ndarray
    band: Band | None = None
    pulsed: Band | None = None


def survey(samples: np.ndarray, spectrogram: Cells, ripple_db: float) -> Survey:
    """Of samples without lines. The receiver is flat within ±`ripple_db`."""
    contrast = 10 ** ((2 * ripple_db + RIPPLE_MARGIN_DB) / 10)
    cells, mean = spectrogram.powers, spectrogram.mean.astype(float)
    total = float(mean.sum()) / len(mean) + TINY
    mean += DEEPEST * total
    plateau, noise_bins = _plateau_and_noise(mean, INDEPENDENT_SHARE * cells.size, contrast)
    floor = max(_floor(cells, noise_bins), DEEPEST * total)
    fm_share = _constant_envelope_share(samples)
    if fm_share > 1 - floor / total + HIDDEN_FM_SHARE:
        return Survey(max(1 - fm_share, DEEPEST) * total, mean, Band(0.0, 1.0))

    noise = np.minimum(np.maximum(mean, floor), floor * contrast).astype(np.float32)
    excess = find_patches(cells, noise, plateau.bins if plateau else None).by_bin
    if plateau:
        excess[plateau.bins] = len(cells) * (mean[plateau.bins] - floor)
    elif not excess.any():
        return Survey(floor, mean)
    band = Band.of_power(np.maximum(excess, 0))

    steady = np.maximum(spectrogram.steady, np.float32(floor))
    pulses = find_patches(cells, steady)
    if pulses.by_frame.max() <= PULSE_SHARE * np.sum(steady - floor):
        return Survey(floor, steady, band)
    return Survey(floor, steady, band, Band.of_power(np.maximum(pulses.by_bin, 0)))


def _plateau_and_noise(
    mean: np.ndarray, cells: float, contrast: float
) -> tuple[Plateau | None, np.ndarray]:
    """The plateau that is no passband, if any; and the numbers of the bins that hold noise."""
    plateau = find_plateau(mean, cells, contrast)
    passband = np.arange(len(mean))
    if plateau and is_passband(plateau, mean):
        passband = plateau.bins
        flattened = np.full(len(mean), median(mean[passband]))
        flattened[passband] = np.maximum(mean[passband], flattened[passband] / contrast**0.5)
        plateau = find_plateau(flattened, cells, contrast)
    if plateau is None:
        return None, passband
    beside = passband[(passband - plateau.bins[0]) % len(mean) >= len(plateau.bins)]
    return plateau, beside if len(beside) else plateau.others


def _floor(cells: np.ndarray, noise_bins: np.ndarray) -> float:
    step = max(len(cells) * len(noise_bins) // FLOOR_CELLS, 1)
    return noise_mean(cells[::step].take(noise_bins, axis=1))


def _constant_envelope_share(samples: np.ndarray) -> float:
    """Of the power, or 0 if chance explains it.

    In noise, even clipped, I² and Q² are independent. If the share s has a constant envelope, their
    correlation is −s² / (4 − 3s²).
    """
    some = samples[:: len(samples) // ENVELOPE_SAMPLES + 1]
    opposed = -_correlation_of_squares(np.ascontiguousarray(some).view(np.float32))
    if opposed <= ENVELOPE_SIGMAS / math.sqrt(len(some)):
        return 0.0
    return math.sqrt(4 * opposed / (1 + 3 * opposed))


@compiled
def _correlation_of_squares(iq: np.ndarray) -> float:
    """Of I² and Q², or 0 if either is constant."""
    count = len(iq) // 2
    i_sum = q_sum = ii_sum = qq_sum = iq_sum = 0.0
    for index in range(count):
        i = np.float64(iq[uint(2 * index)]) ** 2
        q = np.float64(iq[uint(2 * index + 1)]) ** 2
        i_sum += i
        q_sum += q
        ii_sum += i * i
        qq_sum += q * q
        iq_sum += i * q
    spread = (ii_sum - i_sum**2 / count) * (qq_sum - q_sum**2 / count)
    return (iq_sum - i_sum * q_sum / count) / math.sqrt(spread) if spread > 0 else 0.0

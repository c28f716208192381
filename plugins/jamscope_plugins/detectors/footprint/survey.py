"""Whether a window holds a signal, and roughly in which band."""

import math
from typing import NamedTuple

import numpy as np

from jamscope_plugins.detectors.footprint.patches import INDEPENDENT_SHARE, find_patches
from jamscope_plugins.detectors.footprint.plateau import Plateau, find_plateau, is_passband
from jamscope_plugins.spectra.band import Band

RIPPLE_MARGIN_DB = 0.5  # over what the receiver's ripple explains
FLOOR_CELLS = 4096  # are enough to measure the noise to 0.1 dB
DEEPEST = 1e-10  # of the mean power: where a noiseless signal's floor is taken to be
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
    band: Band | None = None
    pulsed: Band | None = None
    steady: np.ndarray | None = None


def survey(samples: np.ndarray, cells: np.ndarray, ripple_db: float) -> Survey:
    """Of samples without lines, and their spectrogram. The receiver is flat within ±`ripple_db`."""
    contrast = 10 ** ((2 * ripple_db + RIPPLE_MARGIN_DB) / 10)
    mean = cells.mean(axis=0).astype(float)
    mean += DEEPEST * mean.mean() + np.finfo(np.float32).tiny
    plateau, noise_bins = _plateau_and_noise(mean, INDEPENDENT_SHARE * cells.size, contrast)
    floor = max(_floor(cells, noise_bins), DEEPEST * mean.mean())
    fm_share = _constant_envelope_share(samples)
    if fm_share > 1 - floor / mean.mean() + HIDDEN_FM_SHARE:
        floor = max(1 - fm_share, DEEPEST) * mean.mean()
        return Survey(floor, Band(0.0, 1.0), steady=mean)

    noise = np.minimum(mean, floor * contrast).astype(np.float32)
    is_signal = find_patches(cells / np.maximum(noise, np.float32(floor)))
    if plateau:
        is_signal[:, plateau.bins] = True
    if not is_signal.any():
        return Survey(floor, steady=mean)
    excess = np.sum(cells - np.minimum(noise, np.float32(floor)), axis=0, where=is_signal)
    band = Band.of_power(np.maximum(excess, 0))

    steady = _steady_spectrum(cells, floor)
    is_pulse = find_patches(cells / steady)
    pulses = np.where(is_pulse, cells - steady, 0)
    if pulses.sum(axis=1).max() <= PULSE_SHARE * np.sum(steady - floor):
        return Survey(floor, band, steady=steady)
    pulsed = Band.of_power(np.maximum(pulses.sum(axis=0), 0))
    return Survey(floor, band, pulsed, steady)


def _plateau_and_noise(
    mean: np.ndarray, cells: float, contrast: float
) -> tuple[Plateau | None, np.ndarray]:
    """The plateau that is no passband, if any; and the numbers of the bins that hold noise."""
    plateau = find_plateau(mean, cells, contrast)
    passband = np.arange(len(mean))
    if plateau and is_passband(plateau, mean):
        passband = plateau.bins
        flattened = np.full(len(mean), np.median(mean[passband]))
        flattened[passband] = np.maximum(mean[passband], flattened[passband] / contrast**0.5)
        plateau = find_plateau(flattened, cells, contrast)
    if plateau is None:
        return None, passband
    beside = np.setdiff1d(passband, plateau.bins)
    return plateau, beside if len(beside) else plateau.others


def _floor(cells: np.ndarray, noise_bins: np.ndarray) -> float:
    """The median of an exponential distribution is ln 2 times its mean."""
    step = max(len(cells) * len(noise_bins) // FLOOR_CELLS, 1)
    return float(np.median(cells[::step, noise_bins])) / math.log(2)


def _steady_spectrum(cells: np.ndarray, floor: float) -> np.ndarray:
    """(bins,): the mean of the quieter half of the frames, and no less than the floor."""
    frame_powers = cells.sum(axis=1)
    quiet = cells[frame_powers <= np.median(frame_powers)].mean(axis=0)
    return np.maximum(quiet, np.float32(floor))


def _constant_envelope_share(samples: np.ndarray) -> float:
    """Of the power, or 0 if chance explains it.

    In noise, even clipped, I² and Q² are independent. If the share s has a constant envelope, their
    correlation is −s² / (4 − 3s²).
    """
    some = samples[:: len(samples) // ENVELOPE_SAMPLES + 1]
    i_change, q_change = (part**2 - np.mean(part**2) for part in (some.real, some.imag))
    scale = math.sqrt(float(np.sum(i_change**2)) * float(np.sum(q_change**2)))
    opposed = -float(np.sum(i_change * q_change))
    if opposed <= ENVELOPE_SIGMAS / math.sqrt(len(some)) * scale:
        return 0.0
    return math.sqrt(4 * opposed / (scale + 3 * opposed))

"""Data augmentation: lists as another receiver might have heard a kindred emitter.

From these a network learns the kind of emitter, and not the particular list. The sizes below are
empirical.
"""

import math
from collections.abc import Iterator, Sequence
from operator import itemgetter

import attrs
import numpy as np

from jamscope.plugin import PulseList
from jamscope_plugins.generators.agile import Agile
from jamscope_plugins.generators.draws import happens
from jamscope_plugins.generators.steady import Fixed
from jamscope_plugins.pulse_features.stacked import PRI, PW, RF
from jamscope_plugins.scenarios.emitter import PRI_ERROR_US, PW_ERROR, RF_ERROR_MHZ
from jamscope_plugins.scenarios.reception import with_spurious

LENGTHS = (32, 32, 48, 64, 96, 128, 128, 128, 256, 512)  # few, so that lists can share batches
# Each is a little over what a receiver is meant to give, and occurs in this share of the crops.
MOST_MISSING, MOST_SPURIOUS, FAULT_SHARE = 0.23, 0.12, 0.65
SCANNING_SHARE, BURST_PULSES = 0.1, (25, 80)  # of the crops come in bursts, as from a turning beam
SHIFT = np.array([[0.03], [0.05], [0.15]])  # the deviations of log RF, log PRI and log width
MOST_ERROR = 1.5  # as a multiple of the simulated receiver's errors
MOST_TOA_ERROR = 0.01  # as a share of the median PRI

COARSE_RF_SHARE = 0.5  # of the receivers have larger errors in RF
MOST_COARSE_RF_ERROR = 0.011  # as a share of the RF
MOST_STEADY_DEVIATION = 0.012  # that such errors may show in a short list
HIDING_RATIO = 0.4  # errors of over this share of its deviation hide a uniform draw's edges
LEAST_ENERGY = 40  # Σ (pattern / error)², under which errors alone often fit a pattern as well
ROUNDED_RF_SHARE, RF_STEP = 0.1, (0.0002, 0.002)  # those that round RF, to such a share of it
# So few pulses cannot tell such errors from agility, so they get only small ones.
FEW_PULSES, MOST_RF_ERROR_OF_FEW = 32, 0.0015
COARSE_TIME_SHARE = 0.1  # of them give whole microseconds, and as many have larger errors in time
MOST_COARSE_TOA_ERROR = 0.004  # as a share of the median PRI
SHORTEST_ROUNDED_PRI_US = 15  # whole microseconds would swamp the modulation of a shorter PRI


def variations(
    lists: Sequence[PulseList], copies: int, rng: np.random.Generator
) -> Iterator[PulseList]:
    """`copies` variations of each list. They come in order of length, and so fill whole batches."""
    drawn_lengths = rng.choice(LENGTHS, (len(lists), copies)).tolist()
    crops = []
    for pulse_list, lengths in zip(lists, drawn_lengths, strict=True):
        for length in lengths:
            crops.append((min(length, len(pulse_list)), pulse_list))
    crops.sort(key=itemgetter(0))
    for length, pulse_list in crops:
        spurious_count = round(_fault(MOST_SPURIOUS, rng) * length)
        crop = _cropped(pulse_list, length - spurious_count, rng)
        rf_error = _coarse_rf_error(crop, rng) if happens(rng, COARSE_RF_SHARE) else 0.0
        if spurious_count:
            crop = with_spurious(crop, spurious_count, rng)
        yield _remeasured(crop, rf_error, rng)


def _cropped(whole: PulseList, length: int, rng: np.random.Generator) -> PulseList:
    """`length` of its pulses. Some crops miss a few or have pauses, if the list is long enough."""
    span = min(math.ceil(length / (1 - _fault(MOST_MISSING, rng))), len(whole))
    bursts = math.ceil(span / rng.integers(*BURST_PULSES)) if happens(rng, SCANNING_SHARE) else 1
    skipped_before = np.sort(rng.integers(len(whole) - span + 1, size=bursts))
    heard = np.sort(rng.permutation(span)[:length])
    return whole.keeping(heard + skipped_before[heard * bursts // span])


def _fault(most: float, rng: np.random.Generator) -> float:
    return rng.uniform(0, most) if happens(rng, FAULT_SHARE) else 0.0


def _remeasured(crop: PulseList, rf_error: float, rng: np.random.Generator) -> PulseList:
    """The list with its RF, PRI and width shifted, and with further errors of measurement."""
    count = len(crop)
    values = crop.values.copy()
    values[: PW + 1] *= np.exp(SHIFT * rng.standard_normal(SHIFT.shape))

    # Each of the three gets no further error half of the time. The intervals lie between
    # count + 1 times of arrival.
    error_sizes = np.maximum(rng.uniform(-MOST_ERROR, MOST_ERROR, (3, 1)), 0)
    rf_errors, toa_errors, pw_errors = error_sizes * rng.standard_normal((3, count + 1))
    median_pri_us = np.sort(values[PRI])[count // 2]
    toa_errors_us = toa_errors * min(PRI_ERROR_US, MOST_TOA_ERROR * median_pri_us)
    if happens(rng, COARSE_TIME_SHARE):
        coarse_error_us = rng.uniform(0, MOST_COARSE_TOA_ERROR) * median_pri_us
        toa_errors_us = coarse_error_us * rng.standard_normal(count + 1)
    values[RF] += RF_ERROR_MHZ * rf_errors[1:]
    values[PRI] = np.abs(values[PRI] + np.diff(toa_errors_us))
    values[PW] *= 1 + PW_ERROR * pw_errors[1:]

    values[RF] *= 1 + rf_error * rng.standard_normal(count)
    if happens(rng, ROUNDED_RF_SHARE):
        step_mhz = rng.uniform(*RF_STEP) * values[RF].min()
        values[RF] = step_mhz * np.rint(values[RF] / step_mhz)
    if happens(rng, COARSE_TIME_SHARE) and median_pri_us > SHORTEST_ROUNDED_PRI_US:
        rounded_toa_us = np.rint(np.cumsum(values[PRI]))
        values[PRI] = np.diff(rounded_toa_us, prepend=0)
    return attrs.evolve(crop, values=values)


def _coarse_rf_error(crop: PulseList, rng: np.random.Generator) -> float:
    """A deviation, as a share of the RF.

    It is 0 where it would make a modulated RF look just like a steady one with errors. The network
    then learns to say `fixed` for what errors alone can explain.
    """
    if len(crop) <= FEW_PULSES:
        return rng.uniform(0, MOST_RF_ERROR_OF_FEW)
    error = rng.uniform(0, MOST_COARSE_RF_ERROR)
    modulation = crop.targets.get("rf_modulation", Agile.name)  # which is the soonest hidden
    deviation = crop.values[RF].std() / crop.values[RF].mean()
    if modulation == Fixed.name or np.hypot(error, deviation) > MOST_STEADY_DEVIATION:
        return error
    if modulation == Agile.name:
        return 0.0 if error > HIDING_RATIO * deviation else error
    return 0.0 if len(crop) * deviation**2 < LEAST_ENERGY * error**2 else error

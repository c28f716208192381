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
from jamscope_plugins.scenarios.emitter import PRI, PRI_ERROR_US, PW, PW_ERROR, RF, RF_ERROR_MHZ

LENGTHS = (32, 48, 64, 96, 128, 128, 256, 512)  # few, so that lists can share batches
MOST_MISSING = 0.13  # a little over the 10% of missed pulses that a list may have
SHIFT = np.array([[0.03], [0.05], [0.15]])  # the deviations of log RF, log PRI and log width
MOST_ERROR = 1.5  # as a multiple of the simulated receiver's errors
MOST_TOA_ERROR = 0.005  # as a share of the shortest PRI, so that no interval turns negative

COARSE_SHARE = 0.15  # of the receivers are coarse in RF, and as many give whole microseconds
MOST_COARSE_RF_ERROR = 0.002  # as a share of the RF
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
        crop = _cropped(pulse_list, length, rng)
        yield _remeasured(crop, rng)


def _cropped(whole: PulseList, length: int, rng: np.random.Generator) -> PulseList:
    """`length` of its pulses. Half of the crops miss some, where the list has enough to spare."""
    missing = max(rng.uniform(-MOST_MISSING, MOST_MISSING), 0)
    span = min(math.ceil(length / (1 - missing)), len(whole))
    first = rng.integers(len(whole) - span + 1)
    heard = np.sort(rng.permutation(span)[:length])
    return whole.keeping(first + heard)


def _remeasured(crop: PulseList, rng: np.random.Generator) -> PulseList:
    """The list with its RF, PRI and width shifted, and with further errors of measurement."""
    count = len(crop)
    values = crop.values.copy()
    values[: PW + 1] *= np.exp(SHIFT * rng.standard_normal(SHIFT.shape))

    # Each of the three gets no further error half of the time. The intervals lie between
    # count + 1 times of arrival.
    error_sizes = np.maximum(rng.uniform(-MOST_ERROR, MOST_ERROR, (3, 1)), 0)
    rf_errors, toa_errors, pw_errors = error_sizes * rng.standard_normal((3, count + 1))
    toa_error_us = min(PRI_ERROR_US, MOST_TOA_ERROR * values[PRI].min())
    values[RF] += RF_ERROR_MHZ * rf_errors[1:]
    values[PRI] += toa_error_us * np.diff(toa_errors)
    values[PW] *= 1 + PW_ERROR * pw_errors[1:]

    if rng.random() < COARSE_SHARE:
        relative_error = rng.uniform(0, MOST_COARSE_RF_ERROR)
        values[RF] *= 1 + relative_error * rng.standard_normal(count)
    if rng.random() < COARSE_SHARE and values[PRI].min() > SHORTEST_ROUNDED_PRI_US:
        rounded_toa_us = np.rint(np.cumsum(values[PRI]))
        values[PRI] = np.diff(rounded_toa_us, prepend=0)
    return attrs.evolve(crop, values=values)

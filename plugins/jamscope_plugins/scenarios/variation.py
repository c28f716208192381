"""Lists as another receiver might have heard a kindred emitter. A network learns the kind from them, not the list."""

import math
from collections.abc import Iterator, Sequence

import attrs
import numpy as np

from jamscope.plugin import PulseList
from jamscope_plugins.scenarios.emitter import PRI_ERROR_US, PW_ERROR, RF_ERROR_MHZ

LENGTHS = (32, 48, 64, 96, 128, 128, 256, 512)  # few, so that lists can share batches
MOST_MISSING = 0.13
COARSE = 0.15  # the share of receivers that err by up to 0.2% in RF, and of those that give whole microseconds
SHIFT = np.array([[0.03], [0.05], [0.15]])  # the deviations of log RF, log PRI and log width


def variations(lists: Sequence[PulseList], copies: int, rng: np.random.Generator) -> Iterator[PulseList]:
    wanted = rng.choice(LENGTHS, (len(lists), copies))
    sized = [(min(length, len(each)), each) for each, row in zip(lists, wanted.tolist(), strict=True) for length in row]
    for length, each in sorted(sized, key=lambda pair: pair[0]):
        yield _remeasured(_cropped(each, length, rng), rng)


def _cropped(whole: PulseList, length: int, rng: np.random.Generator) -> PulseList:
    """Half of the crops miss some pulses, where the list has enough to spare."""
    span = min(math.ceil(length / (1 - max(rng.uniform(-MOST_MISSING, MOST_MISSING), 0))), len(whole))
    return whole.keeping(rng.integers(len(whole) - span + 1) + np.sort(rng.permutation(span)[:length]))


def _remeasured(crop: PulseList, rng: np.random.Generator) -> PulseList:
    values, count = crop.values.copy(), len(crop)
    values[:3] *= np.exp(SHIFT * rng.standard_normal((3, 1)))
    rf, toa, pw = np.maximum(rng.uniform(-1.5, 1.5, (3, 1)), 0) * rng.standard_normal((3, count + 1))
    values[0] += RF_ERROR_MHZ * rf[1:]
    values[1] += min(PRI_ERROR_US, 0.005 * values[1].min()) * np.diff(toa)
    values[2] *= 1 + PW_ERROR * pw[1:]
    if rng.random() < COARSE:
        values[0] *= 1 + rng.uniform(0, 0.002) * rng.standard_normal(count)
    if rng.random() < COARSE and values[1].min() > 15:
        values[1] = np.diff(np.rint(np.cumsum(values[1])), prepend=0)
    return attrs.evolve(crop, values=values)

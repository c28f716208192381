"""Which emissions come from one jammer, and which the receiver has made of a stronger one."""

from collections.abc import Sequence
from math import log10, sqrt

import attrs
import numpy as np

from jamscope_plugins.detectors.cfar.bands import BRIDGED
from jamscope_plugins.detectors.cfar.bins import BINS, MIRRORED, TINY
from jamscope_plugins.detectors.cfar.emission import Emission
from jamscope_plugins.detectors.cfar.lines import Line
from jamscope_plugins.spectra.circular import widened

IMAGE_DB = 17  # an unbalanced mixer's mirror image is at least so far down
MIRRORED_SHARE = 0.7  # of an image's power lies in the mirrored band of its source
# Two bands come and go together, or in turn, if their powers correlate by more than this. Over the
# frames of one window, those of separate jammers scatter by about 0.15.
DEPENDENT = 0.45
ON_AND_OFF = 0.5  # the least deviation of a band's power over its mean, if it comes and goes
PULSING = 0.85  # the same, for more than noise in two bins or more can give, which is 1/√2
# Bands in turn are on together for under this share of the time that chance would give them, and
# one of them is on for over this share of the window.
MOST_OVERLAP, LEAST_BUSY = 0.5, 0.5
HARMONIC_RATIO = 4  # a band that follows one so many times stronger is its product
SIDE_LOBE_DB = 12  # a band that touches one so much stronger is its side lobe; a sinc's has 16
SIDE_LOBE_GAP = 0.3  # of the main lobe's width; so much of the null between them may be noise
MAIN_SHARE = 0.1  # of a band's highest bin; the lower ones add more noise than signal to its power
# A band is on from far under its peak, since a passband may be 18 dB high, but clear of the noise:
# at so many times the power that this share of its frames stay under.
ON_SHARE = 0.01
OVER_NOISE, NOISE_QUANTILE = 5, 0.05


def without_line_products(lines: Sequence[Line], range_db: float) -> list[Line]:
    """The lines must be strongest first."""
    kept: list[Line] = []
    for line in lines:
        is_image = any(
            abs(line.frequency + source.frequency) * BINS < 1
            and _under_db(line.power, source.power) > IMAGE_DB
            for source in kept
        )
        if not is_image and _under_db(line.power, lines[0].power) < range_db:
            kept.append(line)
    return kept


def without_products(emissions: Sequence[Emission], range_db: float) -> list[Emission]:
    """Strongest first."""
    ordered = sorted(emissions, key=lambda emission: -emission.power)
    kept: list[Emission] = []
    for emission in ordered:
        is_image = any(_is_image(emission, source) for source in kept)
        if not is_image and _under_db(emission.power, ordered[0].power) < range_db:
            kept.append(emission)
    return kept


def joined(emissions: Sequence[Emission], cells: np.ndarray) -> list[Emission]:
    """Bands that take turns, as hops do, become one. `cells` is the power (frames, short bins).

    So do twins, which lie apart and come and go together. An overloaded receiver makes those, and
    the stronger alone shows what the jammer sent.
    """
    left = _with_side_lobes_joined(emissions)
    envelopes = [_envelope(emission, cells) for emission in left]
    are_tied = _ties(envelopes)
    for index in range(len(left) - 1, 0, -1):
        own, stronger = envelopes[index], envelopes[:index]
        if not _varies(own):
            continue
        correlations = [_correlation(own, envelope) for envelope in stronger]
        host = int(np.argmax(np.abs(correlations)))
        rises_with_host = correlations[host] > DEPENDENT
        is_product = rises_with_host and left[index].power * HARMONIC_RATIO < left[host].power
        both_pulse = _varies(own, PULSING) and _varies(stronger[host], PULSING)
        is_part = are_tied[index] or (both_pulse and _touch(left[index], left[host]))
        if is_part and not is_product:
            left[host] = _merged(left[host], left[index], rises_with_host)
            envelopes[host] = envelopes[host] + own
        if is_part or is_product:
            del left[index], envelopes[index]
    return left


def _merged(host: Emission, part: Emission, rises_with_host: bool) -> Emission:
    is_twin = rises_with_host and not _touch(part, host, BRIDGED)
    core = (host.core or host) if is_twin else None
    return attrs.evolve(host + part, core=core)


def _with_side_lobes_joined(emissions: Sequence[Emission]) -> list[Emission]:
    """Strongest first."""
    mains: list[Emission] = []
    for own in sorted(emissions, key=lambda emission: -emission.power):
        for index, main in enumerate(mains):
            gap = max(round(SIDE_LOBE_GAP * np.count_nonzero(main.bins)), BRIDGED)
            if _under_db(own.power, main.power) > SIDE_LOBE_DB and _touch(own, main, gap):
                mains[index] = main + own
                break
        else:
            mains.append(own)
    return mains


def _touch(first: Emission, second: Emission, gap: int = 0) -> bool:
    """Whether at most `gap` bins lie between them."""
    return bool((widened(first.bins, gap + 1) & second.bins).any())


def _varies(envelope: np.ndarray, least: float = ON_AND_OFF) -> bool:
    mean = envelope.sum() / len(envelope)
    return bool(_deviation(envelope - mean) > least * mean)


def _ties(envelopes: Sequence[np.ndarray]) -> list[bool]:
    """Whether each is tied to the others that vary. A passband makes the hops' levels unlike."""
    scaled = [envelope / (envelope.max() + TINY) * _varies(envelope) for envelope in envelopes]
    together = np.sum(scaled, axis=0)
    return [_is_tied(own, together - part) for own, part in zip(envelopes, scaled, strict=True)]


def _is_tied(own: np.ndarray, others: np.ndarray) -> bool:
    """It rises with the others, or falls as they rise, or they take turns to fill the time."""
    if abs(_correlation(own, others)) > DEPENDENT:
        return True
    is_on, are_on = _is_on(own), _is_on(others)
    chance_overlap = np.count_nonzero(is_on) * np.count_nonzero(are_on) / len(own)
    take_turns = np.count_nonzero(is_on & are_on) < MOST_OVERLAP * chance_overlap
    fill_the_time = np.count_nonzero(is_on | are_on) > LEAST_BUSY * len(own)
    return bool(take_turns and fill_the_time)


def _is_on(envelope: np.ndarray) -> np.ndarray:
    ordered = np.sort(envelope)
    noise = ordered[int(NOISE_QUANTILE * len(ordered))]
    return np.asarray(envelope > max(ON_SHARE * ordered[-1], OVER_NOISE * noise))


def _envelope(emission: Emission, cells: np.ndarray) -> np.ndarray:
    """Its power in each frame, from the bins that hold most of it."""
    step = BINS // cells.shape[1]
    centred = emission.outline[np.arange(BINS) - step // 2]
    outline = centred.reshape(-1, step).max(axis=1)
    return np.asarray(cells[:, outline >= MAIN_SHARE * outline.max()].sum(axis=1))


def _correlation(first: np.ndarray, second: np.ndarray) -> float:
    count = len(first)
    first = first - first.sum() / count
    second = second - second.sum() / count
    covariance = float((first * second).sum()) / count
    return covariance / (_deviation(first) * _deviation(second) + TINY)


def _deviation(centred: np.ndarray) -> float:
    return sqrt(np.square(centred).sum() / len(centred))


def _is_image(emission: Emission, source: Emission) -> bool:
    if _under_db(emission.power, source.power) <= IMAGE_DB:
        return False
    mirrored = emission.density[source.bins[MIRRORED]].sum()
    return bool(mirrored > MIRRORED_SHARE * emission.density.sum())


def _under_db(power: float, stronger: float) -> float:
    return 10 * log10((stronger + TINY) / (power + TINY))

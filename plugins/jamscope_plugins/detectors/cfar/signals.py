"""From emissions to signals, in hertz and in dB over the noise."""

from collections.abc import Sequence

import numpy as np

from jamscope.plugin import Carrier, Signal, Window
from jamscope_plugins.detectors.cfar.bands import runs_of
from jamscope_plugins.detectors.cfar.bins import BINS, CENTRE, ratio_db
from jamscope_plugins.detectors.cfar.emission import Emission

EDGE_DEPTH_DB = 20  # under its peak, a signal's band ends
PRODUCTS_DB = 2  # a converter's products are spread out, so they lie this far under its range
# Of the rate, to each side of a carrier. It leaves under −30 dB of that, and a wider notch would
# break a sweep into hops.
NOTCH = 1 / BINS
LEVEL_DECIMALS = 2  # of a dB; far finer than one window can measure


def as_signals(
    emissions: Sequence[Emission],
    window: Window,
    noise: float,
    range_db: float,
    is_normal: np.ndarray,
) -> list[Signal]:
    """`noise` is a share of the window's power, and `range_db` is the converter's.

    `is_normal` (bins,) marks a baseline's signals, which are left out of the others' cuts.
    """

    def hz(share: float) -> float:
        return float(share * window.rate + window.middle)

    def level_db(power: float) -> float:
        return round(ratio_db(power, noise), LEVEL_DECIMALS)

    depth_db = min(EDGE_DEPTH_DB, range_db + PRODUCTS_DB)
    signals = []
    for own in emissions:
        low, high = own.edges(depth_db)
        carriers = [Carrier(hz(line.frequency), level_db(line.power)) for line in own.carriers]
        bands = _bands_of_others(own, emissions, is_normal)
        others = [(hz(start), hz(stop)) for start, stop in bands]
        core = own.core.edges(depth_db) if own.core else None
        signal = Signal(
            low_hz=hz(low),
            high_hz=hz(high),
            level_db=level_db(own.power),
            margin_db=ratio_db(own.margin),
            carriers=tuple(carriers),
            others=tuple(others),
            core=(hz(core[0]), hz(core[1])) if core else None,
        )
        signals.append(signal)
    return signals


def _bands_of_others(
    own: Emission, emissions: Sequence[Emission], is_normal: np.ndarray
) -> list[tuple[float, float]]:
    """In shares of the rate. A carrier is left out even of a band that it lies in."""
    others = [other for other in emissions if other is not own]
    is_other = is_normal & ~own.bins
    for other in others:
        is_other |= other.bins & ~own.bins
    bands = [(_lower_edge(first), _lower_edge(stop)) for first, stop in runs_of(is_other)]
    inside = [line for other in others for line in other.lines if own.bins[line.peak_bin]]
    return bands + [(line.frequency - NOTCH, line.frequency + NOTCH) for line in inside]


def _lower_edge(index: int) -> float:
    return (index - CENTRE - 0.5) / BINS

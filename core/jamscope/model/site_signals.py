"""A site's own signals: gathering them from its baseline, and knowing them again."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

import attrs

from jamscope.types.baseline import Baseline
from jamscope.types.signal import Carrier, Signal, level_of

BASELINE = "baseline"  # the source of a verdict that is clear but for the site's own signals
LEVEL_MARGIN_DB = 3.0  # over the baseline's highest: twice the power is a second emitter
LEVEL_STEP_DB = 10  # signals are joined only within one such step
EDGE_SHARE = 0.1  # of a band's width, by which its edges wander from window to window
DRIFT_BINS = 2  # of a window's spectrum: the half-width of a carrier under the Hann taper


def joined(signals: Iterable[Signal], bin_hz: float) -> tuple[Signal, ...]:
    """One signal for those alike whose bands overlap, at their widest and strongest."""
    kinds = defaultdict[tuple[object, ...], list[Signal]](list)
    for signal in signals:
        # Carriers keep their own levels. A faint, wide signal must not get a strong one's.
        level_step = None if signal.carriers else (signal.level_db or 0) // LEVEL_STEP_DB
        kinds[signal.label, signal.nearest, level_step].append(signal)
    groups: list[list[Signal]] = []
    for alike in kinds.values():
        reach = None
        for signal in sorted(alike, key=_band):
            low, high = _band(signal)
            if reach is None or low > reach:
                groups.append([])
                reach = high
            groups[-1].append(signal)
            reach = max(reach, high)
    return tuple(sorted((_union(group, bin_hz) for group in groups), key=_band))


def new_signals(signals: Sequence[Signal], baseline: Baseline) -> list[tuple[int, Signal]]:
    """Those that are not the site's own, strongest first, each after its index in `signals`."""
    parts = [(index, _new_part(signal, baseline)) for index, signal in enumerate(signals)]
    new = [(index, part) for index, part in parts if part]
    return sorted(new, key=lambda pair: level_of(pair[1]), reverse=True)


def bin_width(baseline: Baseline) -> float:
    """In hertz."""
    low, high = baseline.timeline.band if baseline.timeline else (0, 0)
    return (high - low) / len(baseline.spectrum)


def _union(group: list[Signal], bin_hz: float) -> Signal:
    carriers: dict[int, Carrier] = {}  # the strongest in each bin
    for signal in group:
        for carrier in signal.carriers:
            key = round(carrier.hz / bin_hz)
            if key not in carriers or carrier.level_db > carriers[key].level_db:
                carriers[key] = carrier
    low = min(_band(signal)[0] for signal in group)
    high = max(_band(signal)[1] for signal in group)
    return Signal(
        low_hz=low if math.isfinite(low) else None,
        high_hz=high if math.isfinite(high) else None,
        level_db=max(group, key=level_of).level_db,
        carriers=tuple(sorted(carriers.values())),
        label=group[0].label,
        nearest=group[0].nearest,
    )


def _new_part(signal: Signal, baseline: Baseline) -> Signal | None:
    drift_hz = DRIFT_BINS * bin_width(baseline)
    own_carriers: list[Carrier] = []
    for own in baseline.signals:
        if signal.label != own.label and signal.nearest != own.nearest:
            continue
        if signal.carriers and own.carriers:
            own_carriers += own.carriers
        elif lies_within(signal, own, drift_hz):
            return None
    return without_carriers(signal, own_carriers, drift_hz)


def without_carriers(signal: Signal, own: list[Carrier], drift_hz: float) -> Signal | None:
    """None if it has carriers, and all of them are among the site's `own`."""
    new = [carrier for carrier in signal.carriers if not _is_among(carrier, own, drift_hz)]
    if len(new) == len(signal.carriers):
        return signal
    return _with_only(signal, new) if new else None


def lies_within(signal: Signal, own: Signal, drift_hz: float) -> bool:
    low, high = _band(signal)
    own_low, own_high = _band(own)
    slack = max(EDGE_SHARE * (own_high - own_low), drift_hz)
    is_inside = own_low - slack <= low and high <= own_high + slack
    return is_inside and level_of(signal) <= level_of(own) + LEVEL_MARGIN_DB


def _is_among(carrier: Carrier, own_carriers: list[Carrier], drift_hz: float) -> bool:
    return any(
        abs(carrier.hz - own.hz) <= drift_hz and carrier.level_db <= own.level_db + LEVEL_MARGIN_DB
        for own in own_carriers
    )


def _with_only(signal: Signal, carriers: list[Carrier]) -> Signal:
    """Each edge of the band moves in as far as the outermost carrier on its side."""
    before = [carrier.hz for carrier in signal.carriers]
    after = [carrier.hz for carrier in carriers]
    power = sum(10 ** (carrier.level_db / 10) for carrier in carriers)
    signal = attrs.evolve(signal, carriers=tuple(carriers), level_db=10 * math.log10(power))
    if signal.low_hz is None or signal.high_hz is None:
        return signal
    low_hz = signal.low_hz + min(after) - min(before)
    high_hz = signal.high_hz + max(after) - max(before)
    return attrs.evolve(signal, low_hz=low_hz, high_hz=high_hz)


def _band(signal: Signal) -> tuple[float, float]:
    """A signal without one may be anywhere."""
    if signal.low_hz is None or signal.high_hz is None:
        return -math.inf, math.inf
    return signal.low_hz, signal.high_hz

"""A signal's band and pulses, measured finely in a cut of the band that a survey gave."""

from typing import NamedTuple

import numpy as np

from jamscope_plugins.detectors.footprint.bursts import (
    SILENT,
    are_alike,
    find_bursts,
    find_long_bursts,
    group_into_pulses,
)
from jamscope_plugins.detectors.footprint.survey import PULSE_SHARE, Survey
from jamscope_plugins.kernels.fourier import fft, next_fast_len
from jamscope_plugins.spectra.band import Band, Baseband
from jamscope_plugins.spectra.framing import power
from jamscope_plugins.spectra.order import median

CUT_ROOM = 1.3  # the cut's band over the survey's
FEWEST_SAMPLES = 128  # of the cut
LONGEST_PULSE_S = 300e-6  # with a repeater's lag and resends, or a few targets
LONGEST_BURST_S = 195e-6  # without a break: a little less than a window's margin
# A window's edge may fall between two slices of a pulse. So a pulse may be cut if it is nearer to
# an edge than so many times its length, and than the longest gap between slices.
GUARD_LENGTHS, GUARD_S = 4, 40e-6
TOUCHING = 3  # samples of the cut: a pulse that is no further from an edge is surely cut
WEAK_SHARE = 0.55  # of the most energy: a pulse with less is a scrap, or the echo beside a reply
STEADY_RATIO = 1 / (1 + PULSE_SHARE)  # off to on, for bursts that add too little to count
FEWEST_TO_WHITEN = 2000  # samples of the cut: with fewer, the steady spectrum is mostly chance
WHITENING_FLOOR = 0.4  # of the mean: so that FM's rare swings into an empty band make no pulses


class Outline(NamedTuple):
    """The signal's `band` and `energy`, and its `pulses` (n, 2), in samples. A steady one has none.

    The pulse to draw is the last of them that is whole, or else the strongest. That is `main`.
    A steady signal that begins or ends in the window has the samples of its `visit`.
    `off_on_ratio` is the power between the pulses, over that within them.
    """

    band: Band
    energy: float
    pulses: np.ndarray
    main: int = 0
    is_whole: bool = True
    visit: range | None = None
    off_on_ratio: float | None = None


def outline(
    samples: np.ndarray, found: Survey, rough: Band, rate: float, own: range, carried: float
) -> Outline:
    """Of samples whose carriers, of the power `carried`, have been taken out.

    Pulses outside their `own` part are left out.
    """
    baseband = Baseband.of(samples, rough.widened(CUT_ROOM, FEWEST_SAMPLES / len(samples)))
    step = 1 / baseband.band.width  # samples for each of the cut's
    cut = baseband.samples()
    noise = found.floor * baseband.band.width
    envelope = power(cut)
    own_part = slice(round(own.start / step), round(own.stop / step))
    energy = (float(envelope[own_part].sum()) - noise * len(cut[own_part])) * step

    bursts, whitened = _bursts_in(cut, envelope, noise, baseband, found)
    off_on_ratio = _off_on_ratio(bursts, envelope, noise, carried)
    if off_on_ratio >= STEADY_RATIO:
        bursts = bursts[:0]
    if visit := _long_burst(bursts, len(cut), LONGEST_BURST_S * rate / step):
        first = max(round(visit.start * step), own.start)
        stop = min(round(visit.stop * step), own.stop)
        if (stop - first) / step >= FEWEST_SAMPLES:
            band = _band_of([cut[visit.start : visit.stop]], noise, baseband.band)
            return Outline(band, energy, bursts[:0], visit=range(first, stop))
    pulses = group_into_pulses(bursts, whitened, LONGEST_PULSE_S * rate / step)
    pulses = pulses[(pulses[:, 1] * step > own.start) & (pulses[:, 0] * step < own.stop)]
    if not len(pulses):
        band = _band_of([cut[own_part]], noise, baseband.band)
        if found.pulsed and found.band:
            band = Band.holding([band, found.pulsed])
        return Outline(band, energy, pulses)

    main, is_whole = _main_pulse(pulses, envelope, GUARD_S * rate / step)
    shown = [pulses[main]]
    if are_alike(whitened, pulses[0], pulses[main]):  # as they are, unless the radar is agile
        shown.append(pulses[0])
    band = _band_of([cut[start:stop] for start, stop in shown], noise, baseband.band)
    in_samples = np.rint(pulses * step).astype(int)
    in_samples[pulses[:, 0] <= TOUCHING, 0] = 0
    in_samples[pulses[:, 1] >= len(cut) - TOUCHING, 1] = len(samples)
    return Outline(band, energy, in_samples, main, is_whole, off_on_ratio=off_on_ratio)


def _bursts_in(
    cut: np.ndarray, envelope: np.ndarray, noise: float, baseband: Baseband, found: Survey
) -> tuple[np.ndarray, np.ndarray]:
    """The bursts, and the samples that showed them: the `cut`, or a whitened one."""
    bursts = find_long_bursts(envelope, noise)
    if len(bursts):
        return bursts, cut
    if len(cut) < FEWEST_TO_WHITEN:
        return find_bursts(envelope), cut
    whitened = baseband.samples(_whitening(baseband, found))
    bursts = find_bursts(power(whitened))
    # The filter rings for a frame where the window's ends cut a strong, steady signal off.
    frame = len(found.steady) * baseband.band.width
    lie_at_ends = (bursts[:, 1] <= frame) | (bursts[:, 0] >= len(cut) - frame)
    if len(bursts) and lie_at_ends.all() and median(envelope) > SILENT * noise:
        bursts = bursts[:0]
    return bursts, whitened


def _long_burst(bursts: np.ndarray, length: int, longest: float) -> range | None:
    """One that runs to an edge of the `length` samples, and is too long to be a pulse."""
    for start, stop in bursts.tolist():
        reaches_edge = start <= TOUCHING or stop >= length - TOUCHING
        if reaches_edge and stop - start > longest:
            return range(start, stop)
    return None


def _off_on_ratio(bursts: np.ndarray, envelope: np.ndarray, noise: float, carried: float) -> float:
    """Of the signal alone: without the `noise`, and with the carriers' power put back."""
    on_count = int(np.diff(bursts).sum())
    if not on_count:
        return 1.0
    on_energy = _energies(bursts, envelope).sum()
    off_level = (envelope.sum(dtype=float) - on_energy) / (len(envelope) - on_count)
    rise = on_energy / on_count - off_level
    steady = max(off_level - noise + carried, 0)
    return float(steady / (steady + rise)) if rise > 0 else 1.0


def _energies(spans: np.ndarray, envelope: np.ndarray) -> np.ndarray:
    return np.array([envelope[start:stop].sum(dtype=float) for start, stop in spans])


def _whitening(baseband: Baseband, found: Survey) -> np.ndarray:
    """Gains that turn a steady signal down, so that pulses beside it show."""
    steady = baseband.at_its_bins(found.steady)
    return np.asarray(1 / np.sqrt(steady / steady.mean() + np.float32(WHITENING_FLOOR)))


def _main_pulse(pulses: np.ndarray, envelope: np.ndarray, guard: float) -> tuple[int, bool]:
    """Its number, and whether it is surely whole."""
    starts, stops = pulses.T
    lengths = stops - starts
    clearances = np.minimum(starts, len(envelope) - stops)
    is_clear = clearances > np.minimum(GUARD_LENGTHS * lengths, guard)
    energies = _energies(pulses, envelope)
    # In a pull-off's first pulse, the two copies may add in phase and have twice the energy.
    usual = energies[1:].max() if len(energies) > 2 else energies.max()
    is_whole = is_clear & (energies >= WEAK_SHARE * usual)
    if is_whole.any():
        return int(np.flatnonzero(is_whole)[-1]), True
    return int(energies.argmax()), False


def _band_of(parts: list[np.ndarray], noise: float, cut_band: Band) -> Band:
    """From parts of a cut, whose `noise` has this power."""
    size = next_fast_len(max(map(len, parts)))
    excess = sum(power(fft(part, size)) - noise * len(part) for part in parts)
    within = Band.of_power(np.asarray(excess), wraps=cut_band.width == 1)
    centre = cut_band.centre + within.centre * cut_band.width
    half = within.width * cut_band.width / 2
    return Band.between(centre - half, centre + half)

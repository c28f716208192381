"""Following the receiver's background, to find the noise that one window takes for a part of it."""

import math

import attrs
import numpy as np

from jamscope.plugin import NOISE_FLOOR, Timeline, Verdict
from jamscope_plugins.spectra.order import quantile
from jamscope_plugins.trackers.floor import AVERAGED, STEP_DB, WOBBLE_DB
from jamscope_plugins.trackers.visits.rise import Rise, find_rise
from jamscope_plugins.trackers.visits.sighting import NARROWBAND, Sighting

# Automatic gain with a time constant of 10 ms has come back from a 40 dB jammer in this time.
SETTLING_S = 0.15
DRIFT_S = 5.0  # the time constant with which the reference follows, once it is that old
CONFIRMING = 3  # steady windows make a reference, and so many are evidence of a rise
STEP_WINDOWS = 2  # may hold a step itself, which looks like a pulse
EVIDENCE = 2.1  # of each window with a rise, so that `CONFIRMING` of them start an event
BASELINE_WINDOWS = 1 << 20  # a baseline counts as so many, so that it is followed only slowly
GAIN_QUANTILE = 0.3  # of the bands; a signal can only raise one, but a few read low by chance
SAME_CARRIERS_DB = 3  # twice the power is another carrier, or another gain


@attrs.define
class Reference:
    """The mean `spectrum` of so many `windows`, from sample `start` up to `end`.

    They held steady carriers of the power `carriers_db`, which is −∞ for none.
    """

    spectrum: np.ndarray
    carriers_db: float
    start: int
    end: int
    windows: int = 1
    is_baseline: bool = False

    @property
    def floor_db(self) -> float:
        return 10 * math.log10(self.spectrum.mean())

    @property
    def is_clear(self) -> bool:
        return self.carriers_db == -math.inf

    def holds(self, carriers_db: float) -> bool:
        return _are_alike(self.carriers_db, carriers_db)

    def follow(self, spectrum: np.ndarray, span: range, most_windows: float) -> None:
        self.windows += 1
        self.end = span.stop
        self.spectrum = self.spectrum + (spectrum - self.spectrum) / min(self.windows, most_windows)


@attrs.define
class BackgroundFollower:
    """It compares like with like: clear windows, or those under the same steady carriers."""

    timeline: Timeline
    _references: dict[bool, Reference] = attrs.field(factory=dict)  # by whether they are clear
    _lower: Reference | None = None  # the latest windows, while they lie under their reference
    _raised: Reference | None = None  # over which the whole floor stood in the last window
    _carriers_db: float | None = None  # in the last window; None for any other signal
    _calm_since: float = -math.inf  # the sample at which the signals last changed
    _first_signal: int | None = None

    @property
    def _clearest(self) -> Reference | None:
        return self._references.get(True) or self._references.get(False)

    @property
    def noise(self) -> np.ndarray | None:
        """The receiver's own power spectrum (bands,), once some windows have shown it."""
        reference = self._clearest
        return reference.spectrum if reference else None

    def floor_error_db(self, verdict: Verdict) -> float:
        """By how much the window's floor reads too high, because its signals hide the noise.

        The noise is as it was before they came, but for the gain. Steady carriers show how that has
        changed. Without any, it can only have fallen, as far as the bands that have fallen most.
        """
        reference = self._clearest
        if reference is None or reference.windows < CONFIRMING or verdict.floor_db is None:
            return 0.0
        carriers_db = _carriers_db(verdict)
        if not verdict.signals or not (reference.is_clear or reference.holds(carriers_db)):
            return 0.0
        if reference.is_clear:
            ratios = (_spectrum(verdict) / reference.spectrum)[self._free_bands(verdict)]
            gain_db = min(10 * math.log10(quantile(ratios, GAIN_QUANTILE)), 0)
        else:
            gain_db = carriers_db - reference.carriers_db
        return verdict.floor_db - reference.floor_db - gain_db

    def update(self, verdict: Verdict) -> list[Sighting]:
        """Of a rise in this window, or of one that shows now by having ended."""
        span = verdict.span
        is_comparable = all(signal.carriers for signal in verdict.signals)
        carriers_db = _carriers_db(verdict) if is_comparable else None
        self._note_changes(carriers_db, span)
        if carriers_db is None or verdict.floor_db is None:
            return []
        spectrum = _spectrum(verdict)
        is_clear = not verdict.signals
        if not self._references:
            self._start_from_known(verdict)

        now = Reference(spectrum, carriers_db, span.start, span.stop)
        reference = self._reference_for(now, is_clear)
        if reference is None:
            if self._is_settled(self._calm_since, span.start):
                self._references[is_clear] = now
            return []
        if reference.windows >= CONFIRMING and (rise := find_rise(reference.spectrum, spectrum)):
            self._lower = None
            self._raised = reference if rise.is_whole else None
            return [self._sighting(rise, span)]
        if reference.windows >= CONFIRMING and _is_lower(spectrum, reference.spectrum):
            return self._while_lower(now, is_clear)
        self._lower = None
        self._follow_steady(reference, now, is_clear)
        return []

    def _reference_for(self, now: Reference, is_clear: bool) -> Reference | None:
        """One that held the same carriers."""
        reference = self._references.get(is_clear)
        raised, self._raised = self._raised, None
        if reference and reference.holds(now.carriers_db):
            return reference
        if raised and _is_whole_rise(raised.spectrum, now.spectrum):
            # Such a rise shows that the gain is fixed, so carriers that come or go change nothing.
            self._references[is_clear] = attrs.evolve(raised, carriers_db=now.carriers_db)
            return self._references[is_clear]
        return None

    def _follow_steady(self, reference: Reference, now: Reference, is_clear: bool) -> None:
        is_young = not (reference.is_baseline or self._is_settled(reference.start, now.start))
        if is_young and abs(now.floor_db - reference.floor_db) > WOBBLE_DB / 2:
            if self._is_settled(self._calm_since, now.start):
                now.windows = min(reference.windows + 1, CONFIRMING)  # a step must still show
                self._references[is_clear] = now  # the gain is still settling
        else:
            span = range(now.start, now.end)
            most_windows = max(DRIFT_S * self.timeline.rate / len(span), AVERAGED)
            reference.follow(now.spectrum, span, most_windows)

    def finish(self) -> list[Sighting]:
        """A fall that the recording's end cut short counts, unless it follows a signal."""
        lower = self._lower
        if lower is None or lower.windows < CONFIRMING:
            return []
        window = (lower.end - lower.start) / lower.windows
        if lower.start - self._references[lower.is_clear].end > STEP_WINDOWS * window:
            return []
        return self._raised_before(lower, lower.is_clear)

    def _start_from_known(self, verdict: Verdict) -> None:
        """From a baseline's noise, or else from what a monitor measured before it was restarted."""
        background, start = verdict.background, verdict.span.start
        if background is None:
            return
        is_baseline = background.normal_db is not None
        known_db = background.normal_db if is_baseline else background.earlier_db
        if known_db is not None:
            spectrum = 10 ** (known_db / 10)
            reference = Reference(spectrum, -math.inf, start, start, BASELINE_WINDOWS, is_baseline)
            self._references[True] = reference

    def _free_bands(self, verdict: Verdict) -> np.ndarray:
        """A mask of those without a signal, where the noise shows; or of all, if none is."""
        edges_hz = np.linspace(*self.timeline.band, len(_spectrum(verdict)) + 1)
        is_free = np.ones(len(edges_hz) - 1, bool)
        for signal in verdict.signals:
            if signal.low_hz is not None and signal.high_hz is not None:
                is_free &= (edges_hz[1:] < signal.low_hz) | (edges_hz[:-1] > signal.high_hz)
        return is_free | ~is_free.any()

    def _note_changes(self, carriers_db: float | None, span: range) -> None:
        last, self._carriers_db = self._carriers_db, carriers_db
        is_first = self._calm_since == -math.inf and not self._references
        if carriers_db is not None and (is_first or _are_alike(last, carriers_db)):
            return
        if carriers_db is not None and last is None:
            return  # the window before has marked the change
        self._lower = None
        gap = span.start - self._calm_since
        self._calm_since = span.stop
        if self._first_signal is None:
            self._first_signal = span.start
        # Bursts hold automatic gain down between them, and may have done so from the start.
        clear = self._references.get(True)
        ends_short_pause = last == -math.inf and not self._is_settled(0, gap)
        if clear is None or clear.is_baseline or not ends_short_pause:
            return
        if 0 <= self._first_signal - clear.start < 2 * gap:
            del self._references[True]

    def _while_lower(self, now: Reference, is_clear: bool) -> list[Sighting]:
        lower = self._lower
        if lower is None or abs(now.floor_db - lower.floor_db) > WOBBLE_DB:
            self._lower = now
            return []
        lower.follow(now.spectrum, range(now.start, now.end), math.inf)
        if not self._is_settled(lower.start, now.end):
            return []
        return self._raised_before(lower, is_clear)

    def _raised_before(self, lower: Reference, is_clear: bool) -> list[Sighting]:
        """A fall with no rise before it shows that the noise was there when the watch began."""
        earlier, self._references[is_clear] = self._references[is_clear], lower
        self._lower = None
        rise = find_rise(lower.spectrum, earlier.spectrum)
        if rise is None or earlier.is_baseline or earlier.end == earlier.start:
            return []
        sighting = self._sighting(rise, range(earlier.start, earlier.end))
        return [attrs.evolve(sighting, evidence=CONFIRMING * EVIDENCE)]

    def _is_settled(self, since: float, sample: float) -> bool:
        return sample - since >= SETTLING_S * self.timeline.rate

    def _sighting(self, rise: Rise, span: range) -> Sighting:
        edges_hz = np.linspace(*self.timeline.band, len(rise.bands) + 1)
        risen = np.flatnonzero(rise.bands)
        label = NOISE_FLOOR if rise.is_whole else NARROWBAND
        return Sighting(
            span=span,
            label=label,
            nearest=label,
            low_hz=float(edges_hz[risen[0]]),
            high_hz=float(edges_hz[risen[-1] + 1]),
            level_db=rise.level_db,
            evidence=EVIDENCE,
        )


def _are_alike(first_db: float | None, second_db: float) -> bool:
    return first_db is not None and (
        first_db == second_db or abs(first_db - second_db) < SAME_CARRIERS_DB
    )


def _is_whole_rise(before: np.ndarray, after: np.ndarray) -> bool:
    rise = find_rise(before, after)
    return rise is not None and rise.is_whole


def _is_lower(spectrum: np.ndarray, reference: np.ndarray) -> bool:
    has_fallen = spectrum.sum() < reference.sum() * 10 ** (-STEP_DB / 2 / 10)
    return bool(has_fallen or find_rise(spectrum, reference))


def _carriers_db(verdict: Verdict) -> float:
    """The power of its carriers, in the file's units."""
    levels_db = [carrier.level_db for signal in verdict.signals for carrier in signal.carriers]
    if not levels_db or verdict.floor_db is None:
        return -math.inf
    return 10 * math.log10(sum(10 ** (level_db / 10) for level_db in levels_db)) + verdict.floor_db


def _spectrum(verdict: Verdict) -> np.ndarray:
    """A detector that gives only the floor gives a spectrum of one band."""
    levels_db = verdict.background.spectrum_db if verdict.background else [verdict.floor_db]
    return 10 ** (np.array(levels_db, float) / 10)

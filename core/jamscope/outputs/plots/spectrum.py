"""An event's spectrum, against that of the receiver without it."""

import bisect
from collections.abc import Iterable, Iterator

import attrs
import numpy as np

from jamscope.outputs.plots.frames import bin_frequencies, decibels, frame_spectra, span_around
from jamscope.outputs.plots.zoom import View, spectrum_span
from jamscope.types.baseline import Baseline
from jamscope.types.errors import JamscopeError
from jamscope.types.event import Event
from jamscope.types.iq_recording import IQRecording

POINTS = 128  # at least so many bins lie across the chart, and at most twice as many
BAND_ROOM = 4  # the chart's band over the event's, so that the noise on either side shows
NARROWEST = 1 / 4  # of the recorded band
MOST_FRAMES = 509  # a prime, so that they do not fall on the same phases of a few sweeps
QUIET_FRAMES, FEWEST_QUIET_SAMPLES = 128, 1024  # the mean of 128 is good to about 0.4 dB
GUARD_S = 0.5  # a signal fades in before it is found, so keep this far from events if there is room
CONSTANT_SHARE = 0.95  # an event that lasts for so much of a recording is in its background
# A change of gain is measured beside the event, if so much of the recorded band is free. It counts
# if it is over three times the spread of one window's spectrum.
LEAST_FREE_SHARE, LEAST_DROP_DB = 0.1, 2.0


@attrs.frozen
class Comparison:
    """Spectra in dB at `frequencies` from the centre. The background was taken at `quiet` samples.

    It has been lowered by `drop_db`, as far as the noise beside the event lies under it. That is
    None where the event leaves too little of the band free to tell.
    """

    frequencies: np.ndarray
    event_db: np.ndarray
    background_db: np.ndarray | None = None
    quiet: range | None = None
    drop_db: float | None = None


class Backgrounds:
    """The parts of a recording that no event covers, but for events that last throughout."""

    def __init__(
        self, recording: IQRecording, events: Iterable[Event], baseline: Baseline | None
    ) -> None:
        self._recording = recording
        self._baseline = baseline
        self.has_constant_events = False
        self._gaps: dict[float | None, list[range]] = {}  # by the centre frequency
        for gap in self._between(events):
            for part in self._parts_between_retunes(gap):
                centre = recording.timeline.centre_at(part.start)
                self._gaps.setdefault(centre, []).append(part)

    def compare(self, event: Event, view: View) -> Comparison:
        recording = self._recording
        bottom, top = recording.timeline.band
        low, high = event.band() or (bottom, top)
        band_hz = np.clip(BAND_ROOM * (high - low), NARROWEST * (top - bottom), top - bottom)
        bins = 1 << int(np.ceil(np.log2(POINTS * recording.rate / band_hz)))
        frequencies = bin_frequencies(recording, bins)

        span = spectrum_span(event, view, recording)
        event_db = _mean_spectrum_db(recording, span, bins)
        if event_db is None:
            raise JamscopeError(f"{recording.name} has a gap at sample {span.start:,}")
        quiet = self._quiet_near(event, QUIET_FRAMES * bins // 2)
        background_db = _mean_spectrum_db(recording, quiet, bins) if quiet else None
        if background_db is None:
            quiet = None
            if self._baseline:
                background_db = _baseline_db(self._baseline, frequencies, (bottom, top))

        drop_db = None
        is_recorded = frequencies >= bottom
        is_free = is_recorded & ((frequencies < low) | (frequencies > high))
        if background_db is not None and is_free.sum() >= LEAST_FREE_SHARE * is_recorded.sum():
            drop_db = float(np.median((background_db - event_db)[is_free]))
            drop_db = drop_db if drop_db >= LEAST_DROP_DB else 0
            background_db = background_db - drop_db

        first = np.clip((low + high - band_hz) / 2, bottom, top - band_hz)
        is_shown = (first <= frequencies) & (frequencies <= first + band_hz)
        if background_db is not None:
            background_db = background_db[is_shown]
        return Comparison(frequencies[is_shown], event_db[is_shown], background_db, quiet, drop_db)

    def _is_constant(self, event: Event) -> bool:
        return event.length >= CONSTANT_SHARE * len(self._recording)

    def _between(self, events: Iterable[Event]) -> Iterator[range]:
        reached = 0
        for event in events:
            if self._is_constant(event):
                self.has_constant_events = True
                continue
            yield range(reached, event.start)
            reached = max(reached, event.end)
        yield range(reached, len(self._recording))

    def _parts_between_retunes(self, gap: range) -> Iterator[range]:
        stretches = self._recording.stretches
        first = bisect.bisect_right(stretches, gap.start, key=lambda stretch: stretch.stop)
        last = bisect.bisect_left(stretches, gap.stop, key=lambda stretch: stretch.start)
        for stretch in stretches[first:last]:
            part = range(max(gap.start, stretch.start), min(gap.stop, stretch.stop))
            if len(part) >= FEWEST_QUIET_SAMPLES:
                yield part

    def _quiet_near(self, event: Event, length: int) -> range | None:
        """From the longer of the two gaps on either side of it, at the same tuning."""
        gaps = self._gaps.get(self._recording.timeline.centre_at(event.start))
        if not gaps or self._is_constant(event):
            return None
        following = bisect.bisect_left(gaps, event.start, key=lambda gap: gap.start)
        gap = max(gaps[max(following - 1, 0) : following + 1], key=len)
        guard = min(len(gap) // 4, round(GUARD_S * self._recording.rate))
        return span_around(event.start, length, range(gap.start + guard, gap.stop - guard))


def _mean_spectrum_db(recording: IQRecording, span: range, bins: int) -> np.ndarray | None:
    """Welch's estimate (bins,), or None if the span is all a gap."""
    frame = min(bins, len(span))
    count = min(2 * len(span) // frame - 1, MOST_FRAMES)
    starts = np.linspace(span.start, span.stop - frame, count).round().astype(np.int64)
    spectra = frame_spectra(recording, starts, frame, bins)
    measured = spectra[spectra.any(axis=1)]
    return decibels(measured.mean(axis=0)) if len(measured) else None


def _baseline_db(
    baseline: Baseline, frequencies: np.ndarray, band: tuple[float, float]
) -> np.ndarray:
    """Its mean over each bin at the `frequencies`, as the rise of its running sum."""
    own_edges, own_step = np.linspace(*band, len(baseline.spectrum) + 1, retstep=True)
    running = np.concatenate([[0], np.cumsum(baseline.spectrum, dtype=float)])
    step = frequencies[1] - frequencies[0]
    edges = np.append(frequencies, frequencies[-1] + step) - step / 2
    own_edges -= own_step / 2
    edges = np.clip(edges, own_edges[0], own_edges[-1])
    own_bins = np.maximum(np.diff(edges) / own_step, 1e-9)  # none, below a real recording's band
    return decibels(np.diff(np.interp(edges, own_edges, running)) / own_bins)

"""From a track to its event."""

from collections.abc import Sequence

import attrs
import numpy as np

from jamscope.plugin import NOISE_FLOOR, UNKNOWN, Event
from jamscope_plugins.timing import rhythm
from jamscope_plugins.trackers.visits.naming import label_of
from jamscope_plugins.trackers.visits.sighting import TONE
from jamscope_plugins.trackers.visits.track import Track
from jamscope_plugins.trackers.votes import usual_parts

ROLL_OFF_SHARE = 0.04  # of the band; a filter hides a signal that much before its edge
STOPBAND_DB = 10  # under the noise's median; ripple and tilt give far less


def event_of(track: Track, noise: np.ndarray | None, most_rejected: float) -> Event:
    """`noise` (bands,) is the receiver's own power spectrum, if that is known."""
    rate = track.timeline.rate
    span = range(track.start, track.end)
    most_voted = track.most_voted
    label = label_of(track, most_rejected)
    measured = rhythm.measure(label, track.timings.in_order, rate)
    if (measured.period_s or 0) > track.unbroken_s:  # it may be the rhythm of the skips
        measured = measured._replace(period_s=None)
    low_hz, high_hz = track.main_band
    series = track.levels.series(span, track.window)
    peak, peak_db = track.levels.peak, track.levels.peak_db
    for sample, level_db in series:  # that of several carriers is higher than any one's
        if peak_db is None or level_db > peak_db:
            peak, peak_db = sample, level_db
    return Event(
        start=track.samples.start,
        end=track.samples.stop,
        label=label,
        nearest=track.nearest if label == UNKNOWN else label,
        parts=usual_parts(track.parts_votes, track.votes[most_voted]),
        low_hz=low_hz,
        high_hz=high_hz,
        level_db=track.levels.mean_db(track.unmasked),
        peak_db=peak_db,
        peak=peak,
        levels=series,
        period_s=measured.period_s,
        width_s=measured.width_s,
        sweep_hz_per_s=measured.sweep_hz_per_s,
        beyond_band=_is_beyond_band(track, label, measured, noise),
        votes=dict(track.votes),
        example=track.clearest[most_voted].samples[: track.window],
        carriers=tuple(sorted(track.carriers)) if label == TONE else (),
        track=track.number,
    )


def with_parts_beside(event: Event, tracks: Sequence[Track]) -> Event:
    """An ongoing one, with the tracks that will join it side by side when they end."""
    edges_hz = [edge for track in tracks for edge in track.main_band] + list(event.band() or ())
    carriers = [carrier for track in tracks for carrier in track.carriers if event.carriers]
    all_carriers = tuple(sorted([*event.carriers, *carriers]))
    return attrs.evolve(event, low_hz=min(edges_hz), high_hz=max(edges_hz), carriers=all_carriers)


def _is_beyond_band(
    track: Track, label: str, measured: rhythm.Rhythm, noise: np.ndarray | None
) -> bool:
    if label in (TONE, NOISE_FLOOR):
        return label == NOISE_FLOOR
    low_hz, high_hz = track.main_band
    lowest_hz, highest_hz = _passband(track.timeline.band, noise)
    if min(low_hz - lowest_hz, highest_hz - high_hz) < ROLL_OFF_SHARE * track.band_hz:
        return True
    # A triangle rises for half of its period, so this is the least that a sweep covers.
    swept_hz = abs(measured.sweep_hz_per_s or 0) * (measured.period_s or 0) / 2
    return swept_hz > track.band_hz


def _passband(band: tuple[float, float], noise: np.ndarray | None) -> tuple[float, float]:
    """The recorded band, without the ends in which the receiver's filter has cut the noise off."""
    if noise is None:
        return band
    edges_hz = np.linspace(*band, len(noise) + 1)
    passed = np.flatnonzero(noise >= np.median(noise) * 10 ** (-STOPBAND_DB / 10))
    return edges_hz[passed[0]], edges_hz[passed[-1] + 1]

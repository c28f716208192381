"""From a track to its event."""

from collections import Counter

from jamscope.plugin import NOISE_FLOOR, UNKNOWN, Event
from jamscope_plugins.timing import rhythm
from jamscope_plugins.trackers.visits.sighting import TONE
from jamscope_plugins.trackers.visits.track import GLIDE_SHARE, Track

EDGE_SHARE = 0.04  # of the band; a receiver's roll-off hides a signal that much before the edge
LEAST_TONE_SHARE = 0.05  # of the windows of a carrier that moves slowly
SEVERAL_CARRIERS = 0.5  # a tone has several if so many of its windows have a second one


def event_of(track: Track) -> Event:
    rate = track.timeline.rate
    span = range(track.start, track.end)
    timings = track.timings
    most_voted = _majority(track.votes)
    label = _label_by_motion(track) or most_voted
    measured = rhythm.measure(label, timings, rate)
    low_hz, high_hz = track.main_band
    series = track.levels.series(span, track.window)
    peak, peak_db = track.levels.peak, track.levels.peak_db
    for sample, level_db in series:  # that of several carriers is higher than any one's
        if peak_db is None or level_db > peak_db:
            peak, peak_db = sample, level_db
    return Event(
        start=track.start,
        end=track.end,
        label=label,
        nearest=track.nearest if label == UNKNOWN else label,
        parts=_parts(track, most_voted),
        low_hz=low_hz,
        high_hz=high_hz,
        level_db=track.levels.mean_db(span),
        peak_db=peak_db,
        peak=peak,
        levels=series,
        period_s=measured.period_s,
        width_s=measured.width_s,
        sweep_hz_per_s=measured.sweep_hz_per_s,
        beyond_band=_is_beyond_band(track, label, (low_hz, high_hz), measured),
        votes=dict(track.votes),
        example=track.clearest[most_voted].span[: track.window],
    )


def _label_by_motion(track: Track) -> str | None:
    """A slow sweep or hopper is a tone in many windows, and a pulse where it enters the band."""
    votes = track.votes
    if _majority(votes) not in (TONE, "pulsed", UNKNOWN):
        return None
    low_hz, high_hz = track.main_band
    has_room = high_hz - low_hz > GLIDE_SHARE * track.band_hz
    if votes[TONE] < LEAST_TONE_SHARE * votes.total() or not has_room:
        return None
    if track.side_windows > SEVERAL_CARRIERS * track.windows:
        return None
    return rhythm.motion(track.timings, track.timeline.rate)


def _is_beyond_band(
    track: Track, label: str, band: tuple[float, float], measured: rhythm.Rhythm
) -> bool:
    if label in (TONE, NOISE_FLOOR):
        return label == NOISE_FLOOR
    lowest_hz, highest_hz = track.timeline.band
    if min(band[0] - lowest_hz, highest_hz - band[1]) < EDGE_SHARE * track.band_hz:
        return True
    # A triangle rises for half of its period, so this is the least that a sweep covers.
    swept_hz = abs(measured.sweep_hz_per_s or 0) * (measured.period_s or 0) / 2
    return swept_hz > track.band_hz


def _parts(track: Track, label: str) -> tuple[str, ...]:
    """Those of half or more of the windows that have the label."""
    named = [(parts, count) for parts, count in track.parts_votes.most_common() if parts]
    return named[0][0] if named and 2 * named[0][1] >= track.votes[label] else ()


def _majority(votes: Counter[str]) -> str:
    """Of a tie, the one that came first."""
    return max(votes, key=votes.__getitem__)

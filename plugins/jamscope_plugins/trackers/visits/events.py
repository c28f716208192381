"""From a track to its event."""

from collections import Counter

from jamscope.plugin import NOISE_FLOOR, UNKNOWN, Event
from jamscope_plugins.timing import rhythm
from jamscope_plugins.trackers.visits.sighting import PULSED, SWEEP, TONE
from jamscope_plugins.trackers.visits.track import GLIDE_SHARE, Track

EDGE_SHARE = 0.04  # of the band; a receiver's roll-off hides a signal that much before the edge
# A slow sweep or hopper is named in at least this share of its windows. In the others it is a pulse
# that enters the band, or unknown for moving faster than a tone and slower than a sweep.
LEAST_CARRIER_SHARE = 0.05
LEAST_CENTRED_SHARE = 0.15  # of its windows; a carrier on the centre is a tone in so many
SEVERAL_CARRIERS = 0.5  # a tone has several if so many of its windows have a second one


def event_of(track: Track) -> Event:
    rate = track.timeline.rate
    span = range(track.start, track.end)
    most_voted = _majority(track.votes)
    label = _label(track)
    measured = rhythm.measure(label, track.timings.in_order, rate)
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


def _label(track: Track) -> str:
    """That of most of its windows, unless it is a carrier that does what no window shows."""
    votes = track.votes
    most_voted = _majority(votes)
    if most_voted not in (TONE, PULSED, UNKNOWN):
        return most_voted
    carrier_votes = votes[TONE] + (votes[SWEEP] if most_voted == UNKNOWN else 0)
    is_carrier = carrier_votes >= LEAST_CARRIER_SHARE * votes.total()
    low_hz, high_hz = track.main_band
    is_wide = high_hz - low_hz > GLIDE_SHARE * track.band_hz
    if is_carrier and is_wide and (motion := _motion(track)):
        return motion
    if most_voted != TONE:
        return TONE if _is_carrier_on_centre(track) else most_voted
    is_modulated = track.flutter.is_modulation(track.window / track.timeline.rate)
    return UNKNOWN if is_modulated else TONE


def _is_carrier_on_centre(track: Track) -> bool:
    """It turns so slowly that coarse or clipped samples show it as steps, which are no tone."""
    reach_hz = GLIDE_SHARE * track.band_hz
    low_hz, high_hz = track.main_band
    if track.nearest == TONE and max(-low_hz, high_hz) < reach_hz:
        return True
    if track.votes[TONE] < LEAST_CENTRED_SHARE * track.votes.total():
        return False
    clearest = track.clearest[TONE]
    return max(-clearest.low_hz, clearest.high_hz) < reach_hz


def _motion(track: Track) -> str | None:
    if track.side_windows > SEVERAL_CARRIERS * track.windows and not track.has_glided:
        return None  # the trace of several carriers jumps between them, as a hopper's does
    return rhythm.motion(track.timings.in_order, track.timeline.rate)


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

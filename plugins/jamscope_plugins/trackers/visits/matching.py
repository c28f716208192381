"""Which track each of a window's sightings continues."""

from collections.abc import Sequence

from jamscope_plugins.trackers.visits.sighting import SWEEP, TONE, Sighting
from jamscope_plugins.trackers.visits.track import (
    GLIDE_SHARE,
    LONGEST_DWELL_S,
    SOLID_WINDOWS,
    Track,
)

JUMP_FIT, INSIDE_FIT = 0.5, 0.25  # only their order counts: both come after any overlap
HOP_WINDOWS = 4  # so many may lie between two rests, under the label of the hop itself


def match(sightings: Sequence[Sighting], tracks: Sequence[Track]) -> dict[int, Track]:
    """By the sighting's index. No track takes two, and the best fits are paired first."""
    labels = {sighting.label for sighting in sightings}
    now = sightings[0].span.start
    missed = [track for track in tracks if track.end == now and track.label not in labels]
    fits = [
        (fit, index, track)
        for index, sighting in enumerate(sightings)
        for track in tracks
        if track.label == sighting.label and (fit := _fit(sighting, track)) > 0
        if not _is_mislabelled(sighting, track, missed)
    ]
    matches: dict[int, Track] = {}
    for _, index, track in sorted(fits, key=lambda entry: -entry[0]):
        if index not in matches and track not in matches.values():
            matches[index] = track
    return matches


def _fit(sighting: Sighting, track: Track) -> float:
    """Over 1 where it meets the track's last band; between 0 and 1 where it may still be its."""
    last = track.last
    reach_hz = GLIDE_SHARE * track.band_hz / 2
    overlap_hz = min(sighting.high_hz, last.high_hz) - max(sighting.low_hz, last.low_hz) + reach_hz
    both_hz = max(sighting.high_hz, last.high_hz) - min(sighting.low_hz, last.low_hz) + reach_hz
    if _has_left(sighting, track) or _has_paused(sighting, track):
        return 0
    if overlap_hz > 0:
        return 1 + overlap_hz / both_hz
    if track.is_jump(sighting):
        return JUMP_FIT if _may_have_jumped(sighting, track) else 0
    is_inside = sighting.low_hz <= track.high_hz and track.low_hz <= sighting.high_hz
    return INSIDE_FIT if is_inside else 0


def _is_mislabelled(sighting: Sighting, track: Track, missed: Sequence[Track]) -> bool:
    """It lies where another signal was just now, which has come since the track was last seen."""
    if sighting.label == TONE or track.windows <= HOP_WINDOWS:
        return False  # a slow sweep or hopper changes its label as it goes
    return any(
        other.start >= track.end
        and other.windows > 1
        and sighting.low_hz <= other.high_hz
        and other.low_hz <= sighting.high_hz
        for other in missed
    )


def _has_left(sighting: Sighting, track: Track) -> bool:
    """The window in which one jammer follows another may hold both bands, and lead a track over."""
    if sighting.label == TONE or track.windows < SOLID_WINDOWS:
        return False
    low_hz, high_hz = track.main_band
    reach_hz = GLIDE_SHARE * track.band_hz / 2
    return sighting.low_hz > high_hz + reach_hz or sighting.high_hz < low_hz - reach_hz


def _has_paused(sighting: Sighting, track: Track) -> bool:
    """A steady sweep that comes back may be another. If its period is the same, it joins later."""
    is_pause = sighting.span.start - track.end > HOP_WINDOWS * track.window
    is_steady_sweep = track.label == SWEEP and track.is_solid
    return is_pause and is_steady_sweep and track.timings.recent_period_s is not None


def _may_have_jumped(sighting: Sighting, track: Track) -> bool:
    """A slow hopper hops, and a slow sweep flies back or comes back into the band."""
    rested_s = (track.end - track.landing.span.start) / track.timeline.rate
    follows_at_once = sighting.span.start - track.end <= HOP_WINDOWS * track.window
    is_brief = rested_s <= LONGEST_DWELL_S + 2 * track.window / track.timeline.rate
    return track.has_glided or (is_brief and (follows_at_once or track.is_moving))

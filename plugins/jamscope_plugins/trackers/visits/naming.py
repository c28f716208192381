"""A track's label, from its windows' and from what its carrier does over time."""

from jamscope.plugin import UNKNOWN
from jamscope_plugins.timing import rhythm
from jamscope_plugins.trackers.visits.doubt import is_in_doubt
from jamscope_plugins.trackers.visits.sighting import HOPPER, PRN, PULSED, SWEEP, TONE
from jamscope_plugins.trackers.visits.track import GLIDE_SHARE, Track

# A slow sweep or hopper is named in at least this share of its windows. In the others it is a pulse
# that enters the band, or unknown for moving faster than a tone and slower than a sweep.
LEAST_CARRIER_SHARE = 0.05
LEAST_CENTRED_SHARE = 0.15  # of its windows; a carrier on the centre is a tone in so many


def label_of(track: Track, most_rejected: float) -> str:
    """That of most of its windows, unless they show together what none does alone."""
    votes = track.votes
    most_voted = track.most_voted
    if most_voted in (HOPPER, PRN) and _is_sweep_in_noise(track):
        return SWEEP
    if most_voted not in (TONE, PULSED, UNKNOWN):
        return UNKNOWN if is_in_doubt(track, most_rejected) else most_voted
    carrier_votes = votes[TONE] + (votes[SWEEP] if most_voted == UNKNOWN else 0)
    is_carrier = carrier_votes >= LEAST_CARRIER_SHARE * votes.total()
    low_hz, high_hz = track.main_band
    is_wide = high_hz - low_hz > GLIDE_SHARE * track.band_hz
    if is_carrier and is_wide and (motion := _motion(track)):
        return motion
    if most_voted != TONE:
        return TONE if _is_carrier_on_centre(track) else most_voted
    is_modulated = track.flutter.is_modulation(track.window / track.timeline.rate)
    return UNKNOWN if is_modulated or is_in_doubt(track, most_rejected) else TONE


def _is_sweep_in_noise(track: Track) -> bool:
    """The fragments of its ramps look like hops or chips. Strong signals of other kinds repeat."""
    timings = track.timings.in_order
    is_weak = not track.strong_votes.total()
    return bool(rhythm.ramps(timings) or (is_weak and rhythm.repeats(timings)))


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
    if track.has_several_carriers and not track.has_glided:
        return None  # the trace of several carriers jumps between them, as a hopper's does
    timings, rate = track.timings.in_order, track.timeline.rate
    motion = rhythm.motion(timings, rate)
    if motion == HOPPER and track.most_voted == UNKNOWN and not rhythm.shows_dwell(timings, rate):
        return None  # the trace of anything may jump
    return motion

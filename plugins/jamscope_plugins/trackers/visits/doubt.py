"""Whether a track is only like its label.

One window of a new signal often passes for the nearest known type. Many windows do not: the decider
rejects far more of them than it does of that type's, or the type's rhythm is missing.
"""

from jamscope.plugin import UNKNOWN
from jamscope_plugins.timing import rhythm
from jamscope_plugins.trackers.visits.sighting import HOPPER, NARROWBAND, PRN, TONE
from jamscope_plugins.trackers.visits.track import Track

FEWEST_REJECTED = 5  # windows; a signal's first and last, and a change of gain, give as many
FEWEST_HOPPING = 12  # windows, in which a hopper has shown its dwell
# Of a hopper's windows. With more tones it is slow, and has too few hops to be sure of a dwell.
MOST_RESTING_SHARE = 0.05


def is_in_doubt(track: Track, most_rejected: float) -> bool:
    """`most_rejected` is the share of a known type's strong windows that may be unknown.

    Sweeps, pulses and several carriers vary so much that their rejected windows say nothing.
    """
    label = track.most_voted
    if label == HOPPER:
        return _lacks_dwell(track)
    if not _is_often_rejected(track, most_rejected):
        return False
    if label == TONE:
        return _is_lone_carrier(track)
    return label in (NARROWBAND, PRN)


def _is_often_rejected(track: Track, most_rejected: float) -> bool:
    rejected = track.strong_votes[UNKNOWN]
    return rejected >= FEWEST_REJECTED and rejected > most_rejected * track.strong_votes.total()


def _lacks_dwell(track: Track) -> bool:
    is_slow = track.votes[TONE] > MOST_RESTING_SHARE * track.votes.total()
    if is_slow or track.strong_votes[HOPPER] < FEWEST_HOPPING:
        return False
    return not rhythm.shows_dwell(track.timings.in_order, track.timeline.rate)


def _is_lone_carrier(track: Track) -> bool:
    """And not on the centre, where it beats with the receiver's offset."""
    return track.clearest[TONE].power_db is not None and not track.has_several_carriers

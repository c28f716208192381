"""Whether two tracks are one emitter's.

A decider gives a few of a jammer's windows another label, and a detector now and then splits one
signal in two. Both start tracks of their own. So two tracks are one emitter's if they share a band
and take turns, or if one is only ever seen with the other and is its part or its product.
"""

import enum

from jamscope.plugin import NOISE_FLOOR
from jamscope_plugins.trackers.visits.centre import TURN_S
from jamscope_plugins.trackers.visits.sighting import PULSED, SWEEP, TONE
from jamscope_plugins.trackers.visits.track import (
    GLIDE_SHARE,
    LONGEST_DWELL_S,
    SOLID_WINDOWS,
    Track,
)

STUMBLE = 2  # windows; a jammer's first or last, which holds only a part of it, looks like a pulse
BESIDE = 3  # windows, within which two things follow each other or happen at once
# One tone's carriers are first and last seen within so many windows, or this share of its time.
TOGETHER_WINDOWS, TOGETHER_SHARE = 8, 0.02
STEADY_RUN = 4  # windows; the mean length of a steady signal's runs is at least this
BESIDE_SHARE = 0.5  # of the runs of mislabelled windows touch the others of their signal
FLICKER_DUTY = 0.6  # a track that is seen for less of its time comes and goes
FAINT_DB = 2  # a carrier that is first seen under this has risen out of the noise
SAME_BAND = 0.7  # of a band lies within that of another track of the same signal
SMALL_SHARE = 0.2  # of a track's windows; for fewer, a slow sweep's last turn looks like a tone
CLIPPING_DB = 30  # pulses so far under another signal are the converter's clicks as it clips
SAME_PERIOD = 0.05  # two jammers may differ by a tenth, and one is measured to a fiftieth
PRODUCT_DB = 5  # a track so far under another, and only ever with it, may be the receiver's product


class Relation(enum.Enum):
    SEPARATE = enum.auto()
    IN_TURN = enum.auto()  # the same signal, in other windows
    SIDE_BY_SIDE = enum.auto()  # carriers of one tone, or parts of one signal
    FRAGMENT = enum.auto()  # a piece or a product of the larger, which adds nothing


def relation(smaller: Track, larger: Track) -> Relation:
    """`smaller` has no more windows than `larger`."""
    # The window in which one gives way to the other may hold both.
    by_chance = max(smaller.turns[larger], SOLID_WINDOWS)
    if smaller.together[larger] >= min(smaller.windows / 2, by_chance):
        return _of_simultaneous(smaller, larger)
    if not (_bands_meet(smaller, larger) and _take_turns(smaller, larger)):
        return Relation.SEPARATE
    # The window that holds a step in the floor, or hides a carrier, has a level of its own.
    is_other = larger.label == NOISE_FLOOR or larger.masked_windows >= smaller.windows
    return Relation.FRAGMENT if is_other and smaller.nearest != larger.nearest else Relation.IN_TURN


def may_prove_one(later: Track, earlier: Track) -> bool:
    """Whether they share a band and have not been seen side by side, so that they may yet join."""
    is_apart = later.together[earlier] >= SOLID_WINDOWS or _hides(later, earlier)
    return not is_apart and _is_within(later, earlier)


def band_likeness(first: Track, second: Track) -> float:
    """The overlap of their main bands, as a share of what both cover."""
    lows_hz, highs_hz = zip(first.main_band, second.main_band, strict=True)
    return _overlap_hz(first, second) / float(max(highs_hz) - min(lows_hz))


def _of_simultaneous(smaller: Track, larger: Track) -> Relation:
    if smaller.nearest == larger.nearest == TONE and _come_and_go_together(smaller, larger):
        return Relation.SIDE_BY_SIDE
    if smaller.label == larger.label and _is_within(smaller, larger):
        return Relation.SIDE_BY_SIDE
    return Relation.FRAGMENT if _is_fragment(smaller, larger) else Relation.SEPARATE


def _is_fragment(smaller: Track, larger: Track) -> bool:
    under_db = (larger.levels.peak_db or 0) - (smaller.levels.peak_db or 0)
    bands_meet = _bands_meet(smaller, larger)
    if smaller.label == PULSED and smaller.windows > STUMBLE and not bands_meet:
        return under_db > CLIPPING_DB  # sparse pulses come and go by their nature
    is_ever_alone = smaller.windows - smaller.together[larger] >= SOLID_WINDOWS
    if is_ever_alone and larger.duty >= FLICKER_DUTY and _overlap_hz(smaller, larger) < 0:
        return False  # a product is only there with its source
    is_weak = under_db > PRODUCT_DB
    is_one_rest = smaller.end - smaller.start <= LONGEST_DWELL_S * smaller.timeline.rate
    if is_weak and larger.is_moving and is_one_rest:
        return True  # the product of one hop
    flickers = smaller.duty < FLICKER_DUTY * min(larger.duty, 1)
    is_brief = smaller.windows <= STUMBLE or _is_small_part(smaller, larger)
    return (flickers or is_brief) and (is_weak or bands_meet or smaller.label == larger.label)


def _is_small_part(smaller: Track, larger: Track) -> bool:
    return smaller.windows < min(SOLID_WINDOWS, SMALL_SHARE * larger.windows)


def _come_and_go_together(smaller: Track, larger: Track) -> bool:
    tolerance = max(TOGETHER_WINDOWS * larger.window, TOGETHER_SHARE * (larger.end - larger.start))
    if any(track.low_hz <= 0 <= track.high_hz for track in (smaller, larger)):
        tolerance += TURN_S * larger.timeline.rate  # a carrier on the centre shows only as it turns
    if max(abs(smaller.start - larger.start), abs(smaller.end - larger.end)) <= tolerance:
        return True
    return all((track.first.level_db or 0) < FAINT_DB for track in (smaller, larger))


def _is_within(smaller: Track, larger: Track) -> bool:
    """Whether most of the narrower one's band is the other's too."""
    narrower_hz = min(high_hz - low_hz for low_hz, high_hz in (smaller.main_band, larger.main_band))
    is_one_moving = smaller.is_moving != larger.is_moving  # a slow sweep passes over a spur
    return _overlap_hz(smaller, larger) > SAME_BAND * narrower_hz and not is_one_moving


def _overlap_hz(first: Track, second: Track) -> float:
    """Of their main bands; negative if those lie apart."""
    lows_hz, highs_hz = zip(first.main_band, second.main_band, strict=True)
    return float(min(highs_hz) - max(lows_hz))


def _bands_meet(first: Track, second: Track) -> bool:
    """Odd windows count too, unless both tracks are solid."""
    reach_hz = GLIDE_SHARE * first.band_hz
    first_low, first_high = first.main_band
    second_low, second_high = second.main_band
    if not (first.is_solid and second.is_solid) or first.is_moving or second.is_moving:
        first_low, first_high = min(first_low, first.low_hz), max(first_high, first.high_hz)
        second_low, second_high = min(second_low, second.low_hz), max(second_high, second.high_hz)
    return first_low <= second_high + reach_hz and second_low <= first_high + reach_hz


def _take_turns(smaller: Track, larger: Track) -> bool:
    gap = max(smaller.start - larger.end, larger.start - smaller.end) / larger.window
    is_alike = smaller.nearest == larger.nearest
    if smaller.label == larger.label != TONE:
        return gap < 0 or not _differ_in_period(smaller, larger)
    if _hides(smaller, larger) or _hides(larger, smaller):
        return False
    if smaller.windows > STUMBLE and _is_fading(smaller, larger):
        return True
    if not is_alike and _keep_apart(smaller, larger):
        return False
    if smaller.is_moving or larger.is_moving:
        return gap <= BESIDE or min(smaller.duty, larger.duty) < FLICKER_DUTY or is_alike
    if gap < 0:
        return is_alike or not smaller.is_solid
    if smaller.windows <= STUMBLE:
        return gap <= BESIDE or larger.duty < FLICKER_DUTY
    return (is_alike or _is_small_part(smaller, larger)) and gap <= STUMBLE


def _hides(wider: Track, carrier: Track) -> bool:
    """A steady carrier is missed under a jammer, which does not make them take turns."""
    is_jammer = wider.nearest != TONE and wider.windows >= SOLID_WINDOWS and _is_steady(wider)
    is_carrier = carrier.most_voted == TONE and not carrier.is_moving
    return is_jammer and is_carrier and carrier.masked_windows >= SOLID_WINDOWS


def _is_steady(track: Track) -> bool:
    return track.windows >= STEADY_RUN * track.runs


def _is_fading(smaller: Track, larger: Track) -> bool:
    """So near the detector's threshold, a signal takes any label."""
    return smaller.is_faint and _is_within(smaller, larger)


def _keep_apart(smaller: Track, larger: Track) -> bool:
    """A steady signal's mislabelled windows lie beside its others, and not off by themselves."""
    is_steady = _is_steady(smaller) or _is_steady(larger)
    is_beside = smaller.turns[larger] >= BESIDE_SHARE * smaller.runs
    return is_steady and smaller.windows > STUMBLE and not is_beside


def _differ_in_period(first: Track, second: Track) -> bool:
    first_s, second_s = first.timings.recent_period_s, second.timings.recent_period_s
    if first.label != SWEEP or not (first_s and second_s):
        return False
    return abs(first_s / second_s - 1) > SAME_PERIOD

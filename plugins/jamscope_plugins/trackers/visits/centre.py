"""A carrier so near the centre that one window takes it for the receiver's offset.

Over many windows the offset stands still, or moves along a line as the gain changes. A carrier's
part of it goes round in a circle.
"""

from collections import deque

import attrs
import numpy as np

from jamscope.plugin import Timeline, Verdict
from jamscope_plugins.trackers.visits.sighting import Sighting

TURN_S = 0.02  # one turn at 50 Hz, which is the least that two clocks differ by
FEWEST_WINDOWS = 10  # points make a circle
WEAKEST = 0.5  # the carrier's power over the noise's; a skirt moves the offset by far less
RADIUS_SCATTER = 0.35  # over the radius, at most. Points along a line have 0.58
FLATTEST = 0.6  # |⟨z²⟩| / ⟨|z|²⟩ is 0 for a circle and 1 for a line
# |⟨z[n + 1] z*[n]⟩| / ⟨|z|²⟩ is 1 for a steady turn, and 0.3 for ten random points.
STEADINESS = 0.8
EVIDENCE = 2.0


@attrs.define
class CentreCarrier:
    timeline: Timeline
    _offsets: deque[complex] = attrs.field(factory=deque)

    def update(self, verdict: Verdict) -> list[Sighting]:
        """A sighting, if the last offsets lie on a circle and no signal accounts for that."""
        if verdict.background is None or verdict.floor_db is None:
            return []
        at_centre = [s for s in verdict.signals if _holds_centre(s.low_hz, s.high_hz)]
        if not all(signal.carriers for signal in at_centre):
            self._offsets.clear()  # a wider signal throws the mean about
            return []
        offset = verdict.background.offset / 10 ** (verdict.floor_db / 20)
        count = max(round(TURN_S * self.timeline.rate / len(verdict.span)), FEWEST_WINDOWS)
        self._offsets.append(offset)
        if len(self._offsets) <= count:
            return []
        self._offsets.popleft()
        has_moved = any(
            abs(offset - self._offsets[-back]) ** 2 > WEAKEST
            for back in (2, count // 3, count // 2)
        )
        if not has_moved or at_centre:
            return []
        power = _circle_power(np.array(self._offsets))
        if power < WEAKEST:
            return []
        return [
            Sighting.of_carrier(verdict.span, 0, 10 * np.log10(power), EVIDENCE, self.timeline.band)
        ]


def _holds_centre(low_hz: float | None, high_hz: float | None) -> bool:
    return (low_hz or 0) <= 0 <= (high_hz or 0)


def _circle_power(points: np.ndarray) -> float:
    """The square of their circle's radius, or 0 if they lie on none."""
    around = points - points.mean()
    radii = np.abs(around)
    power = float(np.mean(radii**2))
    is_round = (
        radii.std() < RADIUS_SCATTER * radii.mean() and abs(np.mean(around**2)) < FLATTEST * power
    )
    turns_steadily = abs(np.mean(around[1:] * around[:-1].conj())) > STEADINESS * power
    return power if is_round and turns_steadily else 0.0

"""Following the distance between two returns, to tell whether one has left the other.

A pull-off's distance is 0 for a while, and then grows along a line from 0. A formation's does not
grow. That of two targets that cross was on the same line before it reached 0.
"""

from collections import deque
from typing import NamedTuple

import attrs
import numpy as np

from jamscope_plugins.trackers.pull_off.looks import Distance

HISTORY = 256  # readings: 8 s, in which the slowest crossing shows on its way in
FEWEST_READINGS = 5  # make a line
MOST_READINGS = 256  # of one departure are kept; then every other one
RECENT = 8  # readings predict the next, so that a pull may speed up
EARLY_RESOLUTIONS, EARLY_SHARE = 3, 0.5  # a reading's leeway while too few have given a rate
MOST_MISSES = 4  # readings in a row off the line end a departure
STALLED_S = 1.0  # and so does this long without growth
FEWEST_AT_REST = 3  # readings of one return, before the pull began
EMERGING_S = 0.15  # a departure shows within this time of when it could first be resolved
TOP_SHARE = 0.95  # of its greatest distance: from there on it may have been held
CLEAR_RESOLUTIONS = 1.3  # nearer than so many, two returns bias each other's places
MOST_SCATTER = 0.15  # of the readings about the line, as a share of how far it has grown


class Reading(NamedTuple):
    time_s: float
    value: float


class Pull(NamedTuple):
    """From `began_s`, the distance grew by `rate` a second. Its `readings` show that."""

    began_s: float
    rate: float
    readings: list[Reading]


@attrs.define
class Departure:
    """Takes one kind of distance, look by look."""

    _history: deque[Reading] = attrs.Factory(lambda: deque(maxlen=HISTORY))
    _before: list[Reading] = attrs.field(factory=list)  # the history when the readings began
    _readings: list[Reading] = attrs.field(factory=list)  # of two returns, on one course
    _misses: int = 0
    _resolution: float = 0.0

    def update(self, time_s: float, distance: Distance) -> Pull | None:
        """Gives a pull that has now ended."""
        self._resolution = distance.resolution
        ended = None
        if self._readings:
            self._follow(time_s, distance)
            farthest = max(self._readings, key=lambda reading: abs(reading.value))
            if self._misses >= MOST_MISSES or time_s - farthest.time_s > STALLED_S:
                ended = self.finish()
        elif distance.value:
            self._before = list(self._history)
            self._readings = [Reading(time_s, distance.value)]
        self._history.append(Reading(time_s, distance.value))
        return ended

    def finish(self) -> Pull | None:
        pull = self.pull()
        self._readings = []
        self._misses = 0
        return pull

    def pull(self) -> Pull | None:
        """The pull that is going on, if the readings so far show one."""
        if len(self._readings) < FEWEST_READINGS:
            return None
        times, values = np.array(self._readings).T
        sizes = np.abs(values)
        moving = max(int(np.argmax(sizes >= TOP_SHARE * sizes.max())) + 1, FEWEST_READINGS)
        times, values, sizes = times[:moving], values[:moving], sizes[:moving]
        is_clear = sizes > CLEAR_RESOLUTIONS * self._resolution
        fitted = is_clear if is_clear.sum() >= 2 * FEWEST_READINGS else np.ones(moving, bool)
        rate, zero = _line(times[fitted], values[fitted])

        growth = abs(rate) * np.ptp(times)
        scatter = np.median(np.abs(values - zero - rate * times))
        is_leaving = rate * np.median(values) > 0 and growth > self._resolution / 2
        if not is_leaving or scatter > MOST_SCATTER * growth:
            return None
        began_s = -zero / rate
        hidden_s = self._resolution / abs(rate)
        has_emerged = times[0] - began_s < 2 * hidden_s + EMERGING_S
        if not (has_emerged and self._was_at_rest(began_s, rate, hidden_s)):
            return None
        return Pull(began_s, rate, list(self._readings))

    def _follow(self, time_s: float, distance: Distance) -> None:
        expected = self._expected(time_s)
        turns = round((expected - distance.value) / distance.ambiguity)
        value = distance.value + turns * distance.ambiguity
        is_on_course = abs(value - expected) < distance.resolution
        if len(self._readings) < FEWEST_READINGS:
            leeway = EARLY_RESOLUTIONS * distance.resolution + EARLY_SHARE * abs(expected)
            is_on_course = abs(value - expected) < leeway
        if is_on_course and distance.value:
            self._readings.append(Reading(time_s, value))
            self._misses = 0
        elif not (is_on_course and turns):  # a whole turn away, the two returns meet again
            self._misses += 1
        if len(self._readings) > MOST_READINGS:
            self._readings = self._readings[::2]

    def _expected(self, time_s: float) -> float:
        recent = self._readings[-RECENT:]
        if len(recent) == 1:
            return recent[0].value
        rate, zero = _line(*np.array(recent).T)
        return zero + rate * time_s

    def _was_at_rest(self, began_s: float, rate: float, hidden_s: float) -> bool:
        """Whether there was one return before the start, and no second one on its way in."""
        earliest_s = began_s - 2 * hidden_s - EMERGING_S
        before = [reading for reading in self._before if earliest_s <= reading.time_s <= began_s]
        at_rest = sum(not reading.value for reading in before)
        approaching = sum(
            abs(abs(value) - abs(rate) * (began_s - time_s)) < self._resolution
            for time_s, value in before
            if value
        )
        return at_rest >= FEWEST_AT_REST and approaching < 2


def _line(times: np.ndarray, values: np.ndarray) -> tuple[float, float]:
    """Theil and Sen's: the median of the slopes between all pairs, and its value at time 0."""
    first, second = np.triu_indices(len(times), 1)
    rate = np.median((values[second] - values[first]) / (times[second] - times[first]))
    return float(rate), float(np.median(values - rate * times))

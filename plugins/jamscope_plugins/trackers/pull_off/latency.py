"""A repeater takes time to answer, so its return may rest a little behind the echo."""

import attrs

from jamscope_plugins.trackers.pull_off.departure import Departure, Pull
from jamscope_plugins.trackers.pull_off.looks import Distance


@attrs.define
class DelayDeparture:
    """A departure from the echo, or from a latency if the first look shows the stronger behind.

    A return that then closes in on the echo is another target, and there was no latency.
    """

    _latency_s: float | None = None
    _from_echo: Departure = attrs.field(factory=Departure)
    _from_latency: Departure = attrs.field(factory=Departure)

    def update(self, time_s: float, distance: Distance) -> Pull | None:
        """Gives a pull that has now ended."""
        if self._latency_s is None:
            self._latency_s = max(distance.value, 0.0)
        ended = self._from_echo.update(time_s, distance)
        if not self._latency_s:
            return ended
        moved_s = distance.value - self._latency_s
        if moved_s < -distance.resolution / 2:
            self._latency_s = 0.0
            return self._from_latency.finish()
        shown_s = moved_s if moved_s > distance.resolution else 0.0
        return self._from_latency.update(time_s, distance._replace(value=shown_s))

    def pull(self) -> Pull | None:
        """The pull that is going on, if any."""
        return (self._from_latency if self._latency_s else self._from_echo).pull()

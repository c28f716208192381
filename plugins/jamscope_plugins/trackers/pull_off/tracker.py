"""From the returns in each window to an event for each pull-off."""

import attrs
import numpy as np

from jamscope.plugin import Event, Returns, Timeline, Verdict, phasor
from jamscope_plugins.spectra.mixing import wrapped
from jamscope_plugins.trackers.pull_off.departure import Departure, Pull
from jamscope_plugins.trackers.pull_off.latency import DelayDeparture
from jamscope_plugins.trackers.pull_off.looks import look_at
from jamscope_plugins.trackers.run import Run

# A look is long enough to part lines 60 Hz apart, and short enough that the fastest pull-off, at
# 2 kHz a second, smears a line by no more than that. A slow radar's looks last for so many returns.
LOOK_S, FEWEST_RETURNS = 0.032, 24
LOST_S = 0.5  # without returns of its slope, the radar is gone
SAME_SLOPE = 0.1  # as a share of the first window's


@attrs.frozen
class PullOffs:
    """An `rgpo` or `vgpo` event where a second return rests on an echo, and then leaves it.

    It starts when the pull began, and has the pull's rate. It needs the inspector `compression`.
    """

    name = "pull_off"

    def start(self, timeline: Timeline) -> "PullOffTracks":
        return PullOffTracks(timeline)


@attrs.define
class Target:
    """One radar's returns, as if each were measured where its chirp passes `hz`."""

    rate: float  # of the samples
    hz: float
    sweep_hz_per_s: float
    run: Run
    departures: dict[str, Departure | DelayDeparture] = attrs.Factory(
        lambda: {"rgpo": DelayDeparture(), "vgpo": Departure()}
    )
    _times_s: list[float] = attrs.field(factory=list)
    _amplitudes: list[complex] = attrs.field(factory=list)
    # For each label, the last window that had two returns, and a pulse in it.
    _shown: dict[str, tuple[range, range | None]] = attrs.field(factory=dict)

    def add(self, returns: Returns, start_s: float, circle_hz: float) -> None:
        """Of a window that starts at this time, in a recording whose frequencies wrap so."""
        offset_hz = wrapped((returns.hz - self.hz) / circle_hz) * circle_hz
        step_s = -offset_hz / self.sweep_hz_per_s
        times_s = returns.times_s + step_s
        cycles = offset_hz * times_s + self.sweep_hz_per_s / 2 * step_s**2 - self.hz * start_s
        self._times_s += (start_s + times_s).tolist()
        self._amplitudes += (returns.amplitudes * phasor(cycles)).tolist()

    def look(self, window: Run) -> list[Event]:
        """Once there are returns enough, up to this `window`. Gives the pulls that have ended."""
        if len(self._times_s) < FEWEST_RETURNS or self._times_s[-1] - self._times_s[0] < LOOK_S:
            return []
        times_s, order = np.unique(self._times_s, return_index=True)
        amplitudes = np.array(self._amplitudes)[order]
        self._times_s, self._amplitudes = [], []
        low_hz, high_hz = self.run.train.band or (0, self.rate)
        look = look_at(times_s, amplitudes, high_hz - low_hz)
        middle_s = float(times_s[0] + times_s[-1]) / 2
        ended = []
        for label, distance in [("rgpo", look.delay), ("vgpo", look.doppler)]:
            if distance is None:
                continue
            if pull := self.departures[label].update(middle_s, distance):
                ended.append(self._event(label, pull))
            if distance.value:
                self._shown[label] = range(window.start, window.end), window.train.first_pulse
        return ended

    def ongoing(self) -> list[Event]:
        pulls = {label: departure.pull() for label, departure in self.departures.items()}
        return [self._event(label, pull) for label, pull in pulls.items() if pull]

    def _event(self, label: str, pull: Pull) -> Event:
        is_in_delay = label == "rgpo"
        example, pulse = self._shown[label]
        end = round((pull.readings[-1].time_s + LOOK_S / 2) * self.rate)
        return attrs.evolve(
            self.run.event(),
            start=max(round(pull.began_s * self.rate), 0),
            end=min(end, self.run.end),
            label=label,
            nearest=label,
            parts=(),
            votes={},
            peak=None,
            peak_db=None,
            example=example,
            pulse=pulse,
            pull_s_per_s=pull.rate if is_in_delay else None,
            pull_hz_per_s=None if is_in_delay else pull.rate,
            pull=[(round(time_s * self.rate), value) for time_s, value in pull.readings],
        )


@attrs.define
class PullOffTracks:
    timeline: Timeline
    _target: Target | None = None
    _announced: dict[str, Event] = attrs.field(factory=dict)  # by label, as they were last seen

    def update(self, verdict: Verdict) -> list[Event]:
        rate = self.timeline.rate
        ended = []
        if self._target and verdict.span.start - self._target.run.end > LOST_S * rate:
            ended = self.finish()
        timing = verdict.signals[0].timing if verdict.signals else None
        if not (timing and timing.returns and timing.sweep_hz_per_s):
            return ended
        window = Run.of(verdict, self.timeline, self._target.run if self._target else None)
        if self._target is None:
            run = Run.of(verdict, self.timeline)
            self._target = Target(rate, timing.returns.hz, timing.sweep_hz_per_s, run)
        elif abs(timing.sweep_hz_per_s / self._target.sweep_hz_per_s - 1) < SAME_SLOPE:
            self._target.run.absorb(window)
        else:
            return ended
        low, high = self.timeline.band
        self._target.add(timing.returns, verdict.span.start / rate, high - low)
        return ended + self._handed_on(self._target.look(window))

    def ongoing(self) -> list[Event]:
        for event in self._target.ongoing() if self._target else []:
            self._announced[event.label] = self._tracked(event)
        return list(self._announced.values())

    def finish(self) -> list[Event]:
        ended = self._handed_on(self._target.ongoing() if self._target else [])
        self._target = None
        self._announced = {}
        return ended

    def _tracked(self, event: Event) -> Event:
        """Later looks refine its start, so it is known by the one that it was first given."""
        earlier = self._announced.get(event.label)
        return attrs.evolve(event, track=earlier.track if earlier else event.start)

    def _handed_on(self, events: list[Event]) -> list[Event]:
        tracked = [self._tracked(event) for event in events]
        for event in events:
            self._announced.pop(event.label, None)
        return tracked

"""One event for each run of windows with one label, whatever flickers within it."""

import math

import attrs

from jamscope.plugin import CLEAR, Event, Timeline, Verdict, setting
from jamscope_plugins.trackers.floor import STEP_DB, Floor
from jamscope_plugins.trackers.run import Run

# A decider rejects a few windows of any known jammer, and those come in bursts. So a change between
# a label and an unknown nearest to it must last so many times longer than any other.
RELATED_FACTOR = 4
# An event that has flickered before ends only by a run of windows that its own rate of flicker
# gives this rarely, so that hours of it stay one event; or by a run of this length.
RARE, LONGEST_RUN = 1e-9, 60
# One pulse may straddle two windows, and come back from three targets. It takes more of either to
# show the silence between two pulses. A train then goes on after SILENCES times that.
WINDOWS_TO_SHOW_SILENCE, PULSES_TO_SHOW_SILENCE, SILENCES = 3, 4, 4


@attrs.frozen
class Runs:
    """An event for each run of windows, under their majority label.

    It follows each window's strongest signal. Up to `bridge` windows without that do not end an
    event. `take_over` windows in a row with another label, or in a separate band, start a new one.
    Where the detector finds pulses, the silence between them is no gap. It may last up to `hold_s`.
    """

    name = "runs"
    bridge: int = setting(2, at_least=0)
    take_over: int = setting(3, at_least=1)
    hold_s: float = setting(0.1, at_least=0)

    def start(self, timeline: Timeline) -> "RunTracks":
        return RunTracks(self, timeline, Floor(timeline.band))


@attrs.define
class RunTracks:
    """The one window in which the noise floor steps looks like a pulse, and is no event.

    So a run of one window is held back for as long as the `floor` may turn out to step beside it.
    """

    settings: Runs
    timeline: Timeline
    floor: Floor
    _current: Run | None = None
    _challenger: Run | None = None  # the latest windows, while they disagree with the current run
    _ended: list[Run] = attrs.field(factory=list)
    _window: int = 1  # samples

    def update(self, verdict: Verdict) -> list[Event]:
        self._window = len(verdict.span)
        self._mark_floor_step(verdict)
        if verdict.label == CLEAR:
            self._end_if_gone(verdict.examined.start + 1)  # no later window starts any sooner
        else:
            self._end_if_gone(verdict.examined.start)
            self._add(Run.of(verdict, self.timeline, self._current))
        return self._hand_on(self.floor.possible_edges()) if self._ended else []

    def ongoing(self) -> list[Event]:
        if self._current and self._current.windows >= self.settings.take_over:
            return [self._current.event()]
        return []

    def finish(self) -> list[Event]:
        self._dismiss_challenger()
        self._start(None)
        return self._hand_on(possible_edges=set())

    def _end_if_gone(self, next_start: int) -> None:
        """Given that no window with a signal starts before so many examined samples."""
        latest = self._challenger or self._current
        if latest is None or next_start <= latest.examined.stop + self._silence():
            return
        self._dismiss_challenger()
        assert self._current
        gap = (next_start - self._current.examined.stop) / self._window
        if gap > self._longest_gap(self._current):
            self._start(None)

    def _add(self, window: Run) -> None:
        if self._challenger and not self._challenger.has_same_label(window):
            self._dismiss_challenger()
        current = self._current
        if current is None:
            self._start(window)
            return
        gap = window.examined.start - (self._challenger or current).examined.stop
        is_next_pulse = window.train.windows and gap <= self._silence() and window.overlaps(current)
        follows_gap = gap > 0 and not is_next_pulse
        if follows_gap and not window.has_related_label(current):
            self._dismiss_challenger()
            self._start(window)
        elif window.has_same_label(current):
            self._dismiss_challenger()
            current.absorb(window)
        else:
            self._challenge(current, window)

    def _challenge(self, current: Run, window: Run) -> None:
        if self._challenger:
            self._challenger.absorb(window)
        else:
            self._challenger = window
        challenger = self._challenger
        take_over = self.settings.take_over
        is_young = current.windows < RELATED_FACTOR * take_over
        is_related = challenger.has_related_label(current) or (
            is_young and challenger.measures_the_same(current)
        )
        needed: float = RELATED_FACTOR * take_over if is_related else take_over
        if challenger.overlaps(current):
            flicker_rate = (current.votes[challenger.label] - 1) / current.windows
            needed = max(needed, _run_by_chance(flicker_rate))
        if challenger.windows < needed:
            return
        # A first window or two under another label are only a stumble at this event's start.
        if current.windows < (take_over if is_related else 2):
            self._dismiss_challenger()
        else:
            self._challenger = None
            self._start(challenger)

    def _silence(self) -> float:
        """The samples without a signal that may lie between two pulses of the current run."""
        run = self._current
        if run is None or not run.train.windows:
            return 0
        longest = self.settings.hold_s * self.timeline.rate
        if (
            run.windows < WINDOWS_TO_SHOW_SILENCE
            and len(run.train.starts_s) < PULSES_TO_SHOW_SILENCE
        ):
            return longest
        return min(SILENCES * (run.longest_gap + self._window), longest) if run.longest_gap else 0

    def _longest_gap(self, run: Run) -> float:
        """In windows. One window's gap so far may be chance, and does not count as flicker."""
        length = len(run.examined) / self._window
        flicker_rate = (length - run.windows - 1) / length
        return max(self.settings.bridge, _run_by_chance(flicker_rate))

    def _dismiss_challenger(self) -> None:
        """Its windows count for the current run."""
        if self._current and self._challenger:
            self._current.absorb(self._challenger)
        self._challenger = None

    def _start(self, run: Run | None) -> None:
        if self._current:
            self._ended.append(self._current)
        self._current = run

    def _mark_floor_step(self, verdict: Verdict) -> None:
        step = self.floor.update(verdict)
        if step is None or abs(step.height_db) < STEP_DB:
            return
        edges = {step.before.end, step.after.start}
        for run in filter(None, [*self._ended, self._current]):
            run.touches_floor_step |= bool(edges & {run.start, run.end})

    def _hand_on(self, possible_edges: set[int]) -> list[Event]:
        events = []
        ended, self._ended = self._ended, []
        for run in ended:
            is_one_window = run.end - run.start <= self._window
            if is_one_window and run.touches_floor_step:
                continue
            if is_one_window and possible_edges & {run.start, run.end}:
                self._ended.append(run)
            else:
                events.append(run.event())
        return events


def _run_by_chance(rate: float) -> float:
    """The n at which rateⁿ is RARE: so many windows in a row of a kind that has this rate."""
    return min(math.log(RARE) / math.log(rate), LONGEST_RUN) if rate > 0 else 0

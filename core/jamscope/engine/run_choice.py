"""Which of a stream's windows to judge next: as many as the machine allows, in unbroken runs."""

import statistics
import time
from collections import deque
from typing import NamedTuple

import numpy as np

from jamscope.io.live.windows import LiveWindows

# Within a run, trackers can see a rhythm. It takes about RUN_S to judge, which is the delay that it
# adds to an alert, and about the longest that is skipped after it.
RUN_S, FEWEST_IN_RUN, MOST_RUN_SAMPLES = 0.05, 4, 1 << 17
# A backlog is worked off in many short skips, and not in one that could hide a whole event. On a
# slow machine they are longer: so many times the usual time from one run to the next.
LONGEST_SKIP_S, SKIP_OVER_USUAL, USUAL_OF_RUNS = 0.1, 2, 7
CHANGE_DB = 1.0  # in a window's power. Steady noise or a steady jammer changes by a tenth of that
LEAD_IN = 2  # windows before such a change


class Choice(NamedTuple):
    """The `run` to judge, at the end of the `span` that it stands for."""

    span: range
    run: range
    is_late: bool  # its first samples are due, or soon will be


class RunChooser:
    """Its spans follow each other, but for samples that the intake overwrote before their turn."""

    def __init__(self, windows: LiveWindows) -> None:
        self._windows = windows
        self._intake = windows.intake
        self._most_windows = max(MOST_RUN_SAMPLES // windows.length, FEWEST_IN_RUN)
        self._run_length = self._most_windows * windows.length
        self._last_run = range(0)
        self._last_time = time.monotonic()
        self._intervals_s = deque([0.0] * USUAL_OF_RUNS, USUAL_OF_RUNS)

    @property
    def wanted(self) -> int:
        """With so many samples in all, there is another whole run."""
        return self._last_run.stop + self._run_length + self._windows.margin

    def choose(self, may_be_short: bool) -> Choice | None:
        intake = self._intake
        ready = self._grid_below(intake.count - (0 if intake.has_ended else self._windows.margin))
        unseen = self._grid_above(max(self._last_run.stop, intake.held.start))
        start = self._grid_above(max(unseen, intake.resumed_at))  # no window spans a stall
        if ready - start < (self._windows.length if may_be_short else self._run_length):
            return None
        latest_start = min(ready - self._run_length, start + self._longest_skip())
        due = self._grid_below(min(intake.due(), latest_start))
        if due > start:
            start = self._first_change(range(start, due))
        self._last_run = range(start, min(start + self._run_length, ready))
        self._intervals_s.append(time.monotonic() - self._last_time)
        self._last_time = time.monotonic()
        return Choice(range(unseen, self._last_run.stop), self._last_run, intake.is_late(unseen))

    def note_cost(self, run: range, cost_s: float) -> None:
        affordable = round(len(run) / self._windows.length * RUN_S / max(cost_s, 1e-6))
        count = min(max(affordable, FEWEST_IN_RUN), self._most_windows)
        self._run_length = count * self._windows.length

    def _longest_skip(self) -> int:
        if not self._last_run:
            return 0  # so that a signal that is on from the start has that start
        seconds = max(LONGEST_SKIP_S, SKIP_OVER_USUAL * statistics.median(self._intervals_s))
        return round(seconds * self._intake.recording.rate)

    def _first_change(self, skipped: range) -> int:
        """Where to look next: just before a steady power first changes, or else after the span.

        So a signal's edges are found to the window, and a brief, strong one is not missed.
        """
        if self._last_run.stop != skipped.start or self._last_run.start < self._intake.held.start:
            return skipped.stop
        before_db = self._windows.powers_db(self._last_run)
        steady_db = np.median(before_db)
        if np.abs(before_db - steady_db).max() > CHANGE_DB:
            return skipped.stop
        for start in skipped[:: self._run_length]:  # a run at a time, which fits the cache
            part = range(start, min(start + self._run_length, skipped.stop))
            changes = np.flatnonzero(np.abs(self._windows.powers_db(part) - steady_db) > CHANGE_DB)
            if len(changes):
                lead_in = start + (int(changes[0]) - LEAD_IN) * self._windows.length
                return max(lead_in, skipped.start)
        return skipped.stop

    def _grid_below(self, sample: int) -> int:
        return sample // self._windows.length * self._windows.length

    def _grid_above(self, sample: int) -> int:
        return self._grid_below(sample + self._windows.length - 1)

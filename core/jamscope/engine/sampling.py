"""Keeping up with a stream: judging as much as the machine allows, and skipping the rest."""

import time
from collections import deque
from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial
from typing import NamedTuple

import attrs
import numpy as np

from jamscope.contracts.data import Piece
from jamscope.io.live.windows import LiveWindows
from jamscope.model.model import Model
from jamscope.model.pieces import PieceResult
from jamscope.parallel.pools import InTurn, Processes
from jamscope.types.notice import Notice
from jamscope.types.verdict import Verdict

# Windows are judged in unbroken runs, in which trackers can see a rhythm. A run takes about RUN_S
# to judge, which is the delay that it adds to an alert, and the longest that is skipped after it.
RUN_S, FEWEST_IN_RUN, MOST_RUN_SAMPLES = 0.05, 4, 1 << 17
IDLE_S = 0.05  # to wait for a whole run, before a shorter one is taken
# A backlog is worked off in many short skips, and not in one that could hide a whole event. On a
# slow machine they are longer: so many times what a run takes.
LONGEST_SKIP_S, SKIP_OVER_COST = 0.1, 2
CHANGE_DB = 1.0  # in a window's power. Steady noise or a steady jammer changes by a tenth of that
LEAD_IN = 2  # windows before such a change


class Step(NamedTuple):
    """The next `span` of the stream. The `verdicts` are of its last part. It may be empty."""

    span: range
    verdicts: list[Verdict]
    notices: list[Notice]
    unusable: int = 0  # samples, since they lie in a gap


class Sampler:
    """It judges in this thread, or in so many processes. More threads would only take turns."""

    def __init__(self, model: Model, windows: LiveWindows, jobs: int = 1) -> None:
        self._judge = partial(_timed_judgement, model)
        self._jobs = jobs
        self._windows = windows
        self._intake = windows.intake
        self._longest_run = max(MOST_RUN_SAMPLES // windows.length, FEWEST_IN_RUN)
        self._run = self._longest_run * windows.length  # samples
        self._cursor = 0  # the first sample that is neither handed out nor passed over
        self._done = 0  # and the first that is in no step yet
        self._skipped = 0
        self._last_run = range(0)
        self._last_time = time.monotonic()

    def steps(self) -> Generator[Step, None, None]:
        """They follow on without a hole until the stream ends. An empty one precedes each wait."""
        pending = deque[tuple[range, Callable[[], tuple[PieceResult, float]]]]()
        has_waited = False
        pool = Processes(self._judge, self._jobs) if self._jobs > 1 else InTurn(self._judge)
        with closing(pool):
            while True:
                has_ended = self._intake.has_ended
                run = self._next_run(may_be_short=has_waited or has_ended)
                has_waited = False
                if run:
                    pending.append((run, pool.submit(self._windows.piece(run))))
                    self._intake.release(run.start)
                if pending and (not run or len(pending) >= pool.width):
                    judged, result = pending.popleft()
                    yield self._step(judged, *result())
                elif not run and has_ended:
                    self._intake.check()
                    return
                elif not run:
                    yield Step(range(self._done, self._done), [], [])
                    self._intake.wait(self._cursor + self._run + self._windows.margin, IDLE_S)
                    has_waited = True

    def _next_run(self, may_be_short: bool) -> range:
        intake = self._intake
        margin = 0 if intake.has_ended else self._windows.margin
        ready = self._on_grid(intake.count - margin)
        first = max(self._cursor, intake.held.start, intake.resumed_at)
        start = self._on_grid(first + self._windows.length - 1)
        if ready - start < self._run and not may_be_short:
            return range(0)
        due = self._on_grid(min(intake.due(), ready - self._run, start + self._longest_skip()))
        if due > start:
            start = self._first_change(range(start, due))
        run = range(start, min(start + self._run, ready))
        if run:
            self._cursor = run.stop
            self._last_run = run
            self._last_time = time.monotonic()
        return run

    def _longest_skip(self) -> int:
        cost_s = time.monotonic() - self._last_time
        seconds = max(LONGEST_SKIP_S, SKIP_OVER_COST * cost_s) if self._last_run else 0
        return round(seconds * self._intake.recording.rate)

    def _first_change(self, skipped: range) -> int:
        """Where to look next: just before the power first changes, or else after the span.

        So a signal's edges are found to the window, and a brief, strong one is not missed.
        """
        if self._last_run.stop != skipped.start or self._last_run.start < self._intake.held.start:
            return skipped.stop
        before_db = self._windows.powers_db(self._last_run)
        steady_db = np.median(before_db)
        if np.abs(before_db - steady_db).max() > CHANGE_DB:
            return skipped.stop
        for start in skipped[:: self._run]:  # a run at a time, which fits the cache
            part = range(start, min(start + self._run, skipped.stop))
            changes = np.flatnonzero(np.abs(self._windows.powers_db(part) - steady_db) > CHANGE_DB)
            if len(changes):
                return max(
                    start + (int(changes[0]) - LEAD_IN) * self._windows.length, skipped.start
                )
        return skipped.stop

    def _step(self, run: range, result: PieceResult, cost_s: float) -> Step:
        if result.failure:
            raise result.failure
        affordable = round(RUN_S / max(cost_s, 1e-6) * len(run) / self._windows.length)
        self._run = min(max(affordable, FEWEST_IN_RUN), self._longest_run) * self._windows.length
        self._skipped += run.start - self._done
        span = range(self._done, run.stop)
        self._done = run.stop
        verdicts = [attrs.evolve(verdict, skipped=self._skipped) for verdict in result.verdicts]
        # If all of the run was a gap, so was what it stands for.
        unusable = len(run) - len(verdicts) * self._windows.length if verdicts else len(span)
        return Step(span, verdicts, result.notices, unusable)

    def _on_grid(self, sample: int) -> int:
        return sample // self._windows.length * self._windows.length


def _timed_judgement(model: Model, piece: Piece) -> tuple[PieceResult, float]:
    began = time.perf_counter()
    return model.judge_piece(piece, sparing=True), time.perf_counter() - began

"""Keeping up with a stream: judging the runs that there is time for, and counting the rest."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Generator
from contextlib import ExitStack, closing
from functools import partial
from typing import NamedTuple

import attrs

from jamscope.contracts.data import Piece
from jamscope.engine.run_choice import Choice, RunChooser
from jamscope.io.live.windows import LiveWindows, rehearsal
from jamscope.model.model import Model
from jamscope.model.pieces import PieceResult
from jamscope.model.steady import Sparing
from jamscope.parallel.pools import InTurn, Processes
from jamscope.parallel.workers import Pool
from jamscope.types.errors import JamscopeError
from jamscope.types.notice import Notice
from jamscope.types.verdict import Verdict

log = logging.getLogger(__name__)
IDLE_S = 0.05  # to wait for a whole run, before a shorter one is taken


class Step(NamedTuple):
    """A `span` of the stream. The `verdicts` are of its last part."""

    span: range
    verdicts: list[Verdict]
    notices: list[Notice]
    unusable: int  # samples, since they lie in a gap


class Sampler:
    """It judges in this thread, or in so many processes. More threads would only take turns."""

    def __init__(self, model: Model, windows: LiveWindows, jobs: int = 1) -> None:
        self._model = model
        self._jobs = jobs
        self._windows = windows
        self._chooser = RunChooser(windows)
        self._judge = partial(_timed_judgement, model)
        self._pool: Pool = InTurn(self._judge)
        self._examined = 0  # samples

    def steps(self) -> Generator[Step | None, None, None]:
        """In order, until the stream ends. It gives None before each wait for samples."""
        intake = self._windows.intake
        pending = deque[tuple[Choice, Callable[[], tuple[PieceResult, float]]]]()
        has_waited = False
        with ExitStack() as stack:
            if self._jobs > 1:
                workers = stack.enter_context(closing(Processes(self._judge, self._jobs)))
                threading.Thread(target=self._hand_over, args=(workers,), daemon=True).start()
            while True:
                has_ended = intake.has_ended
                choice = self._chooser.choose(may_be_short=has_waited or has_ended)
                has_waited = False
                if choice:
                    task = (self._windows.piece(choice.run), self._sparing_for(choice))
                    pending.append((choice, self._pool.submit(task)))
                    intake.release(choice.run.start)
                if pending and (not choice or len(pending) >= self._pool.width):
                    judged, result = pending.popleft()
                    yield self._step(judged, *result())
                elif not choice and has_ended:
                    intake.check()
                    return
                elif not choice:
                    yield None
                    intake.wait(self._chooser.wanted, IDLE_S)
                    has_waited = True

    def _sparing_for(self, choice: Choice) -> Sparing:
        if self._windows.intake.is_file:
            return Sparing.NONE  # it can wait
        return Sparing.HURRIED if choice.is_late else Sparing.STEADY

    def _hand_over(self, workers: Pool) -> None:
        """Once they have loaded the model, which takes longer than the intake holds samples."""
        recording = rehearsal(self._windows.intake.recording.rate)
        piece = next(filter(None, self._model.pipeline.segmenter.pieces(recording)))
        try:
            for result in [workers.submit((piece, Sparing.STEADY)) for _ in range(workers.width)]:
                result()
        except RuntimeError:
            return  # the stream has ended meanwhile, and they were closed
        except JamscopeError as error:
            log.warning("%s. The monitor goes on without workers", error)
            return
        self._pool = workers

    def _step(self, choice: Choice, result: PieceResult, cost_s: float) -> Step:
        if result.failure:
            raise result.failure
        span, run = choice.span, choice.run
        self._chooser.note_cost(run, cost_s)
        skipped = run.start - self._examined
        self._examined += len(run)
        verdicts = [attrs.evolve(verdict, skipped=skipped) for verdict in result.verdicts]
        # If all of the run was a gap, so was what it stands for.
        unusable = len(run) - len(verdicts) * self._windows.length if verdicts else len(span)
        return Step(span, verdicts, result.notices, unusable)


def _timed_judgement(model: Model, task: tuple[Piece, Sparing]) -> tuple[PieceResult, float]:
    piece, sparing = task
    began = time.perf_counter()
    return model.judge_piece(piece, sparing=sparing), time.perf_counter() - began

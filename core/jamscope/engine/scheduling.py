"""Handing the pieces of many recordings to the workers, which run ahead from one into the next."""

import itertools
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import attrs

from jamscope.contracts.data import Piece, Recording
from jamscope.engine.numbering import Numbering
from jamscope.engine.scan import Scan
from jamscope.model.model import Model
from jamscope.model.pieces import PieceResult
from jamscope.parallel.workers import Workers
from jamscope.types.errors import Failure, JamscopeError


@attrs.define(eq=False)
class Job:
    """A recording, and the model that is to judge it."""

    file: str
    recording: Recording
    model: Model
    is_over: bool = False


@attrs.frozen
class Task:
    """The workers are sent the models once, so a task has only the `model`'s number."""

    model: int
    file: str
    piece: Piece


def run_jobs(
    jobs: Iterable[Job | Failure], models: Sequence[Model], workers: Workers
) -> Iterator[Scan | Failure]:
    """A scan for each job, and each failure as it is. Finish one scan before taking the next."""
    owners = deque[Job | Failure]()  # of the tasks whose results are still to come
    numbering = Numbering()

    def tasks() -> Iterator[Task | PieceResult | None]:
        for job in jobs:
            for task in _tasks_of(job, models) if isinstance(job, Job) else [PieceResult()]:
                if task is not None:
                    owners.append(job)
                yield task

    results = workers.map(partial(_run_task, models), tasks())
    for job, own_results in itertools.groupby(results, lambda _: owners.popleft()):
        if isinstance(job, Job):
            yield Scan(job.file, job.recording, job.model, own_results, numbering)
            job.is_over = True  # if its scan stopped early, the rest is not worked out
        else:
            yield job


def _tasks_of(job: Job, models: Sequence[Model]) -> Iterator[Task | PieceResult | None]:
    """The last is a ready result, so that even a job without a piece has its turn."""
    last = PieceResult()
    number = models.index(job.model)
    try:
        for piece in job.model.pipeline.segmenter.pieces(job.recording):
            if job.is_over:
                break
            yield Task(number, job.file, piece) if piece else None
    except (JamscopeError, OSError) as error:
        last.failure = error
    yield last


def _run_task(models: Sequence[Model], task: Task | PieceResult) -> PieceResult:
    if isinstance(task, PieceResult):
        return task
    return models[task.model].judge_piece(task.piece, task.file)

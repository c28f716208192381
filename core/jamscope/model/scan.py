"""One pass over one recording, a piece at a time, on any number of workers."""

from __future__ import annotations

import itertools
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

import attrs
import numpy as np

from jamscope.data.batch import groups, piece_size
from jamscope.data.remarks import Remark, Remarks
from jamscope.errors import JamscopeError
from jamscope.model.verdict import Verdict
from jamscope.progress import track
from jamscope.protocols import Divider, Example, Piece, Recording, Summary
from jamscope.work.workers import Workers

if TYPE_CHECKING:
    from jamscope.model.model import Model

Failure = JamscopeError | OSError
_binding, _thread = threading.Lock(), threading.local()


@attrs.define
class Judged:
    """What became of one piece, which held `size` samples or pulses."""

    verdicts: list[Verdict] = attrs.field(factory=list)
    remarks: list[Remark] = attrs.field(factory=list)
    size: int = 0
    failure: Failure | None = None


@attrs.define(eq=False)
class Scan:
    """Iterating gives the recording's verdicts, and gathers them into `summary` and `remarks`."""

    file: str | None
    recording: Recording
    model: Model
    summary: Summary
    remarks: Remarks = attrs.Factory(
        lambda self: Remarks(self.recording.name, getattr(self.recording, "live", False)), takes_self=True
    )
    failed: bool = False
    _results: Iterable[Judged] | None = None

    def __iter__(self) -> Iterator[Verdict]:
        if self._results is None:
            for _ in run_scans([self], [self.model], Workers()):
                yield from self
            return
        results, self._results, count = self._results, None, 0
        if not self.remarks.live:
            results = track(results, "recognising", len(self.recording), lambda each: each.size)
        try:
            for judged in results:
                for remark in judged.remarks:
                    self.remarks.add(remark)
                for verdict in judged.verdicts:
                    self.summary.add(verdict)
                    yield verdict
                if judged.verdicts:
                    count += len(judged.verdicts)
                    self.remarks.reach((judged.verdicts[-1].start or 0) + 1)
                if judged.failure:
                    self.failed = True
                    raise judged.failure
        finally:
            self.remarks.close()
        if not count:
            raise JamscopeError(f"{self.recording.name} holds no signal, not even noise, that fills one window")

    def run(self) -> Scan:
        deque(self, maxlen=0)
        return self

    def pieces(self) -> Iterable[Piece | None]:
        scenario = self.model.pipeline.scenario
        if isinstance(scenario, Divider):
            return scenario.divide(self.recording)
        return (partial(list, group) for group in groups(scenario.cut(self.recording), piece_size))


def run_scans(scans: Iterable[Scan | Failure], models: Sequence[Model], workers: Workers) -> Iterator[Scan | Failure]:
    """The same scans, each to be iterated in its turn. The workers run ahead, from one recording into the next."""
    owners = deque[Scan | Failure]()

    def tasks() -> Iterator[tuple[int, str | None, Piece] | Judged | None]:
        for scan in scans:
            last = Judged()
            if isinstance(scan, Scan):
                try:
                    for piece in itertools.takewhile(lambda _, scan=scan: not scan.failed, scan.pieces()):  # type: ignore[misc]
                        owners.extend([scan] if piece else [])
                        yield piece and (models.index(scan.model), scan.file, piece)
                except (JamscopeError, OSError) as error:
                    last.failure = error
            owners.append(scan)
            yield last  # so that even a scan with no piece has its turn

    results = ((owners.popleft(), judged) for judged in workers.map(partial(_judge, models), tasks()))
    for scan, own in itertools.groupby(results, lambda each: each[0]):
        if isinstance(scan, Scan):
            scan._results = (judged for _, judged in own)
        yield scan


def _judge(models: Sequence[Model], task: tuple[int, str | None, Piece] | Judged) -> Judged:
    if isinstance(task, Judged):
        return task
    model, file, piece, judged = models[task[0]], task[1], task[2], Judged()

    def examples() -> Iterator[Example]:
        for each in piece():
            if isinstance(each, Remark):
                judged.remarks.append(each)
            else:
                judged.size += each.locate().get("count", len(each))
                yield each

    try:
        _prepare(model)
        judged.verdicts.extend(model.judge(examples(), file))
    except (JamscopeError, OSError) as error:
        judged.failure = error
    return judged


def _prepare(model: Model) -> None:
    with _binding:
        _ = model.network, model.decider_state
        if not hasattr(_thread, "ready"):
            _thread.ready = True
            model.backend.init_thread()
            # Once glibc has freed a block this large, it keeps smaller ones for reuse instead of faulting new pages in.
            np.empty(31 << 20, np.uint8)
